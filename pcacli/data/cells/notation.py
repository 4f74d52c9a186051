"""Cells to float64. Arrow parses every number; only the cells that need tidying pay for it."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import NEEDS_MARK, Kind, classify, is_digit
from pcacli.errors import PcaError
from pcacli.pca.rows import Floats, Mask

_TIDYING = (("[(−]", "-"), (r"[A-Z]*\$|[^0-9.eE+-]+", ""))


@dataclass(frozen=True)
class Notation:
    """How one file writes its numbers."""

    decimal: str = "."
    na: tuple[str, ...] = ()
    _untidy: set[int] = field(default_factory=set, init=False)  # columns, as found so far; it only saves time

    def parse(self, cells: Cells, wanted: Mask) -> tuple[Floats, Mask | None]:
        """The wanted cells' values, NaN where missing, and which of them, if any, are not numbers."""
        pointed = self._with_points(cells)
        plain = is_digit(cells.last_bytes) & wanted
        plain[:, list(self._untidy)] = False
        try:
            values = _cast(pointed, plain)
        except pa.ArrowInvalid:  # some only end like plain numbers: find the columns that hold them
            plain &= (tidy := self._plain_columns(pointed, plain))
            self._untidy.update(np.flatnonzero(~tidy).tolist())
            values = _cast(pointed, plain)
        faults = np.zeros(cells.shape, bool)
        if len(odd := np.flatnonzero(plain != wanted)):
            at = np.unravel_index(odd, cells.shape)
            values[at], faults[at] = self._tidied(cells[at])
        faults |= np.isinf(self.without_marks(values))
        return values, faults if faults.any() else None

    def without_marks(self, values: Floats) -> Floats:
        """Turn the numbers given to --na into NaN, in place."""
        for mark in self.na_values:
            values[values == mark] = np.nan
        return values

    def complaint(self, cell: Cells, file: str, line: int, column: str) -> PcaError:
        """The error for one cell that `parse` found fault with."""
        text, kind = cell.texts()[0], classify(cell).item()
        shown = f"'{text[:60]}{'...' * (len(text) > 60)}'"
        if kind in self._conflicting_kinds:
            message = f"{shown} does not fit this file's decimal mark, '{self.decimal}'"
            hint = f"correct the cell, set the mark with --decimal, or carry it with --label '{column}'"
        else:
            message = f"{shown} is not a {'finite ' * ('inf' in text.lower() or kind > Kind.NEARLY)}number"
            hint = f"take it as missing with --na {shown}, or carry the column with --label '{column}'"
        return PcaError(message, hint, file=file, line=line, column=column)

    @cached_property
    def na_values(self) -> list[float]:
        values = []
        for mark in self.na:
            with suppress(ValueError):
                values.append(float(mark.replace(",", "." if self.decimal == "," else "")))
        # A file of float32 holds -999.9 as its nearest neighbour. Short whole numbers are exact there.
        rounded = [value for value in values if not value.is_integer() or abs(value) > 1e15]
        return values + [float(np.float32(value)) for value in rounded if 1e-37 < abs(value) < 3.4028236e38]

    @property
    def _conflicting_kinds(self) -> tuple[Kind, ...]:
        return NEEDS_MARK["," if self.decimal == "." else "."]

    def _with_points(self, cells: Cells) -> Cells:
        if self.decimal == ".":
            return cells
        swap = (cells.data | 2 == ord(".")).view(np.uint8)  # ',' and '.' differ in that one bit
        swap += swap
        swap ^= cells.data
        return Cells(swap, cells.bounds)

    @staticmethod
    def _plain_columns(cells: Cells, plain: Mask) -> Mask:
        """The columns whose cells hold nothing that needs tidying."""
        found = pc.match_substring_regex(cells.interleaved(plain), r"^[-+]?\d*\.?\d+([eE][-+]?\d+)?$")
        return (arrow.to_numpy(found, np.uint8)[::2].view(bool).reshape(cells.shape) | ~plain).all(axis=0)

    def _tidied(self, cells: Cells) -> tuple[Floats, Mask]:
        values, faults = np.full(cells.shape, np.nan), np.zeros(cells.shape, bool)
        filled = np.flatnonzero(cells.starts < cells.ends)
        cells = Cells.of(cells[filled].strings())
        kinds = classify(cells, self.na)
        numbers = (kinds > Kind.NEARLY) & ~np.isin(kinds, self._conflicting_kinds)
        faults[filled] = ~numbers & (kinds != Kind.MISSING)
        if numbers.any():
            texts = self._with_points(cells[numbers]).strings()
            for pattern, replacement in _TIDYING:
                texts = pc.replace_substring_regex(texts, pattern, replacement)
            values[filled[numbers]] = arrow.to_numpy(texts, np.float64)
        return values, faults


def _cast(cells: Cells, wanted: Mask) -> Floats:
    values = arrow.to_numpy(cells.interleaved(wanted), np.float64)[::2].reshape(cells.shape)
    return values if values.flags.writeable else values.copy()
