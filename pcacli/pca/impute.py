"""Fill gaps by regularised iterative PCA (Josse and Husson, 2012)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pcacli.pca.arrays import Floats, Weights, spans
from pcacli.pca.method import Keep
from pcacli.pca.moments import measure
from pcacli.pca.rows import Mapped, Rows
from pcacli.pca.scaling import Scaling
from pcacli.pca.solution import Solution
from pcacli.pca.solve import solve

MOST_ROUNDS = 200
_STABLE = 1e-6


@dataclass(frozen=True, eq=False)
class Imputer:
    """Gives each gap the value that a solution's shrunken reconstruction of its row gives back.

    That is where filling and reconstructing would end up; solving for it needs nothing kept between passes.
    """

    scaling: Scaling
    axes: Floats  # the components as columns, each shrunk by the share of its variance that is noise

    @classmethod
    def of(cls, solution: Solution) -> Imputer:
        spare = solution.scaling.greatest_rank - solution.k
        noise = solution.dropped.total / spare if spare > 0 else solution.eigenvalues[-1]
        signal = (1 - noise / solution.eigenvalues).clip(0, 1 - 1e-9)
        return cls(solution.scaling, solution.components.T * np.sqrt(signal))

    def fill(self, values: Floats) -> Floats:
        gaps = np.isnan(values)
        if not gaps.any():
            return values
        scaling = self.scaling
        known = values - scaling.centre
        known *= scaling.inverse_scales
        known[gaps] = 0
        scores = known @ self.axes
        counts = gaps.sum(axis=1)
        filled = values.copy()
        for count in np.unique(counts[counts > 0]):  # rows with as many gaps are solved together
            alike = np.flatnonzero(counts == count)
            for span in spans(len(alike), count * self.axes.shape[1]):
                rows = alike[span]
                columns = np.nonzero(gaps[rows])[1].reshape(len(rows), count)
                scaled = _fixed_point(self.axes[columns], scores[rows, :, None])
                filled[rows[:, None], columns] = scaling.centre[columns] + scaled * scaling.scales[columns]
        return filled


def impute_until_stable(rows: Rows, solution: Solution, keep: Keep) -> tuple[Solution, bool]:
    """From a first solution, fill and solve until it stops moving. Also says whether it did stop."""
    for _ in range(MOST_ROUNDS):
        before = solution
        filled = Mapped(rows, partial(_filled, Imputer.of(before)))
        solution = solve(filled, measure(filled), before.scaling.method, keep)
        if solution.k == before.k and _movement(before, solution) < _STABLE:
            return solution, True
    return solution, False


def _filled(imputer: Imputer, values: Floats, weights: Weights) -> tuple[Floats, Weights]:
    return imputer.fill(values), weights


def _fixed_point(axes: Floats, scores: Floats) -> NDArray[np.floating]:
    """Solve x = A (s + A'x) for each row, in the smaller of the two spaces."""
    _, gaps, k = axes.shape
    if gaps <= k:
        return np.linalg.solve(np.eye(gaps) - axes @ axes.mT, axes @ scores)[..., 0]
    return (axes @ np.linalg.solve(np.eye(k) - axes.mT @ axes, scores))[..., 0]


def _movement(before: Solution, after: Solution) -> float:
    scaling = after.scaling
    of_centre = np.abs((scaling.centre - before.scaling.centre) * scaling.inverse_scales).max()
    of_shares = np.abs(after.shares - before.shares).max()
    return float(max(of_centre / np.sqrt(scaling.variances.max()), of_shares))
