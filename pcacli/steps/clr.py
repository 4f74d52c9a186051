"""--transform clr and clr:C"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from pcacli.data.block import Block
from pcacli.steps.amounts import bad_value, require_no_negatives
from pcacli.steps.rowwise import row_means
from pcacli.steps.step import Step


@dataclass(frozen=True, eq=False)
class Clr(Step):
    """The centred log-ratio, for parts of a whole."""

    name = "clr"
    arguments = ("added",)
    evens_totals = True
    cannot_undo = "the values are centred log-ratios: scores do not hold each row's own total"

    added: Annotated[float, Field(ge=0, lt=math.inf)] = 0

    def apply(self, block: Block) -> Block:
        require_no_negatives(block, self.name)
        if not self.added and (is_zero := block.values == 0).any():
            hint = "fit with a little added to every value, as by --transform clr:0.5"
            raise bad_value(block, is_zero, "has no logarithm, which clr needs", hint)
        logs = np.log(block.values + self.added)
        logs -= row_means(logs)
        return block.with_values(logs)
