"""--transform log1p"""

import numpy as np

from pcacli.data.block import Block
from pcacli.steps.step import Step


class Log1p(Step):
    """Take log(1+x), which evens out the spread of counts."""

    name = "log1p"
    mixes_columns = False

    def apply(self, block: Block) -> Block:
        is_too_low = block.values <= -1
        if is_too_low.any():
            row, column = np.argwhere(is_too_low)[0].tolist()
            message = f"{block.values[row, column]:g} is not above -1, so it has no log(1+x)"
            error = block.error(message, "correct the cell", row, column)
            raise error.or_in_a_fit("leave out --transform log1p, or the column with --exclude")
        return block.with_values(np.log1p(block.values))

    def undo(self, block: Block) -> Block:
        return block.with_values(np.expm1(block.values))
