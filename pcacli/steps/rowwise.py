"""What the steps that measure each row share."""

import numpy as np

from pcacli.pca.arrays import Floats


def row_means(values: Floats) -> Floats:
    """As a column, of the values that each row has; 0 where it has none."""
    counts = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
    return np.nansum(values, axis=1, keepdims=True) / np.maximum(counts, 1)
