"""The sign rule."""

import numpy as np

from pcacli.pca.arrays import Floats

_TIE = 1e-9


def signs_of(components: Floats) -> Floats:
    """Of each unit row's entry of largest magnitude; among near ties, the first."""
    least = np.maximum(components.max(axis=1), -components.min(axis=1))[:, None] - _TIE
    largest = ((components >= least) | (components <= -least)).argmax(axis=1)
    return np.sign(components[np.arange(len(components)), largest])
