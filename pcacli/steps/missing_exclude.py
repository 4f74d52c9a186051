"""--missing exclude"""

from dataclasses import replace

import numpy as np

from pcacli.data.block import Block
from pcacli.pca.arrays import Mask
from pcacli.steps.gaps import GapStep


class ExcludeIncomplete(GapStep):
    """Give a row with gaps the weight 0. It is left out of a fit, and keeps its line in the output."""

    name = "missing-exclude"
    missing = "exclude"

    def handle(self, block: Block, incomplete: Mask) -> Block:
        weights = 1.0 if block.weights is None else block.weights
        return replace(block, weights=np.where(incomplete, 0.0, weights))
