"""--transform unit"""

import numpy as np

from pcacli.data.block import Block
from pcacli.steps.step import Step


class Unit(Step):
    """Scale each row to length 1, by the values that it has. A row of zeros stays as it is."""

    name = "unit"
    evens_totals = True
    cannot_undo = "the rows are scaled to length 1: scores do not hold each row's own length"

    def apply(self, block: Block) -> Block:
        # By way of the row's largest value, so that no square overflows or vanishes.
        largest = np.fmax.reduce(np.abs(block.values), axis=1, keepdims=True)
        scaled = block.values / np.where(largest > 0, largest, 1)
        lengths = np.sqrt(np.nansum(scaled**2, axis=1, keepdims=True))
        scaled /= np.where(lengths > 0, lengths, 1)
        return block.with_values(scaled)
