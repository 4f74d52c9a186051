"""Cells to float64. Arrow parses every number; only the cells that need tidying pay for it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import NEEDS_MARK, OTHER_MARK, Kind, Kinds, classify
from pcacli.data.cells.suffixes import BELOW, FLAG_AT_END
from pcacli.data.cells.tricks import as_mask, is_digit, swap_points_and_commas
from pcacli.options import Below
from pcacli.pca.arrays import Floats, Indices, Mask

_PLAIN_NUMBER = r"^[-+]?\d*\.?\d+([eE][-+]?\d+)?$"
_OTHER_MINUS = "[(−]"
_DECORATION = r"[A-Z]*\$|[^0-9.eE+-]+"  # currencies, per cent signs and thousands separators


@dataclass
class Notation:
    """How one file writes its numbers."""

    decimal: str = "."
    na: tuple[str, ...] = ()
    flags: bool = False
    below: Below | None = None
    units: Mapping[int, str] = field(default_factory=dict)  # that a column's cells may end in
    # What the cells have shown so far. It only saves time.
    _has_met_others: bool = field(default=False, init=False, compare=False)  # than plain numbers
    _untidy: set[int] = field(default_factory=set, init=False, compare=False)  # columns

    def parse(self, cells: Cells, wanted: Mask, first_column: int = 0) -> tuple[Floats, Mask | None]:
        """The wanted columns' values, NaN where missing, and which cells, if any, are not numbers."""
        pointed = self._with_decimal_points(cells)
        if not self._has_met_others:
            with suppress(pa.ArrowInvalid):  # in a clean file, no cell needs a look first
                values = _parse_plain(pointed, np.broadcast_to(wanted, cells.shape))
                if np.isfinite(values).all():
                    self.blank_na_values(values)
                    return values, None
            self._has_met_others = True
        plain = is_digit(cells.last_bytes)
        plain[:, ~wanted] = False
        if self._untidy:
            plain[:, list(self._untidy)] = False
        try:
            values = _parse_plain(pointed, plain)
        except pa.ArrowInvalid:  # some only end like plain numbers: find the columns that hold them
            is_tidy = _tidy_columns(pointed, plain)
            self._untidy.update(np.flatnonzero(~is_tidy).tolist())
            plain &= is_tidy
            values = _parse_plain(pointed, plain)

        faults = None
        if np.count_nonzero(plain) < len(plain) * np.count_nonzero(wanted):
            at = np.unravel_index(np.flatnonzero(plain != wanted), cells.shape)
            faults = np.zeros(cells.shape, bool)
            values[at], faults[at] = self._parse_untidy(cells[at], first_column + at[1])
        self.blank_na_values(values)
        faults = np.isinf(values) if faults is None else faults | np.isinf(values)
        return values, faults if faults.any() else None

    def blank_na_values(self, values: Floats) -> None:
        """Turn the numbers given to --na into NaN, in place."""
        for mark in self.na_values:
            values[values == mark] = np.nan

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
    def conflicting_kinds(self) -> tuple[int, ...]:
        return NEEDS_MARK[OTHER_MARK[self.decimal]]

    def _with_decimal_points(self, cells: Cells) -> Cells:
        if self.decimal == ".":
            return cells
        return Cells(swap_points_and_commas(cells.data), cells.bounds)

    def _parse_untidy(self, cells: Cells, columns: Indices) -> tuple[Floats, Mask]:
        """Gaps, faults, and numbers such as $1,200, (5) or 125 b."""
        values = np.full(cells.shape, np.nan)
        faults = np.zeros(cells.shape, bool)
        filled = np.flatnonzero(cells.lengths > 0)
        cells = Cells.of(cells[filled].strings())
        kinds = classify(cells, self.na)
        if self.units or self.flags:
            cells = self._without_suffixes(cells, kinds, columns[filled])
            kinds = classify(cells, self.na)
        values[filled], faults[filled] = self._numbers_among(cells, kinds)
        if self.below:
            nearly = np.flatnonzero(kinds == Kind.NEARLY)
            bounds = nearly[as_mask(pc.match_substring_regex(cells[nearly].strings(), BELOW))]
            values[filled[bounds]], faults[filled[bounds]] = self._below_limits(cells[bounds])
        return values, faults

    def _numbers_among(self, cells: Cells, kinds: Kinds) -> tuple[Floats, Mask]:
        values = np.full(cells.shape, np.nan)
        is_number = (kinds > Kind.NEARLY) & ~np.isin(kinds, self.conflicting_kinds)
        if is_number.any():
            texts = self._with_decimal_points(cells[is_number]).strings()
            texts = pc.replace_substring_regex(texts, _OTHER_MINUS, "-")
            texts = pc.replace_substring_regex(texts, _DECORATION, "")
            values[is_number] = arrow.to_numpy(texts, np.float64)
        return values, ~is_number & (kinds != Kind.MISSING)

    def _without_suffixes(self, cells: Cells, kinds: Kinds, columns: Indices) -> Cells:
        """Only a column's own unit goes: 500 g among kilograms stays, and is a fault."""
        texts = pc.utf8_trim_whitespace(cells.strings())
        for unit in set(self.units.values()):
            has_it = np.isin(columns, [column for column, own in self.units.items() if own == unit])
            has_it &= (kinds != Kind.MISSING) & as_mask(pc.ends_with(texts, unit))
            texts = pc.if_else(arrow.from_numpy(has_it), pc.utf8_slice_codeunits(texts, 0, -len(unit)), texts)
        if self.flags:
            bare = pc.replace_substring_regex(texts, FLAG_AT_END, "")
            texts = pc.if_else(arrow.from_numpy(kinds == Kind.FLAGGED), bare, texts)
        return Cells.of(texts)

    def _below_limits(self, cells: Cells) -> tuple[Floats | float, Mask | bool]:
        """Of cells such as <0.05. Only 0 and a gap will do for <LOD, which gives no limit."""
        if self.below in ("zero", "missing"):
            return (0.0 if self.below == "zero" else np.nan), False
        limits = Cells.of(pc.replace_substring_regex(cells.strings(), BELOW, ""))
        values, _ = self._numbers_among(limits, classify(limits))
        return (values / 2 if self.below == "half" else values), np.isnan(values)


def _parse_plain(cells: Cells, plain: Mask) -> Floats:
    values = cells.answers(cells.interleaved(plain), np.float64)
    return values if values.flags.writeable else values.copy()


def _tidy_columns(cells: Cells, seem_plain: Mask) -> Mask:
    """The columns in which all that seems a plain number is one."""
    matches = pc.match_substring_regex(cells.interleaved(seem_plain), _PLAIN_NUMBER)
    are_plain = cells.answers(matches, np.uint8).view(bool)
    return (are_plain | ~seem_plain).all(axis=0)
