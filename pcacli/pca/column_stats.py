"""Count, mean and variance of each column's values, ignoring its gaps."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pcacli.pca.arrays import Floats
from pcacli.pca.rows import Rows


class ColumnStats(NamedTuple):
    row_count: int
    counts: Floats  # of the values that are there
    means: Floats
    squares: Floats  # summed, about the mean

    @property
    def variances(self) -> Floats:
        return self.squares / np.maximum(self.counts - 1, 1)


def measure_columns(rows: Rows) -> ColumnStats:
    """In one pass."""
    return rows.fold(_stats_of, _merge)


@np.errstate(over="ignore", invalid="ignore")  # Scaling refuses what overflowed
def _stats_of(values: Floats) -> ColumnStats:
    gaps = np.isnan(values)
    counts = len(values) - gaps.sum(axis=0).astype(float)
    means = np.where(gaps, 0, values).sum(axis=0) / np.maximum(counts, 1)
    centred = np.where(gaps, 0, values - means)
    shift = centred.sum(axis=0) / np.maximum(counts, 1)  # so that a constant column's mean is its value
    squares = np.einsum("ij,ij->j", centred, centred) - counts * shift**2
    return ColumnStats(len(values), counts, means + shift, squares)


@np.errstate(over="ignore", invalid="ignore")
def _merge(parts: Iterable[ColumnStats]) -> ColumnStats:
    total = ColumnStats(0, np.zeros(1), np.zeros(1), np.zeros(1))
    for part in parts:
        counts = total.counts + part.counts
        difference = part.means - total.means
        share = part.counts / np.maximum(counts, 1)
        squares = total.squares + part.squares + total.counts * share * difference**2
        total = ColumnStats(
            total.row_count + part.row_count, counts, total.means + share * difference, squares
        )
    return total
