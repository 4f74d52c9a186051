"""Counts kept while rows go by."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from pcacli.data.block import Block
from pcacli.errors import counted
from pcacli.pca.arrays import Indices, true_in_rows


class Gathered(Protocol):
    """Whatever else is kept of some rows. It merges with what is kept of the next."""

    def add(self, later: Any) -> None: ...


@dataclass
class Tally:
    """Of blocks that have been through the steps. Gaps count whether or not they were filled."""

    row_count: int = 0
    left_out: int = 0  # rows of weight 0
    incomplete: int = 0
    empty: int = 0  # rows with no value at all
    gaps: Indices | int = 0  # in each column
    gathered: Gathered | None = None

    @classmethod
    def of(cls, block: Block) -> Tally:
        tally = cls(len(block))
        if block.weights is not None:
            tally.left_out = len(block) - int(np.count_nonzero(block.weights))
        if block.gaps is not None:
            in_rows = true_in_rows(block.gaps)
            is_empty = in_rows == len(block.columns)
            tally.incomplete = int(np.count_nonzero(in_rows))
            tally.empty = int(np.count_nonzero(is_empty))
            tally.gaps = block.gaps[np.flatnonzero((in_rows > 0) & ~is_empty)].sum(axis=0) + tally.empty
        return tally

    def add(self, other: Tally) -> None:
        self.row_count += other.row_count
        self.left_out += other.left_out
        self.incomplete += other.incomplete
        self.empty += other.empty
        self.gaps = self.gaps + other.gaps
        if self.gathered is None:
            self.gathered = other.gathered
        elif other.gathered is not None:
            self.gathered.add(other.gathered)

    @property
    def used(self) -> int:
        return self.row_count - self.left_out

    def judged(self, fills_gaps: bool) -> int:
        """The rows that have scores of their own, whatever their weights."""
        return self.row_count - (self.empty if fills_gaps else self.incomplete)

    def without_empty_rows(self) -> Tally:
        empty = self.empty
        return Tally(
            self.row_count - empty, self.left_out - empty, self.incomplete - empty, 0, self.gaps - empty
        )

    def is_mostly_incomplete(self, has_no_data: bool) -> bool:
        """Where a source `has_no_data` by design, its empty rows do not count."""
        tally = self.without_empty_rows() if has_no_data else self
        return 2 * tally.incomplete > tally.row_count

    def gap_share(self, width: int) -> float:
        """Of the cells."""
        return float(np.sum(self.gaps)) / max(self.row_count * width, 1)

    def about_gaps(self, columns: Sequence[str]) -> str:
        worst = f"'{columns[int(np.argmax(self.gaps))]}' lacks the most ({int(np.max(self.gaps)):,})"
        have = "has" if self.row_count == 1 else "have"
        return f"{self.incomplete:,} of {counted(self.row_count, 'row')} {have} missing values; {worst}"
