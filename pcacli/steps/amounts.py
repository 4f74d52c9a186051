"""What the steps for counts and amounts share."""

from pcacli.data.block import Block
from pcacli.errors import PcaError
from pcacli.pca.arrays import Floats, Mask, is_sparse
from pcacli.pca.sparse import with_numbers


def numbers_of(block: Block) -> Floats:
    """All its values or, if it is sparse, those that are stored."""
    return block.stored.data if is_sparse(block.stored) else block.values


def require_no_negatives(block: Block, step: str) -> None:
    is_negative = numbers_of(block) < 0
    if is_negative.any():
        error = bad_value(
            block, is_negative, f"is negative, and {step} is for counts and amounts", "correct the cell"
        )
        raise error.or_in_a_fit(f"put {step} before any step that gives negative values")


def bad_value(block: Block, is_bad: Mask, complaint: str, hint: str) -> PcaError:
    """`is_bad` has the shape of `numbers_of`."""
    stored = block.stored
    row, column = (int(places[0]) for places in with_numbers(stored, is_bad).nonzero())
    return block.error(f"{stored[row, column]:g} {complaint}", hint, row, column)
