"""--transform log1p"""

import numpy as np

from pcacli.data.block import Block
from pcacli.steps.amounts import bad_value
from pcacli.steps.step import Step


class Log1p(Step):
    """Take log(1+x), which evens out the spread of counts."""

    name = "log1p"
    mixes_columns = False

    def apply(self, block: Block) -> Block:
        is_too_low = block.values <= -1
        if is_too_low.any():
            error = bad_value(block, is_too_low, "is not above -1, so it has no log(1+x)", "correct the cell")
            raise error.or_in_a_fit("leave out --transform log1p, or the column with --exclude")
        return block.with_values(np.log1p(block.values))

    def undo(self, block: Block) -> Block:
        return block.with_values(np.expm1(block.values))
