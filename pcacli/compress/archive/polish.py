"""A small filter after decoding, fitted by least squares. It smooths ripples and leaves edges alone."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pcacli.compress.archive.tiles import Plane
from pcacli.pca.arrays import cut

Taps = NDArray[np.int8]

_OFFSETS = ((0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0))
_REACH = 2
_RIPPLE = 0.3  # of a step; a larger difference is an edge
_UNIT = 256
_BAND_PIXELS = 1 << 15
_MOST_BANDS = 12
COUNT = 2 * len(_OFFSETS)
NONE = np.zeros(COUNT, np.int8)


def fit_taps(decoded: Plane, original: Plane, step: float) -> Taps:
    """The filter that brings the decoded plane nearest to the original."""
    padded = np.pad(decoded, _REACH, "edge")
    bands = _bands(decoded)
    products = np.zeros((COUNT, COUNT + 1))
    for rows in bands[:: math.ceil(len(bands) / _MOST_BANDS)]:
        terms = np.array([*_terms(padded, rows, step), original[rows] - decoded[rows]]).reshape(COUNT + 1, -1)
        products += (terms @ terms.T)[:COUNT]
    exact = np.linalg.lstsq(products[:, :COUNT], products[:, COUNT], rcond=1e-6)[0]
    taps = np.rint(exact * _UNIT).clip(-127, 127) / _UNIT
    helps = taps @ products[:, :COUNT] @ taps < 2 * taps @ products[:, COUNT]  # even after that rounding
    return (taps * _UNIT).astype(np.int8) if helps else NONE


def apply(plane: Plane, taps: Taps, step: float) -> None:
    """In place."""
    if taps.any():
        padded = np.pad(plane, _REACH, "edge")
        for rows in _bands(plane):
            for tap, term in zip(taps, _terms(padded, rows, step), strict=True):
                plane[rows] += term * np.float32(tap / _UNIT)


def _terms(padded: Plane, rows: slice, step: float) -> Iterator[Plane]:
    """For each pair of opposite neighbours, their differences from the pixel: whole, then cut to a ripple."""
    width = padded.shape[1] - 2 * _REACH
    limit = np.float32(_RIPPLE * step)

    def shifted(down: int, right: int) -> Plane:
        return padded[rows.start + _REACH + down : rows.stop + _REACH + down, _REACH + right :][:, :width]

    for down, right in _OFFSETS:
        ahead = shifted(down, right) - shifted(0, 0)
        behind = shifted(-down, -right) - shifted(0, 0)
        yield ahead + behind
        yield ahead.clip(-limit, limit) + behind.clip(-limit, limit)


def _bands(plane: Plane) -> list[slice]:
    return cut(len(plane), max(_BAND_PIXELS // plane.shape[1], 1))
