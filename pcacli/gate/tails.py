"""How large T² and SPE get in healthy rows, and the limits that follow."""

import math
from dataclasses import dataclass

import numpy as np

from pcacli.pca import limits
from pcacli.pca.arrays import Floats, Indices
from pcacli.pca.held_out import Trial
from pcacli.pca.solution import Solution

_LARGEST = 10  # are all kept, and show how fast the tail falls
_STEPS = 40
_DIGITS = 4


@dataclass(frozen=True, eq=False)
class Tails:
    """Some of the sorted values, largest first: a row for each number of components in use."""

    ranks: Indices  # of the values among those of all the held-out rows, from the first to the last
    t2: Floats
    spe: Floats

    @classmethod
    def of(cls, trial: Trial) -> Tails:
        """Each is the larger of the held-out and the fitted rows', so that the fitted file passes too."""
        rows = len(trial.fitted.t2)
        ranks = _ranks_to_keep(rows)

        def kept(fitted: Floats, held_out: Floats) -> Floats:
            return _rounded_up(np.maximum(np.sort(fitted.T), np.sort(held_out.T))[:, rows - ranks])

        t2 = kept(trial.fitted.t2, trial.held_out.t2)
        return cls(ranks, t2, kept(trial.fitted.spe, trial.held_out.spe))

    @property
    def rows(self) -> int:
        return int(self.ranks[-1])

    def limits(self, solution: Solution, level: float) -> tuple[float, float]:
        """Of T² and SPE, which each flag half of the healthy rows that the level allows."""
        has_spe = solution.k < len(solution.scaling.means)
        share = (1 - level) / 2 if has_spe else 1 - level
        t2 = self._exceeded_by(share, self.t2[solution.k - 1])
        spe = max(self._exceeded_by(share, self.spe[solution.k - 1]), limits.spe_of_rounding(solution))
        if not self._show(level):
            t2 = max(t2, limits.t2_limit_for_new_rows(solution, level))
            spe = max(spe, limits.spe_limit(solution, level))
        return t2, spe

    def evidence(self, level: float) -> float:
        """How many rows the limits are worth. Those beyond the largest value are less sure."""
        return self.rows + 1 if self._show(level) else (self.rows + 1) / 2

    def _show(self, level: float) -> bool:
        return (1 - level) / 2 * (self.rows + 1) >= 1

    def _exceeded_by(self, share: float, values: Floats) -> float:
        """A new row is above the value of rank r, among n, r times in n + 1."""
        rank = share * (self.rows + 1)
        if rank >= 1:
            return float(np.interp(math.log(rank), np.log(self.ranks), values))
        largest = min(_LARGEST, self.rows // 2, len(values) - 1)
        fall = values[:largest].mean() - values[largest] if largest else 0
        return float(values[0] - fall * math.log(rank))  # as an exponential tail would go on


def _ranks_to_keep(rows: int) -> Indices:
    """Close together among the largest, where the limits lie."""
    ranks = [1]
    while ranks[-1] < rows:
        step = 1 if ranks[-1] <= _LARGEST else max(min(ranks[-1] // 4, rows // _STEPS), 1)
        ranks.append(min(ranks[-1] + step, rows))
    return np.array(ranks)


def _rounded_up(values: Floats) -> Floats:
    """To a few digits, and clear of the value itself, which many rows may share."""
    values = np.clip(np.nan_to_num(values, nan=np.inf), 1e-290, 1e290)
    digits = _DIGITS - 1 - np.floor(np.log10(values))
    units = np.ceil(values * 10**digits + 0.01)
    return np.ascontiguousarray(units * 10 ** np.maximum(-digits, 0) / 10 ** np.maximum(digits, 0))
