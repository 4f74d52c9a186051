"""How many of a row's nearest neighbours by cosine are still so between the scores."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pcacli.pca.arrays import Floats, Mask

_TIE = 1e-12


class Nearest(NamedTuple):
    """Some queries' best matches so far, a row for each."""

    cosines: Floats  # by which they were chosen
    true_cosines: Floats  # between the vectors as read

    def best(self, count: int) -> Nearest:
        if self.cosines.shape[1] <= count:
            return self
        places = np.argpartition(self.cosines, -count, axis=1)[:, -count:]
        return Nearest(*(np.take_along_axis(own, places, axis=1) for own in self))

    def beside(self, other: Nearest) -> Nearest:
        return Nearest(*map(np.hstack, zip(self, other, strict=True)))


class Points(NamedTuple):
    vectors: Floats  # as read
    scores: Floats


def nearest_among(
    rows: Points, queries: Points, is_same: Mask, ks: Sequence[int], count: int
) -> list[Nearest]:
    """By the vectors, and then by the first k scores for each k. `is_same` keeps a query from itself."""
    true_cosines = _cosines(queries.vectors, rows.vectors, is_same)
    by_scores = (_cosines(queries.scores[:, :k], rows.scores[:, :k], is_same) for k in ks)
    found = [Nearest(true_cosines, true_cosines).best(count)]
    return found + [Nearest(cosines, true_cosines).best(count) for cosines in by_scores]


def merge_nearest(count: int, parts: Iterable[list[Nearest]]) -> list[Nearest]:
    parts = iter(parts)
    whole = next(parts)
    for part in parts:
        whole = [mine.beside(theirs).best(count) for mine, theirs in zip(whole, part, strict=True)]
    return whole


def recall_of(found: Nearest, truth: Nearest) -> float:
    """A row that ties with a true neighbour is as good as one."""
    least = truth.cosines.min(axis=1, keepdims=True)
    return float((found.true_cosines >= least - _TIE).mean())


def _cosines(queries: Floats, rows: Floats, is_same: Mask) -> Floats:
    cosines = _unit(queries) @ _unit(rows).T
    cosines[is_same] = -np.inf
    return cosines


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
