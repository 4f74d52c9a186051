"""Which of a table's outlying values stand for a gap, as -999 does."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from pcacli.data.suspects.extremes import (
    CODES,
    COMPANIONS,
    Extremes,
    Outliers,
    is_among,
    is_off_a_short_scale,
)
from pcacli.pca.arrays import Floats, Indices, Mask

_WIDE = 100  # among so many columns, some repeat a short code by chance
_SEVERAL = 3
_DWARFING = 5


class FillCode(NamedTuple):
    """One value in one column, and the first place that has it."""

    column: str
    value: float
    cells: int
    file: str
    line: int


def fill_codes(extremes: Extremes, names: Sequence[str], known: Collection[float] | None) -> list[FillCode]:
    """In a model's new data, `known` are the codes that it has met. In a fit it is None."""
    if not len(extremes.outliers):
        return []
    field = _without_near_ones(extremes)
    is_code = field.is_only_negative & field.is_shaped & (field.values <= -999)  # even once
    for value in {*field.repeated_values(), *(known or ())}:
        is_code |= _as_code(field, value, value in (known or ()))
    if is_code.any():
        is_shaped = field.is_shaped | is_among(field.values, COMPANIONS)
        beside_codes = field.is_far & is_shaped & np.isin(field.columns, field.columns[is_code])
        is_code |= beside_codes | (
            field.is_far & np.isin(field.values, field.values[beside_codes & ~field.is_shaped])
        )
    if is_code.any() or known is not None:  # in a fit, a constant column does no harm by itself
        least = 99 if is_code.any() else 999
        is_code |= field.fills_its_column & field.is_shaped & (np.abs(field.values) >= least)
    return _named(field.outliers[is_code], names)


def lone_codes(extremes: Extremes, names: Sequence[str]) -> list[FillCode]:
    """Single values such as 9999 that dwarf the rest of their columns. They may be real."""
    if not len(extremes.outliers):
        return []
    field = _without_near_ones(extremes)
    is_long = (field.values >= 999) | (field.values <= -99)
    rest = np.maximum(np.abs(field.low), np.abs(field.high))
    is_lone = (field.counts == 1) & field.is_shaped & is_long & (np.abs(field.values) > _DWARFING * rest)
    return _named(field.outliers[is_lone & (field.width < _WIDE or np.abs(field.values) > 999)], names)


def _named(outliers: Outliers, names: Sequence[str]) -> list[FillCode]:
    return [
        FillCode(names[column], value, count, file, line)
        for column, value, count, line, file in outliers.tolist()
    ]


class _Field:
    """The outliers, each beside the range of the rest of its column."""

    def __init__(self, extremes: Extremes) -> None:
        self.outliers = extremes.outliers
        self.width = len(extremes.low)
        self.values: Floats = self.outliers["value"]
        self.columns: Indices = self.outliers["column"]
        self.counts: Indices = self.outliers["count"]
        self.low = extremes.low[self.columns]
        self.high = extremes.high[self.columns]
        self.gap = np.maximum(self.values - self.high, self.low - self.values)
        # A pressure of 999 is not far from 1010, however steady the others are.
        self.is_far = self.gap > np.maximum(self.high - self.low, np.abs(self.values) / 10)

        negatives = np.bincount(self.columns[self.values < 0], minlength=self.width)
        self.is_only_negative = (self.values < 0) & (self.low >= 0) & (negatives[self.columns] == 1)
        self.is_shaped = is_among(self.values, CODES)
        self.is_far &= ~_are_prices(self.values, self.high)
        self.is_far |= self.is_only_negative & self.is_shaped & (self.values <= -9)
        self.is_far |= is_off_a_short_scale(self.values, self.high)
        self.signed_columns = np.count_nonzero((negatives > 0) | (extremes.low < 0))
        self.fills_its_column = np.isnan(self.low) & (np.bincount(self.columns)[self.columns] == 1)

    def repeated_values(self) -> list[float]:
        values, which = np.unique(self.values, return_inverse=True)
        return values[np.bincount(which, self.counts) > 1].tolist()


def _are_prices(values: Floats, high: Floats) -> Mask:
    """As 99.99 is above 19.99."""
    return (values > 0) & (values % 1 > 0) & (np.abs(values % 1 - high % 1) < 1e-6) & (values % 1 > 0.98)


def _without_near_ones(extremes: Extremes) -> _Field:
    """An outlier that is near the rest belongs to it, and may bring the next one near."""
    while True:
        field = _Field(extremes)
        is_near = ~field.is_far & ~field.is_only_negative & ~np.isnan(field.gap)
        if not is_near.any():
            return field
        low = extremes.low.copy()
        high = extremes.high.copy()
        np.minimum.at(low, field.columns[is_near], field.values[is_near])
        np.maximum.at(high, field.columns[is_near], field.values[is_near])
        extremes = Extremes(low, high, field.outliers[~is_near])


def _as_code(field: _Field, value: float, is_known: bool) -> Mask:
    """The outliers in which this value is a code. Once it is one somewhere, it need not repeat elsewhere."""
    has_it = field.values == value
    if value < 0 and (_is_shared_negative(field, value, has_it) or (is_known and value < -9)):
        return has_it
    is_far = has_it & field.is_far
    is_long = value <= -999 or value > 999 or not value.is_integer()  # and so no count
    counts = field.counts[is_far & ((field.high > field.low) | (abs(value) > 999 or value == -999))]
    repeating = np.count_nonzero(counts > 1)
    is_widespread = repeating >= max(_SEVERAL, field.width / 50)
    if value not in CODES:
        return is_far & (is_widespread and abs(value) > 9 and value in COMPANIONS)
    if value == 9:  # an ordinary count, unless a questionnaire has it throughout
        return is_far & (is_widespread and repeating >= field.width / 10)
    if is_long or field.width < _WIDE:
        may_be_single = value <= -99 or value >= 999
        return is_far & bool(repeating or (may_be_single and len(counts) > 1))
    if is_widespread and value != -9:
        return is_far
    beyond_chance = len(str(field.width)) + (1 if value == -9 else 0)  # 3 among hundreds, 4 among thousands
    return is_far & (field.counts >= beyond_chance) & (field.high > field.low)


def _is_shared_negative(field: _Field, value: float, has_it: Mask) -> bool:
    """Whether several columns have this negative value and no other, and it is no step of their scale."""
    is_alone = has_it & field.is_only_negative & (field.high > field.low)
    if field.width >= _WIDE and 2 * np.count_nonzero(is_alone) < field.signed_columns:
        return False  # short columns of signed numbers have one negative each by chance
    repeats = is_alone & (field.counts > 1)
    if np.count_nonzero((is_alone if value <= -9 else repeats) & field.is_far) > 1:
        return True
    repeats &= (field.high > -value) & value.is_integer()  # a coding such as -2, 0, 2 has its mirror image
    skips_a_step = repeats & (field.gap > 1)
    among_large_counts = repeats & (field.high >= 100)
    return bool(skips_a_step.sum() > 1 or among_large_counts.sum() >= _SEVERAL)
