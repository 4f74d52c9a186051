"""PCA on the tiles, stored as the few Jacobi rotations from the cosine basis that pay for their bytes."""

import math

import numpy as np
from numpy.typing import NDArray

from pcacli.compress.archive.tiles import SIZE, Coefficients
from pcacli.pca.arrays import Floats
from pcacli.pca.moments import moments_of

Rotations = NDArray[np.uint8]  # rows of two coefficients' numbers and an angle

MOST_ROTATIONS = 1024
_ANGLE = np.pi / 512  # a byte spans -45° to 45°
_MOST_TILES = 4096
_BITS = 40  # a rotation's three bytes, and a margin for how rough the estimate of its gain is
_PATIENCE = 40


def learn(coefficients: Coefficients, step: float) -> Rotations:
    """Turn the most correlated pairs towards their principal axes, while that saves bits at this step."""
    all_tiles = coefficients.reshape(SIZE * SIZE, -1)
    rows = all_tiles[:, :: math.ceil(all_tiles.shape[1] / _MOST_TILES)] / np.float32(step)
    rows[0] = 0  # a tile's mean is predicted from its neighbours instead
    cost = _BITS * rows.shape[1] / all_tiles.shape[1]
    # Bits grow with the logarithm of a value, so a few sharp edges must not have all the say.
    evened = rows / (1 + np.abs(rows).mean(axis=0))
    pairs = _Pairs(moments_of(evened.T.astype(float)).scatter, floor=0.05 * rows.shape[1])

    rotations: list[tuple[int, int, int]] = []
    misses = 0
    while misses < _PATIENCE and len(rotations) < MOST_ROTATIONS:
        first, second, angle_code = pairs.take_best()
        pair = [first, second]
        turn = _matrix(angle_code)
        turned = turn @ rows[pair]
        if _bits(rows[pair]) - _bits(turned) <= cost:
            misses += 1
            continue
        misses = max(misses - 4, 0)
        rows[pair] = turned
        pairs.turn(pair, turn)
        rotations.append((first, second, angle_code))
    return np.array(rotations, np.uint8).reshape(-1, 3)


def rotate(coefficients: Coefficients, rotations: Rotations) -> None:
    """In place."""
    rows = coefficients.reshape(SIZE * SIZE, -1)
    for first, second, angle_code in rotations.tolist():
        rows[[first, second]] = _matrix(angle_code) @ rows[[first, second]]


def rotate_back(coefficients: Coefficients, rotations: Rotations) -> None:
    """In place."""
    rows = coefficients.reshape(SIZE * SIZE, -1)
    for first, second, angle_code in reversed(rotations.tolist()):
        rows[[first, second]] = _matrix(angle_code).T @ rows[[first, second]]


class _Pairs:
    """How much each pair of coefficients promises, by their squared correlation."""

    def __init__(self, scatter: Floats, floor: float) -> None:
        self._scatter = scatter
        self._floor = floor  # under which a coefficient is quantised away anyhow
        spreads = scatter.diagonal() + floor
        self._promise = np.triu(scatter**2 / np.outer(spreads, spreads), 1)

    def take_best(self) -> tuple[int, int, int]:
        """The pair, and the code of the angle that makes it uncorrelated."""
        scatter = self._scatter
        first, second = divmod(int(self._promise.argmax()), len(self._promise))
        self._promise[first, second] = 0
        difference = scatter[first, first] - scatter[second, second]
        angle = np.arctan(2 * scatter[first, second] / difference) / 2 if difference else np.pi / 4
        return first, second, int(np.clip(round(angle / _ANGLE) + 128, 0, 255))

    def turn(self, pair: list[int], turn: NDArray[np.float32]) -> None:
        scatter = self._scatter
        scatter[pair] = turn @ scatter[pair]
        scatter[:, pair] = scatter[:, pair] @ turn.T
        spreads = scatter.diagonal() + self._floor
        for changed in pair:
            promise = scatter[changed] ** 2 / (spreads[changed] * spreads)
            self._promise[changed, changed + 1 :] = promise[changed + 1 :]
            self._promise[:changed, changed] = promise[:changed]


def _matrix(angle_code: int) -> NDArray[np.float32]:
    angle = (angle_code - 128) * _ANGLE
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]], np.float32)


def _bits(values: NDArray[np.float32]) -> float:
    return float(np.log2(1 + 3 * np.square(values)).sum()) / 2
