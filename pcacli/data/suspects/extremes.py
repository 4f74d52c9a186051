"""Each column's range, apart from the values beyond it that could be fill codes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pcacli.data.block import Block
from pcacli.pca.arrays import Floats, Indices, Mask, dense
from pcacli.pca.moments import NARROW

Outliers = NDArray[np.void]  # one for each value of each column, with the first place that has it

_OUTLIER = np.dtype(
    [("column", np.intp), ("value", float), ("count", np.intp), ("line", np.intp), ("file", "O")]
)
_NO_OUTLIERS = np.empty(0, _OUTLIER)
_SAMPLED_ROWS = 32


def _with_signs(sizes: list[float]) -> Floats:
    """Sorted. Also as a file of float32 holds them, unless that makes a round number of one."""
    values = np.array([*sizes, *(-size for size in sizes)])
    narrowed = values.astype(np.float32)
    return np.sort(np.concatenate([values, narrowed[narrowed != np.rint(narrowed)]]))


_NINES = [float(f"{'9' * whole}.{'9' * places}") for whole in range(1, 13) for places in range(7)]
# Surveys give other reasons for a gap as 97, 98, 77 and 88. These count beside a code, or in many columns.
_COMPANIONS = [float(lead * count + last) for lead, last in ("97", "98", "77", "88") for count in range(1, 9)]
# Loggers and NetCDF fill with the ends of their types of number, printed to any number of digits.
_LIMITS = [6999, 7999, 2**15 - 1, 2**15, 2**31 - 1, 2**31, 1e20, 1e30]
_LIMITS += [
    float(f"{end:.{digits}e}")
    for end in (3.4028234663852886e38, 9.969209968386869e36)
    for digits in range(1, 17)
]
CODES = np.sort([*_with_signs(_NINES), *_LIMITS, *(-limit for limit in _LIMITS)])
COMPANIONS = np.sort([*_with_signs(_COMPANIONS), 8, -7, -8])
_CODE_SHAPED = np.sort(np.concatenate([CODES, COMPANIONS]))


@dataclass(frozen=True, eq=False)
class Extremes:
    """`low` and `high` are those of the rest: NaN where a column has nothing else."""

    low: Floats
    high: Floats
    outliers: Outliers

    @classmethod
    def of(cls, block: Block, low: Floats, high: Floats) -> Extremes:
        """`low` and `high` are those of all the block's values."""
        columns = _worth_a_look(block.floats, low, high)
        if not len(columns):
            return cls(low, high, _NO_OUTLIERS)
        values = dense(block.floats[:, columns])
        rest = np.where(_is_code_shaped(values), np.nan, values)
        rest[(rest == np.fmin.reduce(rest)) & (rest < 0)] = np.nan
        low = low.copy()
        high = high.copy()
        low[columns] = np.fmin.reduce(rest)
        high[columns] = np.fmax.reduce(rest)
        is_within = (values >= low[columns]) & (values <= high[columns])
        rows, at = np.nonzero(~is_within & ~np.isnan(values))
        return cls(low, high, _outliers_at(block, rows, columns[at]))

    def joined(self, later: Extremes) -> Extremes:
        low = np.fmin(self.low, later.low)
        high = np.fmax(self.high, later.high)
        if not len(self.outliers) and not len(later.outliers):
            return Extremes(low, high, _NO_OUTLIERS)
        outliers = np.concatenate([self.outliers, later.outliers])
        columns = outliers["column"]
        outliers = outliers[~((outliers["value"] >= low[columns]) & (outliers["value"] <= high[columns]))]
        firsts, counts = _distinct(outliers["column"], outliers["value"], outliers["count"])
        outliers = outliers[firsts]
        outliers["count"] = counts
        return Extremes(low, high, outliers)


def _worth_a_look(values: Floats, low: Floats, high: Floats) -> Indices:
    """The columns whose extreme may be a code. In a clean table, a few rows show that it has neighbours."""
    places = 2 if len(low) <= NARROW else 0  # or half of a wide table's columns would be followed
    is_negative = (low < 0) & (low == low.round(places))
    at_low = is_negative | _is_code_shaped(low)
    at_high = _is_code_shaped(high)
    if len(values) > _SAMPLED_ROWS:
        for is_likely, extreme in ((at_low, low), (at_high, high)):
            if is_likely.any():
                is_likely[is_likely] = _stands_apart(extreme[is_likely], values[:_SAMPLED_ROWS, is_likely])
    return np.flatnonzero(at_low | at_high)


def _stands_apart(extreme: Floats, sample: Floats) -> Mask:
    """What is far from all the rest, or the only negative value, is so in any sample too."""
    rest = np.where(np.abs(sample) < 0.75 * np.abs(extreme), sample, np.nan)  # 77 may go with 99
    low = np.fmin.reduce(rest)
    high = np.fmax.reduce(rest)
    is_near = np.maximum(extreme - high, low - extreme) <= high - low
    return ~is_near | ((extreme < 0) & (low >= 0)) | is_off_a_short_scale(extreme, high)


def is_off_a_short_scale(values: Floats, high: Floats) -> Mask:
    """As 8 and 9 are beside answers from 1 to 5, though no further off than those are wide."""
    return (values >= 8) & (values <= 9) & (high <= 5)


def is_among(values: Floats, codes: Floats) -> Mask:
    """`codes` are sorted."""
    return codes.take(codes.searchsorted(values), mode="clip") == values


def _is_code_shaped(values: Floats) -> Mask:
    """Most fail the first test, and are spared the search."""
    sizes = np.abs(values)
    is_shaped = (sizes >= 7) & (np.ceil(sizes) - sizes < 0.2)
    is_shaped[is_shaped] = is_among(values[is_shaped], _CODE_SHAPED)
    return is_shaped


def _outliers_at(block: Block, rows: Indices, columns: Indices) -> Outliers:
    values = dense(block.floats[rows, columns])
    firsts, counts = _distinct(columns, values, np.ones(len(rows), np.intp))
    outliers = np.empty(len(firsts), _OUTLIER)
    outliers["column"] = columns[firsts]
    outliers["value"] = values[firsts]
    outliers["count"] = counts
    outliers["line"] = block.lines_at(rows[firsts])
    outliers["file"] = block.file
    return outliers


def _distinct(columns: Indices, values: Floats, counts: Indices) -> tuple[Indices, Indices]:
    """Where each pair of a column and a value first stands, and the sum of its counts."""
    order = np.lexsort((values, columns))
    is_new = np.ones(len(order), bool)
    is_new[1:] = (np.diff(columns[order]) != 0) | (np.diff(values[order]) != 0)
    starts = np.flatnonzero(is_new)
    return order[starts], np.add.reduceat(counts[order], starts) if len(starts) else starts
