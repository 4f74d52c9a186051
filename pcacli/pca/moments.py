"""Count, mean and scatter of some rows. They merge, so a table can be read a block at a time."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pcacli.pca.arrays import Floats, Stored, Weights, dense, is_sparse, minus, weighed
from pcacli.pca.rows import Rows
from pcacli.pca.sparse import pieces, plain_moments

NARROW = 1024  # up to this many columns, cross products cost less than parsing does
_BATCH = 64  # differences multiplied out at once: an outer product each would cost more than the blocks


@dataclass(frozen=True, eq=False)
class Moments:
    """Of rows with no gaps."""

    count: int
    mean: Floats
    scatter: Floats  # sums of products of the centred columns; only the diagonal past NARROW columns
    weight: float  # of all the rows
    squared_weight: float
    weight_unit: float = 1.0  # what the rows' own weights have been multiplied by

    def normalised(self) -> Moments:
        """With the weights scaled to a mean of 1. That is for the whole table only, and it merges no more."""
        if self.weight == self.count:
            return self
        unit = self.count / self.weight
        return Moments(
            self.count, self.mean, self.scatter * unit, self.count, self.squared_weight * unit**2, unit
        )

    @property
    def has_cross_products(self) -> bool:
        return self.scatter.ndim == 2

    @property
    def squares(self) -> Floats:
        return self.scatter.diagonal() if self.has_cross_products else self.scatter


_NO_ROWS = Moments(0, np.empty(0), np.empty(0), 0, 0)


def measure(rows: Rows) -> Moments:
    """In one pass."""
    return rows.fold(moments_of, merge_moments).normalised()


@np.errstate(over="ignore", invalid="ignore")  # Scaling refuses what overflowed
def moments_of(values: Stored, weights: Weights = None) -> Moments:
    count, width = values.shape
    if not count:
        return _NO_ROWS
    if is_sparse(values) and width <= NARROW:
        return merge_moments(
            moments_of(dense(values[span]), None if weights is None else weights[span])
            for span in pieces(count, width)
        )
    each = np.ones(count) if weights is None else weights
    if is_sparse(values):
        return Moments(count, *sparse_column_moments(values, each), float(each.sum()), float(each @ each))
    mean, centred = _centred(values, each)
    return Moments(count, mean, _products(weighed(centred, weights)), float(each.sum()), float(each @ each))


def sparse_column_moments(values: Stored, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's mean, and its sum of squares about that."""
    means, squares, is_far = plain_moments(values, weights)
    if is_far.any():
        means[is_far], centred = _centred(dense(values[:, np.flatnonzero(is_far)]), weights)
        squares[is_far] = weights @ np.square(centred)
    return means, squares


def _centred(values: Stored, weights: Floats) -> tuple[Floats, Floats]:
    """The mean, and the rows less that."""
    # Centre before multiplying, or values near 1e9 that differ by 1 lose every digit.
    # Going by way of the first row keeps the mean itself exact to the last place.
    first = values[0].astype(float)
    centred = minus(values, first)
    shift = weights @ centred / weights.sum()
    return first + shift, minus(centred, shift, out=centred)


@np.errstate(over="ignore", invalid="ignore")
def merge_moments(parts: Iterable[Moments]) -> Moments:
    """By Chan's update, into the first part's scatter."""
    parts = (part for part in parts if part.count)
    first = next(parts, _NO_ROWS)
    count = first.count
    weight = first.weight
    squared_weight = first.squared_weight
    shift = np.zeros_like(first.mean)  # of the mean so far from the first part's
    scatter = first.scatter
    differences: list[Floats] = []
    for part in parts:
        difference = part.mean - first.mean - shift
        share = part.weight / (weight + part.weight)
        differences.append(difference * np.sqrt(weight * share))
        count += part.count
        weight += part.weight
        squared_weight += part.squared_weight
        shift += difference * share
        scatter += part.scatter
        if len(differences) == _BATCH or not first.has_cross_products:
            scatter += _products(np.array(differences))
            differences.clear()
    if differences:
        scatter += _products(np.array(differences))
    return Moments(count, first.mean + shift, scatter, weight, squared_weight)


def _products(centred: Floats) -> Floats:
    if centred.shape[1] <= NARROW:
        return centred.T @ centred
    return np.einsum("ij,ij->j", centred, centred)
