"""--transform log1p"""

import numpy as np

from pcacli.data.block import Block
from pcacli.pca.arrays import is_sparse
from pcacli.pca.sparse import with_numbers
from pcacli.steps.amounts import bad_value, numbers_of
from pcacli.steps.step import Step


class Log1p(Step):
    """Take log(1+x), which evens out the spread of counts."""

    name = "log1p"
    mixes_columns = False
    keeps_zeros = True

    def apply(self, block: Block) -> Block:
        numbers = numbers_of(block)
        is_too_low = numbers <= -1
        if is_too_low.any():
            error = bad_value(block, is_too_low, "is not above -1, so it has no log(1+x)", "correct the cell")
            raise error.or_in_a_fit("leave out --transform log1p, or the column with --exclude")
        # Away from 0, as sparse counts are, adding 1 loses nothing, and log takes half the time.
        is_far_from_0 = is_sparse(block.stored) and numbers.min(initial=1) > 0.1
        logs = np.log(numbers + 1) if is_far_from_0 else np.log1p(numbers)
        return block.with_values(with_numbers(block.stored, logs))

    def undo(self, block: Block) -> Block:
        return block.with_values(np.expm1(block.values))
