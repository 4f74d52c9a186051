"""--transform unit"""

import numpy as np

from pcacli.data.block import Block
from pcacli.pca.arrays import is_sparse
from pcacli.pca.sparse import rows_times, with_numbers
from pcacli.steps.amounts import numbers_of
from pcacli.steps.step import Step


class Unit(Step):
    """Scale each row to length 1, by the values that it has. A row of zeros stays as it is."""

    name = "unit"
    evens_totals = True
    keeps_zeros = True
    cannot_undo = "the rows are scaled to length 1: scores do not hold each row's own length"

    def apply(self, block: Block) -> Block:
        # By way of the row's largest value, so that no square overflows or vanishes.
        sizes = with_numbers(block.stored, np.nan_to_num(np.abs(numbers_of(block))))
        largest = sizes.max(axis=1).toarray() if is_sparse(sizes) else sizes.max(axis=1, initial=0)
        unit = np.where(largest > 1e-300, largest, 1)
        lengths = unit * np.sqrt((rows_times(sizes, 1 / unit) ** 2).sum(axis=1))
        return block.with_values(rows_times(block.stored, 1 / np.where(lengths > 0, lengths, 1)))
