"""--missing impute"""

from dataclasses import dataclass

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.errors import Note
from pcacli.options import FitOptions
from pcacli.pca.arrays import Mask
from pcacli.pca.column_stats import measure_columns
from pcacli.pca.impute import MOST_ROUNDS, Imputer, impute_until_stable
from pcacli.pca.moments import measure
from pcacli.pca.solution import Solution
from pcacli.pca.solve import solve
from pcacli.steps.gaps import GapStep
from pcacli.steps.missing_mean import FillWithMeans
from pcacli.steps.step import Step, with_categories


@dataclass(frozen=True, eq=False)
class Impute(GapStep):
    """Estimate each gap from the rest of its row."""

    name = "missing-impute"
    missing = "impute"
    fills = True

    imputer: Imputer

    @classmethod
    def learn(cls, rows: Dataset, options: FitOptions) -> Step:
        """It starts from the means, and stays there if there is nothing to fill or to fill it from."""
        stats = measure_columns(rows.as_sparse())
        by_means = FillWithMeans(stats.means)
        if stats.row_count < 2 or not stats.has_gaps:
            return by_means
        mean_filled = rows.through(by_means)
        first = solve(
            mean_filled, measure(mean_filled), with_categories(options.method, rows.steps), options.keep
        )
        if not first.k:
            return by_means
        stable, has_converged = impute_until_stable(rows, first, options.keep)
        if not has_converged:
            text = f"the imputation has not converged in {MOST_ROUNDS} rounds, so the result is approximate"
            rows.notes.append(Note(f"{text}. Fewer components (-k) settle sooner", warning=True))
        return cls.of(stable)

    @classmethod
    def of(cls, solution: Solution) -> GapStep:
        return cls(Imputer.of(solution))

    def handle(self, block: Block, incomplete: Mask) -> Block:
        return block.with_values(self.imputer.fill(block.values))
