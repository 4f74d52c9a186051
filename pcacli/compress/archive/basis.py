"""PCA on the tiles, stored as the few Jacobi rotations from the cosine basis that pay for their bytes."""

import numpy as np
from numpy.typing import NDArray

from pcacli.compress.archive.tiles import SIZE, Coefficients
from pcacli.pca.moments import moments_of

Rotations = NDArray[np.uint8]  # rows of two coefficients' numbers and an angle

MOST_ROTATIONS = 1024
_ANGLE = np.pi / 512  # a byte spans -45° to 45°
_MOST_TILES = 4096
_BITS = 40  # a rotation's three bytes, and a margin for how rough the estimate of its gain is
_PATIENCE = 40


def learned(coefficients: Coefficients, step: float) -> Rotations:
    """Turn the most correlated pairs towards their principal axes, while that saves bits at this step."""
    everything = coefficients.reshape(SIZE * SIZE, -1)
    rows = everything[:, :: -(-everything.shape[1] // _MOST_TILES)] / np.float32(step)
    rows[0] = 0  # a tile's mean is predicted from its neighbours instead
    # Bits grow with the logarithm of a value, so a few sharp edges must not have all the say.
    scatter = moments_of((rows / (1 + np.abs(rows).mean(axis=0))).T.astype(float)).scatter
    floor, worth = 0.05 * rows.shape[1], _BITS * rows.shape[1] / everything.shape[1]
    spreads = scatter.diagonal() + floor
    promise = np.triu(scatter**2 / np.outer(spreads, spreads), 1)
    rotations, misses = list[tuple[int, int, int]](), 0
    while misses < _PATIENCE and len(rotations) < MOST_ROTATIONS:
        first, second = divmod(int(promise.argmax()), len(promise))
        pair, gap = [first, second], scatter[first, first] - scatter[second, second]
        angle = np.arctan(2 * scatter[first, second] / gap) / 2 if gap else np.pi / 4
        code = int(np.clip(round(angle / _ANGLE) + 128, 0, 255))
        turn, promise[first, second] = _matrix(code), 0
        if _bits(rows[pair]) - _bits(turned := turn @ rows[pair]) <= worth:
            misses += 1
            continue
        rows[pair], scatter[pair], misses = turned, turn @ scatter[pair], max(misses - 4, 0)
        scatter[:, pair] = scatter[:, pair] @ turn.T
        spreads = scatter.diagonal() + floor
        for changed in pair:
            fresh = scatter[changed] ** 2 / (spreads[changed] * spreads)
            promise[changed, changed + 1 :], promise[:changed, changed] = (
                fresh[changed + 1 :],
                fresh[:changed],
            )
        rotations.append((first, second, code))
    return np.array(rotations, np.uint8).reshape(-1, 3)


def rotate(coefficients: Coefficients, rotations: Rotations, back: bool = False) -> None:
    """In place."""
    rows = coefficients.reshape(SIZE * SIZE, -1)
    for first, second, code in rotations.tolist()[:: -1 if back else 1]:
        rows[[first, second]] = (_matrix(code).T if back else _matrix(code)) @ rows[[first, second]]


def _matrix(code: int) -> NDArray[np.float32]:
    cos, sin = np.cos((code - 128) * _ANGLE), np.sin((code - 128) * _ANGLE)
    return np.array([[cos, sin], [-sin, cos]], np.float32)


def _bits(values: NDArray[np.float32]) -> float:
    return float(np.log2(1 + 3 * np.square(values)).sum()) / 2
