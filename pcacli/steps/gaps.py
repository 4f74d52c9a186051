"""What the four steps of --missing share. A model has exactly one of them."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from pcacli.data.block import Block, incomplete_rows
from pcacli.options import Missing
from pcacli.pca.arrays import Mask
from pcacli.pca.solution import Solution
from pcacli.steps.step import Step


class GapStep(Step):
    """All that it needs is in the solution, so any model can take any of the four."""

    missing: ClassVar[Missing]
    fills: ClassVar[bool] = False
    keeps_zeros = True  # a block with gaps is never sparse

    @classmethod
    def of(cls, solution: Solution) -> GapStep:
        return cls()

    def for_solution(self, solution: Solution) -> GapStep:
        """The same step, once the fit is finished."""
        return self.of(solution)

    def apply(self, block: Block) -> Block:
        incomplete = incomplete_rows(block.stored)
        if not incomplete.any():
            return block
        return self.handle(replace(block, gaps=np.isnan(block.stored)), incomplete)

    @abstractmethod
    def handle(self, block: Block, incomplete: Mask) -> Block:
        """For a block that has gaps, in the rows `incomplete`."""

    def save(self) -> dict[str, Any]:
        return {}

    @classmethod
    def restore(cls, saved: dict[str, Any], solution: Solution) -> Step:
        if saved:
            raise ValueError(f"it has an unknown key '{next(iter(saved))}'")
        return cls.of(solution)
