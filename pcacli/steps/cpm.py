"""--transform cpm"""

from pcacli.data.block import Block
from pcacli.steps.step import Step
from pcacli.steps.total import scaled_to_sum


class Cpm(Step):
    """Counts per million."""

    name = "cpm"
    evens_totals = True
    keeps_zeros = True
    cannot_undo = "the values are counts per million: scores do not hold each row's own total"

    def apply(self, block: Block) -> Block:
        return block.with_values(scaled_to_sum(block, 1e6, self.name))
