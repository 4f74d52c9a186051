"""--robust: rows far from the majority get the weight 0, and the fit is then an ordinary one."""

from dataclasses import dataclass, replace

import numpy as np

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.data.matrix import Matrix
from pcacli.data.sample import Sample
from pcacli.data.tally import Tally
from pcacli.errors import PcaError
from pcacli.options import FitOptions
from pcacli.pca.arrays import Floats
from pcacli.pca.method import Keep
from pcacli.pca.moments import measure
from pcacli.pca.robust import LEAST_ROWS, MOST_COMPONENTS, Majority, majority_of
from pcacli.pca.scaling import Scaling
from pcacli.pca.solution import Solution
from pcacli.pca.solve import solve


@dataclass(frozen=True, eq=False)
class _LeaveOutOutliers:
    """It is no step of a model, which projects any row."""

    majority: Majority
    keeps_zeros = False

    @np.errstate(over="ignore", invalid="ignore")
    def apply(self, block: Block) -> Block:
        weights = 1.0 if block.weights is None else block.weights
        return replace(block, weights=np.where(self.majority.excludes(block.values), 0.0, weights))

    def columns_after(self, columns: tuple[str, ...]) -> tuple[str, ...]:
        return columns


def without_outliers(rows: Dataset, options: FitOptions) -> Dataset:
    drawn = rows.count(lambda block: Tally(gathered=Sample.of(block)), "reading").gathered
    sample = drawn.rows().usable() if isinstance(drawn, Sample) else np.empty(0)
    if len(sample) < LEAST_ROWS:
        raise PcaError(f"--robust needs {LEAST_ROWS} complete rows to tell a majority", "leave it out")

    def fit(values: Floats) -> Solution:
        members = Matrix(values)
        solution = solve(members, measure(members), options.method, Keep(MOST_COMPONENTS))
        if not solution.k:
            raise PcaError("--robust: the majority of the rows are all alike", "leave it out")
        return solution.first(options.keep.among(solution.eigenvalues, solution.scaling.total_variance))

    if not Scaling.of(measure(Matrix(sample)), options.method).greatest_rank:
        return rows
    return rows.through(_LeaveOutOutliers(majority_of(sample, fit)))
