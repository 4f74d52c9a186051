"""--transform total:N"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from pcacli.data.block import Block
from pcacli.pca.arrays import Floats
from pcacli.steps.amounts import require_no_negatives
from pcacli.steps.step import Step


@dataclass(frozen=True, eq=False)
class Total(Step):
    """Scale each row to the same sum."""

    name = "total"
    arguments = ("total",)
    evens_totals = True
    cannot_undo = "the rows are scaled to one sum: scores do not hold each row's own total"

    total: Annotated[float, Field(gt=0, lt=math.inf)]

    def apply(self, block: Block) -> Block:
        return block.with_values(scaled_to_sum(block, self.total, self.name))


def scaled_to_sum(block: Block, total: float, step: str) -> Floats:
    """By the values that each row has. A row of zeros stays as it is."""
    require_no_negatives(block, step)
    sums = np.nansum(block.values, axis=1, keepdims=True)
    return block.values * (total / np.where(sums > 0, sums, 1))
