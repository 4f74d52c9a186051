"""Planes to lapped tiles in the cosine basis, and back.

A filter over the tiles' edges comes first (Tran, Liang and Tu, 2003). Its inverse spreads each tile into its
neighbours, so coarse quantising leaves no blocks.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.float32]
Coefficients = NDArray[np.float32]  # (SIZE, SIZE, tiles down, tiles across)

SIZE = 16
_HALF = SIZE // 2
_STRETCH = (1.28, 1.1, 1.05, 1.06, 1.06, 1.0, 1.0, 1.0)


def count(pixels: int) -> int:
    """How many tiles it takes to cover so many pixels."""
    return math.ceil(pixels / SIZE)


def to_coefficients(plane: Plane) -> Coefficients:
    height, width = plane.shape
    plane = np.pad(plane, ((0, -height % SIZE), (0, -width % SIZE)), "symmetric")
    lap, cosines = _forward()
    for _ in range(2):  # down the columns, then down those of the transpose
        _filter_edges(plane, lap)
        plane = (cosines @ plane.reshape(-1, SIZE, plane.shape[1])).reshape(plane.shape).T.copy()
    return plane.reshape(count(height), SIZE, count(width), SIZE).transpose(1, 3, 0, 2).copy()


def to_plane(coefficients: Coefficients, height: int, width: int) -> Plane:
    unlap, cosines = (np.linalg.inv(matrix.astype(float)).astype(np.float32) for matrix in _forward())
    _, _, down, across = coefficients.shape
    plane = coefficients.transpose(3, 1, 2, 0).reshape(across * SIZE, down * SIZE)
    for is_last in (False, True):
        plane = (cosines @ plane.reshape(-1, SIZE, plane.shape[1])).reshape(plane.shape)
        _filter_edges(plane, unlap)
        if not is_last:
            plane = plane.T.copy()
    return plane[:height, :width]


def _filter_edges(plane: Plane, matrix: Plane) -> None:
    inner = plane[_HALF:-_HALF].reshape(-1, SIZE, plane.shape[1])
    inner[...] = matrix @ inner


@cache
def _forward() -> tuple[Plane, Plane]:
    """The edge filter, and the cosines weighted so that an error costs the same in every coefficient."""
    same = np.eye(_HALF)
    flip = same[::-1]
    butterfly = np.block([[same, flip], [flip, -same]]) / np.sqrt(2)
    middle = np.eye(SIZE)
    middle[_HALF:, _HALF:] = flip @ _cosines(_HALF, 0).T @ np.diag(_STRETCH) @ _cosines(_HALF, 0.5) @ flip
    lap = butterfly @ middle @ butterfly
    cosines = _cosines(SIZE, 0)
    unlap = np.linalg.inv(lap)
    spread = np.vstack([unlap[:, _HALF:] @ cosines.T[:_HALF], unlap[:, :_HALF] @ cosines.T[_HALF:]])
    return lap.astype(np.float32), (cosines * np.linalg.norm(spread, axis=0)[:, None]).astype(np.float32)


def _cosines(size: int, shift: float) -> NDArray[np.float64]:
    """The orthonormal DCT-II (shift 0) or DCT-IV (shift 0.5)."""
    rows = np.cos(np.pi / size * np.outer(np.arange(size) + shift, np.arange(size) + 0.5))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
