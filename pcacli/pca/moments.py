"""Count, mean and scatter of some rows. They merge, so a table can be read a block at a time."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pcacli.pca.arrays import Floats, minus
from pcacli.pca.rows import Rows

NARROW = 1024  # up to this many columns, cross products cost less than parsing does
_BATCH = 64  # differences multiplied out at once: an outer product each would cost more than the blocks


@dataclass(frozen=True, eq=False)
class Moments:
    """Of rows with no gaps."""

    count: int
    mean: Floats
    scatter: Floats  # sums of products of the centred columns; only the diagonal past NARROW columns

    @property
    def has_cross_products(self) -> bool:
        return self.scatter.ndim == 2

    @property
    def squares(self) -> Floats:
        return self.scatter.diagonal() if self.has_cross_products else self.scatter


_NO_ROWS = Moments(0, np.empty(0), np.empty(0))


def measure(rows: Rows) -> Moments:
    """In one pass."""
    return rows.fold(moments_of, merge_moments)


@np.errstate(over="ignore", invalid="ignore")  # Scaling refuses what overflowed
def moments_of(values: Floats) -> Moments:
    if not len(values):
        return _NO_ROWS
    # Centre before multiplying, or values near 1e9 that differ by 1 lose every digit.
    # Going by way of the first row keeps the mean itself exact to the last place.
    centred = minus(values, values[0])
    shift = np.ones(len(values)) @ centred / len(values)
    minus(centred, shift, out=centred)
    return Moments(len(values), values[0] + shift, _products(centred))


@np.errstate(over="ignore", invalid="ignore")
def merge_moments(parts: Iterable[Moments]) -> Moments:
    """By Chan's update, into the first part's scatter."""
    parts = (part for part in parts if part.count)
    first = next(parts, _NO_ROWS)
    count = first.count
    shift = np.zeros_like(first.mean)  # of the mean so far from the first part's
    scatter = first.scatter
    differences: list[Floats] = []
    for part in parts:
        difference = part.mean - first.mean - shift
        share = part.count / (count + part.count)
        differences.append(difference * np.sqrt(count * share))
        count += part.count
        shift += difference * share
        scatter += part.scatter
        if len(differences) == _BATCH or not first.has_cross_products:
            scatter += _products(np.array(differences))
            differences.clear()
    if differences:
        scatter += _products(np.array(differences))
    return Moments(count, first.mean + shift, scatter)


def _products(centred: Floats) -> Floats:
    if centred.shape[1] <= NARROW:
        return centred.T @ centred
    return np.einsum("ij,ij->j", centred, centred)
