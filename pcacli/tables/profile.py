"""How many cells of each kind each column has, and what follows from that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pcacli.core.rows import Indices, Mask
from pcacli.errors import PcaError
from pcacli.tables.kinds import Kind, Kinds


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
        points, commas = self.counts[Kind.POINT, columns].sum(), self.counts[Kind.COMMA, columns].sum()
        return None if not points + commas else "." if points >= commas else ","

    def likely_decimal(self, columns: Indices, names: Sequence[str]) -> str:
        """Where no cell decides: the mark that the cells show, unless it may well separate thousands."""
        counts = self.counts[:, columns]
        points, commas = counts[Kind.MAYBE_POINT] > 0, counts[Kind.MAYBE_COMMA] > 0
        doubtful = points if points.any() and commas.any() else (points | commas) & (counts[Kind.WHOLE] > 0)
        if doubtful.any():
            example = "1.265" if points[doubtful.argmax()] else "1,265"
            raise PcaError(
                f"cannot tell whether numbers like {example} are a little over one or over a thousand",
                "name the decimal mark with --decimal . or --decimal ,",
                column=names[columns[doubtful.argmax()]],
            )
        return "," if commas.any() else "."
