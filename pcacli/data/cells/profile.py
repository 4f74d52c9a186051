"""How many cells of each kind each column has, and what follows from that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import KIND_COUNT, NEEDS_MARK, Kind, Kinds, classify
from pcacli.pca.arrays import Indices, Mask

Counts = NDArray[np.int64]

_FEW = 10  # one in so many


@dataclass(frozen=True, eq=False)
class Profile:
    """What a table's columns hold, as far as they have been looked at."""

    counts: Counts  # (kinds, columns)

    @classmethod
    def of(cls, kinds: Kinds) -> Profile:
        width = kinds.shape[1]
        slots = kinds.astype(np.intp) * width + np.arange(width)  # each cell's place in the flat counts
        counts = np.bincount(slots.ravel(), minlength=KIND_COUNT * width)
        return cls(counts.reshape(KIND_COUNT, width))

    @classmethod
    def of_numbers(cls, width: int) -> Profile:
        """For columns that are stored as numbers."""
        counts = np.zeros((KIND_COUNT, width), np.int64)
        counts[Kind.WHOLE] = 1
        return cls(counts)

    @cached_property
    def numbers(self) -> Counts:
        return self.counts[Kind.NEARLY :].sum(axis=0)

    @cached_property
    def words(self) -> Counts:
        """Text of any kind."""
        return self.counts[Kind.WORD : Kind.NEARLY].sum(axis=0)

    @cached_property
    def suffixed(self) -> Counts:
        """Numbers with a unit or a flag."""
        return self.counts[Kind.WITH_UNIT] + self.counts[Kind.FLAGGED]

    @cached_property
    def all_suffixed(self) -> Mask:
        """Columns in which every value has a unit or a flag."""
        return (self.suffixed > 0) & (self.numbers == 0) & (self.words == self.suffixed)

    @cached_property
    def numeric(self) -> Mask:
        """Columns that are mostly numbers. Among plain ones, flagged or failed ones count, however many."""
        has_few_words = _FEW * self.counts[Kind.WORD] <= self.numbers + self.words - self.counts[Kind.WORD]
        return (self.numbers > 0) & ((self.numbers >= self.words) | has_few_words)

    @cached_property
    def textual(self) -> Mask:
        """Columns that are mostly words, or are codes with leading zeros."""
        are_codes = (self.counts[Kind.CODE] > 0) & ~self.counts[Kind.POINT :].any(axis=0)
        return ((self.words > 0) & ~self.numeric) | are_codes

    def shown_decimal(self, columns: Indices | Mask) -> str | None:
        """The decimal mark, if a cell in these columns can be read only one way."""
        points = sum(self.counts[kind][columns].sum() for kind in NEEDS_MARK["."])
        commas = sum(self.counts[kind][columns].sum() for kind in NEEDS_MARK[","])
        if not points and not commas:
            return None
        return "." if points >= commas else ","

    def has_marks(self, columns: Indices) -> bool:
        return bool(self.counts[Kind.POINT :].sum(axis=0)[columns].any())


def kind_counts(column: pa.Array, na: Sequence[str]) -> Counts:
    """One column's part of a profile. Its text is judged as in a CSV file."""
    kinds = classify(Cells.of(arrow.as_text(column)), na)
    return np.bincount(kinds, minlength=KIND_COUNT)
