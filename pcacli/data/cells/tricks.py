"""The tokeniser's tricks with bits and bytes. Each has its name and its reason here, and is used by name."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pcacli.data import arrow
from pcacli.pca.arrays import Indices, Mask

Bytes = NDArray[np.uint8]
Bounds = NDArray[np.int32]  # (..., 2): where each cell starts and ends

QUOTE = ord('"')
SPACE = ord(" ")
_MARK_BIT = ord(".") ^ ord(",")
_USUAL_PADDING = 32  # past this many spaces, a search is quicker than stepping


def as_mask(answers: pa.Array) -> Mask:
    """Arrow packs its booleans into bits, so they come by way of bytes."""
    return arrow.to_numpy(answers, np.uint8).view(bool)


def is_digit(data: Bytes) -> Mask:
    """A byte below '0' wraps round to a large number, so one comparison tests both ends."""
    return data - np.uint8(ord("0")) < 10


def is_point_or_comma(data: Bytes) -> Mask:
    """The two differ in one bit, so one comparison finds both."""
    return (data | _MARK_BIT) == ord(".")


def swap_points_and_commas(data: Bytes) -> Bytes:
    """Flips that one bit, with no branch and in one new array."""
    flips = is_point_or_comma(data).view(np.uint8)
    flips *= _MARK_BIT
    flips ^= data
    return flips


def replace_where(data: Bytes, chosen: Mask, byte: int) -> Bytes:
    """By arithmetic, which unlike `np.where` has no branch to mispredict."""
    return data + (np.uint8(byte) - data) * chosen


def find_rare(data: Bytes, byte: int) -> Indices:
    """Where a byte occurs. If it is rare, looking eight places at a time is four times as quick."""
    found = np.zeros((len(data) // 8 + 1, 8), bool)
    np.equal(data, byte, out=found.ravel()[: len(data)])
    words = np.flatnonzero(found.view(np.uint64).ravel() != 0)
    within_words = np.flatnonzero(found.take(words, axis=0))
    return words.take(within_words >> 3) << 3 | within_words & 7


def past_spaces(data: Bytes, positions: NDArray[Any], step: int) -> NDArray[Any]:
    """From each position, the first that holds no space, going forward (1) or back (-1, as far as -1)."""
    positions = positions.copy()
    padded = np.flatnonzero(data.take(positions, mode="clip") == SPACE)
    for _ in range(_USUAL_PADDING):
        padded = padded[positions[padded] >= 0]
        if not len(padded):
            return positions
        positions[padded] += step
        padded = padded[data.take(positions[padded], mode="clip") == SPACE]
    others = np.concatenate([[-1], np.flatnonzero(data != SPACE), [len(data)]])
    nearest = others.searchsorted(positions[padded], side="right")
    if step < 0:
        nearest -= 1
    positions[padded] = others[np.minimum(nearest, len(others) - 1)]
    return positions


def bounds_from_ends(ends: Indices) -> Bounds:
    """A cell starts after the last one's end: 0, a, a+1, b, b+1, ... Each (a, a+1) is one 64-bit write."""
    pairs = np.empty(len(ends) + 1, "<i8")
    pairs[0] = 0
    np.multiply(ends, (1 << 32) + 1, out=pairs[1:])
    pairs[1:] += 1 << 32
    return pairs.view("<i4")[1:-1].reshape(-1, 2)


def strings_in_place(data: Bytes, bounds: Bounds, wanted: Mask | None) -> pa.Array:
    """Arrow strings over these very bytes: cell i is string 2i.

    Arrow's strings must follow each other, so what lies between two cells is a string too. Those, and the
    cells that are not wanted, are null.
    """
    if not bounds.size:
        return arrow.strings([])
    # As 16 bits, each cell's flag brings the 0 of the null after it along.
    valid = np.ones(bounds.shape[:-1], "<u2") if wanted is None else wanted.astype("<u2", order="C")
    offsets = pa.py_buffer(np.ascontiguousarray(bounds))
    validity = arrow.bits(valid.view(np.uint8))
    return pa.StringArray.from_buffers(2 * valid.size - 1, offsets, pa.py_buffer(data), validity)
