"""Count, mean and scatter of some rows. They merge, so a table can be read a block at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from pcacli.pca.arrays import Floats, Stored, Weights, column_sums, dense, is_sparse, minus, weighed
from pcacli.pca.rows import Rows
from pcacli.pca.sparse import pieces, plain_moments

NARROW = 1024  # up to this many columns, cross products cost less than parsing does
_FEW = 32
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
    is_of_float32: bool = False  # whether the rows were stored so
    excess: Floats | None = None  # where the cross products are of float32: their error in the squares

    def normalised(self) -> Moments:
        """With the weights scaled to a mean of 1. That is for the whole table only, and it merges no more."""
        if self.weight == self.count:
            return self
        unit = self.count / self.weight
        return replace(
            self,
            scatter=self.scatter * unit,
            weight=self.count,
            squared_weight=self.squared_weight * unit**2,
            weight_unit=unit,
            excess=None if self.excess is None else self.excess * unit,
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
def moments_of(values: Stored, weights: Weights = None, is_rough: bool = False) -> Moments:
    """If it `is_rough`, cross products of float32 values are taken in float32."""
    count, width = values.shape
    if not count:
        return _NO_ROWS
    if is_sparse(values) and width <= NARROW:
        return merge_moments(
            moments_of(dense(values[span]), None if weights is None else weights[span])
            for span in pieces(count, width)
        )
    weight, squared_weight = (
        (count, count) if weights is None else (float(weights.sum()), float(weights @ weights))
    )
    if is_sparse(values):
        each = np.ones(count) if weights is None else weights
        return Moments(count, *sparse_column_moments(values, each), weight, squared_weight)
    is_of_float32 = values.dtype == np.float32
    if weights is None and count > 4 * _FEW:
        mean, scatter, excess = _unweighted(values, is_rough and is_of_float32 and width <= NARROW)
    else:
        mean, centred = _centred(values, np.ones(count) if weights is None else weights)
        scatter = _products(weighed(centred, weights))
        excess = None
    return Moments(count, mean, scatter, weight, squared_weight, is_of_float32=is_of_float32, excess=excess)


def _unweighted(values: Stored, is_rough: bool) -> tuple[Floats, Floats, Floats | None]:
    """The mean of a few rows is near enough to centre by. What it misses is taken from the products."""
    count = len(values)
    few = values[:: count // _FEW + 1]
    centre, _ = _centred(few, np.ones(len(few)))
    excess = None
    if is_rough:
        centre = centre.astype(np.float32)
        centred = values - centre
        shift = centred.sum(axis=0, dtype=float) / count
        scatter = rough_products(centred).astype(float)
        excess = with_exact_diagonal(scatter, np.einsum("ij,ij->j", centred, centred, dtype=float))
    else:
        centred = minus(values, centre)
        shift = column_sums(centred) / count
        scatter = _products(centred)
    scatter -= _products(np.sqrt(count) * shift[None])
    return centre + shift, scatter, excess


def is_worth_rough(count: float, width: int, k: int, is_of_float32: bool) -> bool:
    """Whether float32 products save a good half second, even after any pass that mends them."""
    return count * width**2 > 3e10 and count > 10 * width and (2 if is_of_float32 else 25) * k < width


@np.errstate(over="ignore", invalid="ignore")  # the excess then shows it
def rough_products(centred: Floats) -> Floats:
    narrowed = centred.astype(np.float32, copy=False)
    return narrowed.T @ narrowed


@np.errstate(invalid="ignore")
def with_exact_diagonal(scatter: Floats, squares: Floats) -> Floats:
    """In place. Gives what it had in excess."""
    excess = scatter.diagonal() - squares
    np.fill_diagonal(scatter, squares)
    return excess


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
    shift = np.dot(weights, centred) / weights.sum()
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
    is_of_float32 = first.is_of_float32
    excess = first.excess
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
        is_of_float32 &= part.is_of_float32
        if part.excess is not None:
            excess = part.excess if excess is None else excess + part.excess
        if len(differences) == _BATCH or not first.has_cross_products:
            scatter += _products(np.array(differences))
            differences.clear()
    if differences:
        scatter += _products(np.array(differences))
    return Moments(
        count, first.mean + shift, scatter, weight, squared_weight, is_of_float32=is_of_float32, excess=excess
    )


def _products(centred: Floats) -> Floats:
    if centred.shape[1] <= NARROW:
        # Unlike @, dot lets other threads run even where its result is small.
        return centred.T * centred if len(centred) == 1 else np.dot(centred.T, centred)
    return np.einsum("ij,ij->j", centred, centred)
