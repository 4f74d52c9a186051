"""Turn the kept components so that each column loads on few of them. It follows R's varimax and promax."""

from typing import NamedTuple

import numpy as np

from pcacli.pca.arrays import Floats
from pcacli.pca.method import Rotate
from pcacli.pca.signs import signs_of

_STILL = 1e-12
_MOST_ROUNDS = 10_000
_PROMAX_POWER = 4


class Rotation(NamedTuple):
    method: Rotate
    matrix: Floats  # times the loadings, one row for each component, it gives the rotated ones

    @property
    def correlations(self) -> Floats:
        """Of the rotated components with each other."""
        return np.linalg.inv(self.matrix @ self.matrix.T)


def rotation_of(loadings: Floats, method: Rotate) -> Rotation:
    """The components come out ordered by their sums of squares, and signed like any others."""
    matrix = _varimax(loadings)
    if method == "promax":
        matrix = _promax(matrix @ loadings) @ matrix
    rotated = matrix @ loadings
    lengths = np.linalg.norm(rotated, axis=1, keepdims=True)
    matrix *= signs_of(rotated / lengths)[:, None]
    order = np.argsort(-(lengths[:, 0] / lengths.max()).round(10), kind="stable")
    return Rotation(method, matrix[order])


def _varimax(loadings: Floats) -> Floats:
    """With Kaiser's normalisation: each column that loads at all has the same say."""
    lengths = np.linalg.norm(loadings, axis=0)
    loads = lengths > _STILL * lengths.max()
    directions = loadings[:, loads] / lengths[loads]
    matrix = np.eye(len(loadings))
    best = 0.0
    last_move = np.inf
    for _ in range(_MOST_ROUNDS):
        rotated = matrix @ directions
        squares = rotated * rotated
        gradient = (rotated * (squares - squares.mean(axis=1, keepdims=True))) @ directions.T
        left, singular, right = np.linalg.svd(gradient)
        if singular.sum() < _STILL:  # no turn is better than another
            break
        turned = left @ right
        move = np.abs(turned - matrix).max()
        matrix = turned
        has_stalled = singular.sum() <= best * (1 + _STILL / 100) and move >= last_move
        if move < _STILL or has_stalled:
            break
        best = singular.sum()
        last_move = move
    return matrix


def _promax(loadings: Floats) -> Floats:
    """The nearest to a target in which small loadings are smaller still, scaled to unit variances."""
    loadings = loadings / np.abs(loadings).max()
    target = loadings * np.abs(loadings) ** (_PROMAX_POWER - 1)
    matrix = np.linalg.lstsq(loadings.T, target.T)[0].T
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix * np.sqrt(np.linalg.inv(matrix @ matrix.T).diagonal())[:, None]
