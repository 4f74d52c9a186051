"""How many cells of each kind each column has, and what follows from that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pcacli.data.cells.kinds import NEEDS_MARK, Kind, Kinds
from pcacli.pca.rows import Indices, Mask


@dataclass(frozen=True, eq=False)
class Profile:
    counts: NDArray[np.int64]  # (kinds, columns)

    @classmethod
    def of(cls, kinds: Kinds) -> "Profile":
        width = kinds.shape[1]
        slots = kinds.astype(np.intp) * width + np.arange(width)
        return cls(np.bincount(slots.ravel(), minlength=len(Kind) * width).reshape(len(Kind), width))

    @classmethod
    def of_numbers(cls, width: int) -> "Profile":
        return cls.of(np.full((1, width), Kind.WHOLE, np.uint8))

    @cached_property
    def numbers(self) -> NDArray[np.int64]:
        return self.counts[Kind.NEARLY :].sum(axis=0)

    @property
    def words(self) -> NDArray[np.int64]:
        return self.counts[Kind.WORD]

    @cached_property
    def numeric(self) -> Mask:
        """Columns that are mostly numbers."""
        return self.numbers >= np.maximum(self.words, 1)

    @property
    def textual(self) -> Mask:
        """Columns that are mostly words, or are codes with leading zeros."""
        codes = (self.counts[Kind.CODE] > 0) & ~self.counts[Kind.POINT :].any(axis=0)
        return (self.words > self.numbers) | codes

    def shown_decimal(self, columns: Indices | Mask) -> str | None:
        """The decimal mark, if a cell in these columns can be read only one way."""
        points, commas = (sum(self.counts[kind, columns].sum() for kind in NEEDS_MARK[mark]) for mark in ".,")
        return None if not points + commas else "." if points >= commas else ","

    def has_marks(self, columns: Indices) -> bool:
        return bool(self.counts[Kind.POINT :, columns].any())
