"""--missing mean"""

from dataclasses import dataclass

import numpy as np

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.options import FitOptions
from pcacli.pca.arrays import Floats, Mask
from pcacli.pca.column_stats import measure_columns
from pcacli.pca.solution import Solution
from pcacli.steps.gaps import GapStep
from pcacli.steps.step import Step


@dataclass(frozen=True, eq=False)
class FillWithMeans(GapStep):
    """Give each gap its column's mean."""

    name = "missing-mean"
    missing = "mean"
    fills = True

    means: Floats

    @classmethod
    def learn(cls, rows: Dataset, options: FitOptions) -> Step:
        return cls(measure_columns(rows.as_sparse()).means)

    @classmethod
    def of(cls, solution: Solution) -> GapStep:
        return cls(solution.scaling.means)

    def handle(self, block: Block, incomplete: Mask) -> Block:
        return block.with_values(np.where(np.isnan(block.values), self.means, block.values))
