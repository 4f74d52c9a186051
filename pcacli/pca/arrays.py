"""The types of array, and how large ones are cut into blocks and put together again."""

from collections.abc import Iterable
from itertools import chain
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Element = TypeVar("Element")

BLOCK_CELLS = 1 << 18  # with its temporaries, a block stays in the cache


def spans(count: int, width: int, height: int = 0) -> list[slice]:
    """Cut `count` rows of `width` cells into blocks, of at least `height` rows."""
    return cut(count, max(BLOCK_CELLS // max(width, 1), height, 16))


def cut(count: int, step: int) -> list[slice]:
    """Cut `count` rows into runs of `step`. The last may be shorter."""
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def summed(arrays: Iterable[Floats]) -> Floats:
    """Add the arrays up in the first of them."""
    arrays = iter(arrays)
    total = next(arrays)
    for array in arrays:
        total += array
    return total


def joined(lists: Iterable[list[Element]]) -> list[Element]:
    return list(chain.from_iterable(lists))
