"""Rows as 64-bit numbers that look random, and are the same on any machine."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pcacli.pca.arrays import Floats

Hashes = NDArray[np.uint64]


def row_hashes(values: Floats) -> Hashes:
    """Equal rows have equal ones."""
    bits = values.view(np.uint64)
    folded = bits >> 32  # a round number's bits are all at the top, where multiplying would push them out
    folded ^= bits
    return scrambled(np.einsum("ij,j->i", folded, _multipliers(values.shape[1])))


def scrambled(numbers: Hashes) -> Hashes:
    """In place, with the multipliers of SplitMix64."""
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        numbers ^= numbers >> np.uint64(29)
        numbers *= np.uint64(multiplier)
    return numbers


@lru_cache(4)
def _multipliers(count: int) -> Hashes:
    return scrambled(np.arange(1, count + 1, dtype=np.uint64)) | np.uint64(1)
