"""--transform snv"""

import numpy as np

from pcacli.data.block import Block
from pcacli.pca.scaling import ROUNDING
from pcacli.steps.rowwise import row_means
from pcacli.steps.step import Step


class Snv(Step):
    """The standard normal variate: give each row mean 0 and spread 1. A flat row becomes zeros."""

    name = "snv"
    evens_totals = True
    cannot_undo = "the values are in snv units: scores do not hold each row's own mean and spread"

    def apply(self, block: Block) -> Block:
        gaps = np.isnan(block.values)
        counts = gaps.shape[1] - gaps.sum(axis=1, keepdims=True)
        means = row_means(block.values)
        centred = block.values - means
        spreads = np.linalg.norm(np.where(gaps, 0, centred), axis=1, keepdims=True)
        spreads /= np.sqrt(np.maximum(counts - 1, 1))
        varies = spreads > ROUNDING * np.abs(means)
        return block.with_values(centred / np.where(varies, spreads, np.inf))
