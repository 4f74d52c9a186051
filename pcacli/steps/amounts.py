"""What the steps for counts and amounts share."""

import numpy as np

from pcacli.data.block import Block
from pcacli.errors import PcaError
from pcacli.pca.arrays import Mask


def require_no_negatives(block: Block, step: str) -> None:
    is_negative = block.values < 0
    if is_negative.any():
        error = bad_value(
            block, is_negative, f"is negative, and {step} is for counts and amounts", "correct the cell"
        )
        raise error.or_in_a_fit(f"put {step} before any step that gives negative values")


def bad_value(block: Block, is_bad: Mask, complaint: str, hint: str) -> PcaError:
    row, column = np.argwhere(is_bad)[0].tolist()
    return block.error(f"{block.values[row, column]:g} {complaint}", hint, row, column)
