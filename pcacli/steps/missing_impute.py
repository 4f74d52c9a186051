"""--missing impute"""

from dataclasses import dataclass
from functools import partial
from typing import Any

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.errors import Note
from pcacli.options import FitOptions
from pcacli.pca.arrays import Mask
from pcacli.pca.column_stats import measure_columns
from pcacli.pca.impute import MOST_ROUNDS, Imputer, impute_until_stable, predictive_rank
from pcacli.pca.moments import measure
from pcacli.pca.solution import Solution
from pcacli.pca.solve import solve
from pcacli.pca.suggest import by_parallel_analysis, chance_thresholds, is_quick_to_simulate
from pcacli.steps.gaps import GapStep
from pcacli.steps.missing_mean import FillWithMeans
from pcacli.steps.step import Step, with_categories

_FEW = 4  # components. Leaving some of so few out costs more than their noise does


@dataclass(frozen=True, eq=False)
class Impute(GapStep):
    """Estimate each gap from the rest of its row."""

    name = "missing-impute"
    missing = "impute"
    fills = True

    imputer: Imputer
    components: int | None  # that fill the gaps, if not all those kept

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
        rank_of = None
        if not options.components and first.k > _FEW:
            rank_of = partial(predictive_rank, known_share=stats.present.mean() / stats.row_count)
            first = first.first(max(rank_of(first), _beating_chance(first)))
        if not first.k:
            return cls._limited(first, 0)
        stable, has_converged = impute_until_stable(rows, first, options.keep, rank_of)
        if not has_converged:
            text = f"the imputation has not converged in {MOST_ROUNDS} rounds, so the result is approximate"
            rows.notes.append(Note(f"{text}. Fewer components (-k) settle sooner", warning=True))
        return cls._limited(stable, stable.k if rank_of else None)

    @classmethod
    def of(cls, solution: Solution) -> GapStep:
        return cls._limited(solution, None)

    @classmethod
    def _limited(cls, solution: Solution, components: int | None) -> GapStep:
        return cls(Imputer.of(solution if components is None else solution.first(components)), components)

    def for_solution(self, solution: Solution) -> GapStep:
        return self._limited(solution, self.components)

    def save(self) -> dict[str, Any]:
        return {} if self.components is None else {"components": self.components}

    @classmethod
    def restore(cls, saved: dict[str, Any], solution: Solution) -> Step:
        others = dict(saved)
        components = others.pop("components", None)
        if components is None:
            return super().restore(others, solution)
        if others or type(components) is not int or components < 0:
            raise ValueError("'missing-impute' is not valid")
        return cls._limited(solution, components)

    def handle(self, block: Block, incomplete: Mask) -> Block:
        return block.with_values(self.imputer.fill(block.values))


def _beating_chance(by_means: Solution) -> int:
    """Among few columns, cross-validation misses weak components that are real."""
    if not is_quick_to_simulate(by_means.scaling):
        return 0
    return by_parallel_analysis(by_means.eigenvalues, chance_thresholds(by_means.scaling))
