"""Count, mean and scatter of some rows. They merge, so a table can be read a block at a time."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pcacli.pca.rows import Floats, Rows

NARROW = 1024  # up to this many columns, cross products cost less than parsing does


@dataclass(frozen=True, eq=False)
class Moments:
    count: int
    mean: Floats
    scatter: Floats  # sums of products of the centred columns; only the diagonal past NARROW columns

    @property
    def squares(self) -> Floats:
        return self.scatter.diagonal() if self.scatter.ndim == 2 else self.scatter


NO_ROWS = Moments(0, np.empty(0), np.empty(0))


@np.errstate(over="ignore", invalid="ignore")  # Scaling refuses what overflowed
def moments_of(block: Floats) -> Moments:
    if not len(block):
        return NO_ROWS
    # Centre before multiplying, or values near 1e9 that differ by 1 lose every digit.
    # Going by way of the first row keeps the mean itself exact to the last place.
    centred = block - block[0]
    shift = np.ones(len(block)) @ centred / len(block)
    centred -= shift
    return Moments(len(block), block[0] + shift, _products(centred))


@np.errstate(over="ignore", invalid="ignore")
def pooled(parts: Iterable[Moments]) -> Moments:
    """Merge by Chan's update, into the first part's scatter."""
    parts = (part for part in parts if part.count)
    first = next(parts, NO_ROWS)
    count, shift, scatter = first.count, np.zeros_like(first.mean), first.scatter
    gaps: list[
        Floats
    ] = []  # multiplied out in batches: an outer product each would cost more than the blocks
    for part in parts:
        gap, share = part.mean - first.mean - shift, part.count / (count + part.count)
        gaps.append(gap * np.sqrt(count * share))
        count += part.count
        shift += gap * share
        scatter += part.scatter
        if len(gaps) == 64 or scatter.ndim == 1:
            scatter += _products(np.array(gaps))
            gaps.clear()
    if gaps:
        scatter += _products(np.array(gaps))
    return Moments(count, first.mean + shift, scatter)


def measure(rows: Rows) -> Moments:
    return rows.fold(moments_of, pooled)


def _products(centred: Floats) -> Floats:
    return centred.T @ centred if centred.shape[1] <= NARROW else np.einsum("ij,ij->j", centred, centred)


@dataclass(frozen=True, eq=False)
class ColumnStats:
    """Count, mean and sum of squares of each column's values, ignoring its gaps."""

    count: Floats
    mean: Floats
    squares: Floats

    @classmethod
    def of(cls, block: Floats) -> "ColumnStats":
        gaps = np.isnan(block)
        count = len(block) - gaps.sum(axis=0)
        mean = np.where(gaps, 0, block).sum(axis=0) / np.maximum(count, 1)
        centred = np.where(gaps, 0, block - mean)
        shift = centred.sum(axis=0) / np.maximum(count, 1)  # so that a constant column's mean is its value
        return cls(count, mean + shift, np.einsum("ij,ij->j", centred, centred) - count * shift**2)

    @classmethod
    def pooled(cls, parts: Iterable["ColumnStats"]) -> "ColumnStats":
        total = cls(np.zeros(1), np.zeros(1), np.zeros(1))
        for part in parts:
            count, gap = total.count + part.count, part.mean - total.mean
            share = part.count / np.maximum(count, 1)
            squares = total.squares + part.squares + total.count * share * gap**2
            total = cls(count, total.mean + share * gap, squares)
        return total

    @property
    def variance(self) -> Floats:
        return self.squares / np.maximum(self.count - 1, 1)
