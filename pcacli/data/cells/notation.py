"""Cells to float64. Arrow parses every number; only the cells that need tidying pay for it."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import NEEDS_MARK, OTHER_MARK, Kind, classify
from pcacli.data.cells.tricks import is_digit, swap_points_and_commas
from pcacli.errors import PcaError
from pcacli.pca.arrays import Floats, Mask

_PLAIN_NUMBER = r"^[-+]?\d*\.?\d+([eE][-+]?\d+)?$"
_OTHER_MINUS = "[(−]"
_DECORATION = r"[A-Z]*\$|[^0-9.eE+-]+"  # currencies, per cent signs and thousands separators
_MOST_SHOWN = 60


@dataclass(frozen=True)
class Notation:
    """How one file writes its numbers."""

    decimal: str = "."
    na: tuple[str, ...] = ()
    _untidy: set[int] = field(default_factory=set, init=False)  # columns, as found so far; it only saves time

    def parse(self, cells: Cells, wanted: Mask) -> tuple[Floats, Mask | None]:
        """The wanted columns' values, NaN where missing, and which cells, if any, are not numbers."""
        pointed = self._with_decimal_points(cells)
        plain = is_digit(cells.last_bytes) & wanted
        plain[:, list(self._untidy)] = False
        try:
            values = _parse_plain(pointed, plain)
        except pa.ArrowInvalid:  # some only end like plain numbers: find the columns that hold them
            is_tidy = _tidy_columns(pointed, plain)
            self._untidy.update(np.flatnonzero(~is_tidy).tolist())
            plain &= is_tidy
            values = _parse_plain(pointed, plain)

        faults = np.zeros(cells.shape, bool)
        others = np.flatnonzero(plain != wanted)
        if len(others):
            at = np.unravel_index(others, cells.shape)
            values[at], faults[at] = self._parse_untidy(cells[at])
        self.blank_na_values(values)
        faults |= np.isinf(values)
        return values, faults if faults.any() else None

    def blank_na_values(self, values: Floats) -> None:
        """Turn the numbers given to --na into NaN, in place."""
        for mark in self.na_values:
            values[values == mark] = np.nan

    def complaint(self, cell: Cells, file: str, line: int, column: str) -> PcaError:
        """The error for one cell that `parse` found fault with."""
        text = cell.texts()[0]
        kind = classify(cell).item()
        shown = f"'{text[:_MOST_SHOWN]}...'" if len(text) > _MOST_SHOWN else f"'{text}'"
        if kind in self._conflicting_kinds:
            message = f"{shown} does not fit this file's decimal mark, '{self.decimal}'"
            hint = f"correct the cell, set the mark with --decimal, or carry it with --label '{column}'"
        else:
            is_infinite = "inf" in text.lower() or kind > Kind.NEARLY
            message = f"{shown} is not a finite number" if is_infinite else f"{shown} is not a number"
            hint = f"take it as missing with --na {shown}, or carry the column with --label '{column}'"
        return PcaError(message, hint, file=file, line=line, column=column)

    @cached_property
    def na_values(self) -> list[float]:
        """Those of the marks for a missing value that are numbers."""
        for_comma = "." if self.decimal == "," else ""
        values = []
        for mark in self.na:
            with suppress(ValueError):
                values.append(float(mark.replace(",", for_comma)))
        # A file of float32 holds -999.9 as its nearest neighbour. Short whole numbers are exact there.
        inexact = [value for value in values if not value.is_integer() or abs(value) > 1e15]
        return values + [float(np.float32(value)) for value in inexact if 1e-37 < abs(value) < 3.4028236e38]

    @property
    def _conflicting_kinds(self) -> tuple[Kind, ...]:
        return NEEDS_MARK[OTHER_MARK[self.decimal]]

    def _with_decimal_points(self, cells: Cells) -> Cells:
        if self.decimal == ".":
            return cells
        return Cells(swap_points_and_commas(cells.data), cells.bounds)

    def _parse_untidy(self, cells: Cells) -> tuple[Floats, Mask]:
        """Gaps, faults, and numbers such as $1,200 or (5)."""
        values = np.full(cells.shape, np.nan)
        faults = np.zeros(cells.shape, bool)
        filled = np.flatnonzero(cells.lengths > 0)
        cells = Cells.of(cells[filled].strings())
        kinds = classify(cells, self.na)
        is_number = (kinds > Kind.NEARLY) & ~np.isin(kinds, self._conflicting_kinds)
        faults[filled] = ~is_number & (kinds != Kind.MISSING)
        if is_number.any():
            texts = self._with_decimal_points(cells[is_number]).strings()
            texts = pc.replace_substring_regex(texts, _OTHER_MINUS, "-")
            texts = pc.replace_substring_regex(texts, _DECORATION, "")
            values[filled[is_number]] = arrow.to_numpy(texts, np.float64)
        return values, faults


def _parse_plain(cells: Cells, plain: Mask) -> Floats:
    values = cells.answers(cells.interleaved(plain), np.float64)
    return values if values.flags.writeable else values.copy()


def _tidy_columns(cells: Cells, seem_plain: Mask) -> Mask:
    """The columns in which all that seems a plain number is one."""
    matches = pc.match_substring_regex(cells.interleaved(seem_plain), _PLAIN_NUMBER)
    are_plain = cells.answers(matches, np.uint8).view(bool)
    return (are_plain | ~seem_plain).all(axis=0)
