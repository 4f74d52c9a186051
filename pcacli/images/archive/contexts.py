"""How large a coefficient is likely to be, from those coded before it. Integers only, so all machines agree.

Coefficients are coded by diagonals of rising frequency, for all tiles at once. Each diagonal goes in two
halves, like the squares of a chessboard, so that the second half knows its neighbours in the first.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pcacli.images.archive.tiles import SIZE

Sizes = NDArray[np.int32]

LARGEST = 4095  # a larger neighbour says no more than this
DIAGONALS = 2 * SIZE - 1
_MARGIN = 3
_UNIT = 1024
_STEPS = np.array(
    [
        1,
        8,
        18,
        32,
        50,
        75,
        110,
        155,
        215,
        290,
        390,
        520,
        690,
        910,
        1200,
        1600,
        2100,
        2800,
        3700,
        5000,
        7000,
        10000,
        14500,
        22000,
        36000,
        65000,
        130000,
        260000,
        520000,
    ]
)
LEVELS = len(_STEPS) + 1
COUNT = 4 * LEVELS
EXPECTED = np.append(_STEPS, 2 * _STEPS[-1])
_LEVEL_OF = np.searchsorted(_STEPS, np.arange(_STEPS[-1] + 1), side="right").astype(np.uint8)
W = [10, 5, 3, 2, 10, 14, 8, 6, 2]


def passes(
    sizes: Sizes, earlier: Sizes | None, diagonals: int
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.uint8]]]:
    """For each half of each diagonal: its flat positions, and their contexts.

    The caller fills in `sizes` at those positions before asking for more. `earlier` is the plane before.
    """
    _, _, down, across = sizes.shape
    positions = np.arange(down * across).reshape(down, across)
    chessboard = np.indices((SIZE, down, across)).sum(axis=0) % 2
    recent = [np.zeros((SIZE + 2 * _MARGIN, down, across), np.int32)] * 3
    present = [np.zeros((SIZE + 2 * _MARGIN, 1, 1), np.int32)] * 3
    for diagonal in range(diagonals):
        rows = np.arange(max(diagonal - SIZE + 1, 0), min(diagonal, SIZE - 1) + 1)
        span = slice(rows[0] + _MARGIN, rows[-1] + 1 + _MARGIN)
        lower, weight = _lower(recent, span), _lower(present, span)
        evidence, weight = 8 * lower + _around(lower) * W[4] // 8, (8 + W[4]) * weight
        if earlier is not None:
            same = earlier[rows, diagonal - rows]
            evidence += 8 * W[7] * same + W[8] * _around(same)
            weight = weight + 8 * (W[7] + W[8]) // 4

        known, flat = (
            np.zeros_like(recent[0]),
            (rows * SIZE + diagonal - rows)[:, None, None] * positions.size + positions,
        )
        for half in (0, 1):
            if half:
                beside = _shifted(known, span, -1) + _shifted(known, span, 1)
                evidence = evidence + 8 * (W[5] * _adjacent(known[span]) + W[6] * beside)
                weight = weight + 8 * (
                    4 * W[5] + W[6] * ((rows > rows[0]) * 1 + (rows < rows[-1]))[:, None, None]
                )
            chosen = np.flatnonzero(chessboard[rows] == half)
            expected = (evidence * (_UNIT * 64 // np.maximum(weight, 1))).take(chosen) >> 6
            kind = 2 * (earlier is not None) + (diagonal > 2)
            yield (at := flat.take(chosen)), _LEVEL_OF.take(expected, mode="clip") + np.uint8(kind * LEVELS)
            known[span].reshape(-1)[chosen] = sizes.take(at)
        exists = np.zeros_like(present[0])
        exists[span] = 1
        recent, present = [known, *recent[:2]], [exists, *present[:2]]


def _shifted(values: Sizes, span: slice, by: int) -> Sizes:
    return values[span.start + by : span.stop + by]


def _lower(recent: list[Sizes], span: slice) -> Sizes:
    """A weighted sum of the same tile's nearest coefficients of lower frequency."""
    last, second, third = recent
    return (
        W[0] * (_shifted(last, span, -1) + last[span])
        + W[1] * (_shifted(second, span, -2) + _shifted(second, span, -1) + second[span])
        + W[2] * (_shifted(last, span, -2) + _shifted(last, span, 1))
        + W[3]
        * (_shifted(third, span, -3) + _shifted(third, span, -2) + _shifted(third, span, -1) + third[span])
    )


def _around(values: Sizes) -> Sizes:
    """Twice the sum over the four adjacent tiles."""
    return 2 * _adjacent(values)


def _adjacent(values: Sizes) -> Sizes:
    total = np.zeros_like(values)
    total[:, 1:] += values[:, :-1]
    total[:, :-1] += values[:, 1:]
    total[:, :, 1:] += values[:, :, :-1]
    total[:, :, :-1] += values[:, :, 1:]
    return total
