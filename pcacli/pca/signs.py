"""The sign rule."""

import numpy as np

from pcacli.pca.arrays import Floats

_TIE = 1e-9


def signs_of(components: Floats) -> Floats:
    """Of each unit row's entry of largest magnitude; among near ties, the first."""
    sizes = np.abs(components)
    largest = (sizes >= sizes.max(axis=1, keepdims=True) - _TIE).argmax(axis=1)
    return np.sign(components[np.arange(len(components)), largest])
