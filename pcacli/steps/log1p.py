"""--transform log1p"""

import numpy as np

from pcacli.data.block import Block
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
        return block.with_values(with_numbers(block.stored, np.log1p(numbers)))

    def undo(self, block: Block) -> Block:
        return block.with_values(np.expm1(block.values))
