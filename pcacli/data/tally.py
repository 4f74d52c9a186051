"""Counts kept while rows go by."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pcacli.errors import Note, counted
from pcacli.options import Missing
from pcacli.pca.rows import Floats, Mask


@dataclass
class Tally:
    rows: int = 0
    incomplete: int = 0
    empty: int = 0  # rows with no value at all
    gaps: Floats | float = 0.0  # in each column
    causes: Counter[int] = field(default_factory=Counter)  # of the rows that a check flagged, by column

    @classmethod
    def of(cls, values: Floats) -> tuple["Tally", Mask]:
        """The counts, and which rows have gaps."""
        incomplete = np.isnan(values @ np.full(values.shape[1], 2.0**-64))  # small, so that no sum overflows
        if not incomplete.any():
            return cls(len(values)), incomplete
        gaps = np.isnan(values[incomplete])
        return cls(len(values), len(gaps), int(gaps.all(axis=1).sum()), gaps.sum(axis=0)), incomplete

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.incomplete += other.incomplete
        self.empty += other.empty
        self.gaps = self.gaps + other.gaps
        self.causes.update(other.causes)

    def used(self, missing: Missing) -> int:
        return self.rows - self.incomplete * (missing == "exclude")

    def gap_share(self, width: int) -> float:
        """Of the cells."""
        return float(np.sum(self.gaps)) / max(self.rows * width, 1)

    def about_gaps(self, columns: Sequence[str]) -> str:
        worst = f"'{columns[int(np.argmax(self.gaps))]}' lacks the most ({int(np.max(self.gaps)):,})"
        return f"{self.incomplete:,} of {counted(self.rows, 'row')} have missing values; {worst}"

    def notes(self, columns: Sequence[str], missing: Missing) -> list[Note]:
        if not self.incomplete:
            return []
        if missing == "exclude":
            return [Note(f"{self.about_gaps(columns)}. They are left out (see --missing)", warning=True)]
        return [Note(f"{self.about_gaps(columns)}. The gaps are filled by --missing {missing}")]
