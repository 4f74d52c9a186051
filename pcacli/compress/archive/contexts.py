"""How large a coefficient is likely to be, from those coded before it. Integers only, so all machines agree.

Coefficients are coded by diagonals of rising frequency, for all tiles at once. Each diagonal goes in two
halves, like the squares of a chessboard, so that the second half knows its neighbours in the first.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pcacli.compress.archive.tiles import SIZE

Sizes = NDArray[np.int32]

LARGEST = 4095  # a larger neighbour says no more than this, and 32 bits hold all the sums
DIAGONALS = 2 * SIZE - 1
_MARGIN = 3

# fmt: off
_STEPS = np.array([  # between the levels of expected size, in 1024ths
    1, 8, 18, 32, 50, 75, 110, 155, 215, 290, 390, 520, 690, 910, 1200, 1600, 2100, 2800, 3700, 5000,
    7000, 10000, 14500, 22000, 36000, 65000, 130000, 260000, 520000,
])
# fmt: on
_LEVELS = len(_STEPS) + 1
_LEVEL_OF = np.repeat(np.arange(_LEVELS, dtype=np.uint8), np.diff(_STEPS, prepend=0, append=_STEPS[-1] + 1))
# By context: (first or later plane, low or high frequency, level).
EXPECTED = np.tile(np.append(_STEPS, 2 * _STEPS[-1]), 4)


def passes(
    sizes: Sizes, earlier: Sizes | None, diagonals: int
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.uint8]]]:
    """For each half of each diagonal: its flat positions, and their contexts.

    The caller fills in `sizes` at those positions before asking for more. `earlier` is the plane before.
    The factors were tuned on photographs, and are part of the format.
    """
    _, _, down, across = sizes.shape
    tiles = np.arange(down * across).reshape(down, across)
    chessboard = np.indices((2, down, across)).sum(axis=0) % 2 == 1
    recent = [np.zeros((SIZE + 2 * _MARGIN, down, across), np.int32)] * 3
    present = [np.zeros((SIZE + 2 * _MARGIN, 1, 1), np.int32)] * 3
    for diagonal in range(diagonals):
        rows = np.arange(max(diagonal - SIZE + 1, 0), min(diagonal, SIZE - 1) + 1)
        span = slice(rows[0] + _MARGIN, rows[-1] + 1 + _MARGIN)
        positions = (rows * SIZE + diagonal - rows)[:, None, None] * tiles.size + tiles
        first_context = _first_context(earlier is not None, diagonal)
        known = np.zeros_like(recent[0])
        exists = np.zeros_like(present[0])
        exists[span] = 1

        lower = _lower(recent, span)
        evidence = 8 * lower + (7 * _adjacent(lower) >> 2)
        support = 15 * _lower(present, span)
        if earlier is not None:
            same = earlier[rows, diagonal - rows]
            evidence += 48 * same + 4 * _adjacent(same)
            support += 16
        for is_second in (False, True):
            if is_second:
                evidence += 80 * _adjacent(known[span]) + 64 * _beside(known, span)
                support += 4 * 80 + 64 * _beside(exists, span)
            chosen = np.flatnonzero(chessboard[rows % 2] == is_second)
            per_support = (1 << 16) // np.maximum(support, 1)
            expected = (evidence * per_support).take(chosen) >> 6  # in 1024ths
            at = positions.take(chosen)
            yield at, _LEVEL_OF.take(expected, mode="clip") + first_context
            known[span].reshape(-1)[chosen] = sizes.take(at)
        recent = [known, *recent[:2]]
        present = [exists, *present[:2]]


def _first_context(is_later_plane: bool, diagonal: int) -> np.uint8:
    group = 2 if is_later_plane else 0
    if diagonal > 2:
        group += 1
    return np.uint8(group * _LEVELS)


def _lower(recent: list[Sizes], span: slice) -> Sizes:
    """A weighted sum of the same tile's nearest coefficients on the last three diagonals."""
    last, second, third = recent
    return (
        22 * _along(last, span, -1, 0)
        + 4 * _along(last, span, -2, 1)
        + 5 * _along(second, span, -2, -1, 0)
        + 2 * _along(third, span, -3, -2, -1, 0)
    )


def _beside(diagonal: Sizes, span: slice) -> Sizes:
    return _along(diagonal, span, -1, 1)


def _along(diagonal: Sizes, span: slice, first: int, *shifts: int) -> Sizes:
    total = diagonal[span.start + first : span.stop + first]
    for shift in shifts:
        total = total + diagonal[span.start + shift : span.stop + shift]
    return total


def _adjacent(values: Sizes) -> Sizes:
    """The sum over the four tiles around each."""
    total = np.zeros_like(values)
    total[:, 1:] += values[:, :-1]
    total[:, :-1] += values[:, 1:]
    total[:, :, 1:] += values[:, :, :-1]
    total[:, :, :-1] += values[:, :, 1:]
    return total
