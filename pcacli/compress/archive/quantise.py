"""Coefficients to whole numbers, rounding down where the bits would buy too little."""

import numpy as np
from numpy.typing import NDArray

from pcacli.compress.archive.tiles import Coefficients

Levels = NDArray[np.int32]  # shaped like the coefficients

_RELUCTANCE = 0.38  # how much further than half a step a value must reach, where all around it is quiet
_QUIET = 0.3  # in steps


def surroundings(coefficients: Coefficients) -> Coefficients:
    """The mean square of each coefficient's neighbours, in its own tile and in those around."""
    own = np.square(coefficients)
    own[0, 0] = 0
    within = _spread(_spread(own, 0), 1)
    around = _spread(_spread(within, 2), 3)
    around /= 2 * 81
    within -= own
    within /= 2 * 8
    within += around
    return within


def quantise(coefficients: Coefficients, energy: Coefficients, step: float) -> Levels:
    """Among zeros, a lone 1 costs many bits, and makes its neighbours dearer too: it must be earned."""
    levels = np.empty(coefficients.shape, np.int32)
    quiet = np.float32(_QUIET * step) ** 2
    for row in range(len(levels)):  # a slice at a time stays in the cache
        reluctance = np.float32(_RELUCTANCE * quiet) / (energy[row] + quiet)
        sizes = np.abs(coefficients[row]) / np.float32(step) + np.float32(0.5) - reluctance
        levels[row] = np.copysign(sizes, coefficients[row])
    levels[0, 0] = np.rint(coefficients[0, 0] / step)
    return levels


def _spread(values: Coefficients, axis: int) -> Coefficients:
    """Each value plus those on either side."""
    total = values.copy()
    source = np.moveaxis(values, axis, 0)
    target = np.moveaxis(total, axis, 0)
    target[1:] += source[:-1]
    target[:-1] += source[1:]
    return total
