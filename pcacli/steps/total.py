"""--transform total:N"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from pcacli.data.block import Block
from pcacli.pca.arrays import Stored, is_sparse
from pcacli.pca.sparse import rows_times
from pcacli.steps.amounts import require_no_negatives
from pcacli.steps.step import Step


@dataclass(frozen=True, eq=False)
class Total(Step):
    """Scale each row to the same sum."""

    name = "total"
    arguments = ("total",)
    evens_totals = True
    keeps_zeros = True
    cannot_undo = "the rows are scaled to one sum: scores do not hold each row's own total"

    total: Annotated[float, Field(gt=0, lt=math.inf)]

    def apply(self, block: Block) -> Block:
        return block.with_values(scaled_to_sum(block, self.total, self.name))


def scaled_to_sum(block: Block, total: float, step: str) -> Stored:
    """By the values that each row has. A row of zeros stays as it is."""
    require_no_negatives(block, step)
    sums = block.stored.sum(axis=1) if is_sparse(block.stored) else np.nansum(block.values, axis=1)
    return rows_times(block.stored, total / np.where(sums > 0, sums, 1))
