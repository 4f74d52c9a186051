"""What a model keeps of its rows, to hold new ones against. It has no row, and no column's extreme."""

from dataclasses import dataclass

import numpy as np

from pcacli.data.sample import SampledRows
from pcacli.data.tally import Tally
from pcacli.gate.histograms import Histograms, cuts_for
from pcacli.gate.relations import Relations
from pcacli.gate.repeats import Repeats, repeats_among
from pcacli.gate.tails import Tails
from pcacli.pca.arrays import Floats, Indices
from pcacli.pca.held_out import Folds
from pcacli.pca.limits import estimate_dropped_squares
from pcacli.pca.scaling import Scaling
from pcacli.pca.solution import Solution

_ENOUGH = 1024  # rows for the estimate


@dataclass(frozen=True, eq=False, kw_only=True)
class Baseline:
    """Gaps are counted in all the rows that were read. The rest is of a sample, if there were many."""

    rows: int
    incomplete: int
    gaps: Indices  # in each column
    histograms: Histograms
    relations: Relations
    tails: Tails
    repeats: Repeats
    lone_share: float  # of the rows that alone keep some column from being constant
    dropped_squares: float | None = None  # an estimate, where the sum itself would cost more than the fit

    @classmethod
    @np.errstate(all="ignore")  # a row may be any distance from a fit without it
    def of(
        cls, tally: Tally, sample: SampledRows, folds: Folds, solution: Solution, is_large: bool
    ) -> Baseline:
        scaling = solution.scaling
        columns = sample.columns()
        usable = sample.usable()
        return cls(
            rows=tally.row_count,
            incomplete=tally.incomplete,
            gaps=np.broadcast_to(tally.gaps, len(columns)).astype(np.intp),
            histograms=Histograms.of(columns, cuts_for(columns, scaling.means, scaling.spreads)),
            relations=Relations.of(columns),
            tails=Tails.of(folds.trial(solution)),
            repeats=repeats_among(usable),
            lone_share=_lone_share(usable, scaling),
            dropped_squares=estimate_dropped_squares(solution, usable[:: 1 + len(usable) // _ENOUGH])
            if is_large
            else None,
        )

    def holds_constants(self, level: float) -> bool:
        """Whether a constant column is a rule. In a sparse table, many are constant only so far."""
        return self.lone_share <= (1 - level) / 2


def _lone_share(values: Floats, scaling: Scaling) -> float:
    """Such a row is as far from its column's mean as any can be."""
    count = scaling.count
    furthest = scaling.spreads * np.sqrt(scaling.divisor * (count - 1) / count) * (1 - 1e-9)
    furthest[furthest == 0] = np.inf
    is_lone = ((values >= scaling.means + furthest) | (values <= scaling.means - furthest)).any(axis=1)
    return float(is_lone.sum() / max(len(values), 1))
