"""Count, mean and variance of each column's values, ignoring its gaps."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pcacli.pca.arrays import Floats, Indices, Stored, Weights, dense, is_sparse
from pcacli.pca.moments import sparse_column_moments
from pcacli.pca.rows import Rows


class ColumnStats(NamedTuple):
    row_count: int
    present: Indices  # the number of values that are there
    counts: Floats  # of the same, each by its row's weight
    means: Floats
    squares: Floats  # summed, about the mean

    @property
    def has_gaps(self) -> bool:
        return bool((self.present < self.row_count).any())

    @property
    def variances(self) -> Floats:
        """With n-1, each column's weights being scaled to a mean of 1. Gaps give each column its own n."""
        mean_weights = self.counts / np.maximum(self.present, 1)
        return self.squares / _or_1(self.counts - mean_weights)


def measure_columns(rows: Rows) -> ColumnStats:
    """In one pass."""
    return rows.fold(stats_of, merge_stats)


@np.errstate(over="ignore", invalid="ignore")  # Scaling refuses what overflowed
def stats_of(values: Stored, weights: Weights) -> ColumnStats:
    count, width = values.shape
    each = np.ones(count) if weights is None else weights
    if is_sparse(values) and count:
        present = np.full(width, count)
        return ColumnStats(count, present, np.full(width, each.sum()), *sparse_column_moments(values, each))
    values = dense(values)
    gaps = np.isnan(values)
    counts = each @ ~gaps
    means = each @ np.where(gaps, 0, values) / _or_1(counts)
    centred = np.where(gaps, 0, values - means)
    shift = each @ centred / _or_1(counts)  # so that a constant column's mean is its value
    squares = each @ np.square(centred, out=centred) - counts * shift**2
    present = count - gaps.sum(axis=0)
    return ColumnStats(count, present, counts, means + shift, squares)


@np.errstate(over="ignore", invalid="ignore")
def merge_stats(parts: Iterable[ColumnStats]) -> ColumnStats:
    total = ColumnStats(0, np.zeros(1, np.intp), np.zeros(1), np.zeros(1), np.zeros(1))
    for part in parts:
        counts = total.counts + part.counts
        difference = part.means - total.means
        share = part.counts / _or_1(counts)
        total = ColumnStats(
            row_count=total.row_count + part.row_count,
            present=total.present + part.present,
            counts=counts,
            means=total.means + share * difference,
            squares=total.squares + part.squares + total.counts * share * difference**2,
        )
    return total


def _or_1(counts: Floats) -> Floats:
    return np.where(counts > 0, counts, 1)
