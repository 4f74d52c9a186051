"""Fill gaps by regularised iterative PCA (Josse and Husson, 2012)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pcacli.pca.arrays import Floats, Weights, spans
from pcacli.pca.method import Keep
from pcacli.pca.moments import NARROW, measure
from pcacli.pca.rows import Held, Mapped, Rows
from pcacli.pca.scaling import Scaling
from pcacli.pca.solution import Solution
from pcacli.pca.solve import solve

MOST_ROUNDS = 200
_PLAIN_ROUNDS = 6  # most tables need hardly more
_MOST_HELD_CELLS = 1 << 24
_STABLE = 1e-6
_STILL = 1e-5  # the angle by which an axis may yet move in a round
_MOST_SIGNAL = 1 - 1e-9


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
        signal = (1 - noise / solution.eigenvalues).clip(0, _MOST_SIGNAL)
        return cls(solution.scaling, np.multiply(solution.components.T, np.sqrt(signal), order="C"))

    def lined_up_with(self, other: Imputer) -> Imputer:
        """Axes may be turned among themselves, and fill the same."""
        left, _, right = np.linalg.svd(self.axes.T @ other.axes)
        return Imputer(self.scaling, self.axes @ (left @ right))

    def beyond(self, earlier: Imputer, share: float) -> Imputer:
        """Further on, by this share of the way that it has come."""
        now = self.scaling
        means = now.means + share * (now.means - earlier.scaling.means)
        scales = now.scales * (now.scales / earlier.scaling.scales) ** share
        axes = self.axes + share * (self.axes - earlier.axes)
        signal, turn = np.linalg.eigh(axes.T @ axes)
        shrinking = np.sqrt(_MOST_SIGNAL / signal.clip(min=_MOST_SIGNAL))
        return Imputer(replace(now, means=means, scales=scales), axes @ (turn * shrinking @ turn.T))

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
                columns = np.flatnonzero(gaps[rows]).reshape(len(rows), count) % gaps.shape[1]
                scaled = _fixed_point(self.axes.take(columns, axis=0), scores[rows, :, None])
                filled[rows[:, None], columns] = scaling.centre[columns] + scaled * scaling.scales[columns]
        return filled


def predictive_rank(solution: Solution, known_share: float) -> int:
    """How many of its components predict a gap best, by generalised cross-validation (Josse and Husson).

    More would fit the noise in the known values, and fill worse than the means do.
    """
    rows = solution.scaling.freedom
    columns = solution.scaling.dimensions
    ranks = np.arange(solution.k + 1)
    left_over = solution.dropped.total + np.append(np.cumsum(solution.eigenvalues[::-1])[::-1], 0)
    freedom = known_share * rows * columns - ranks * (rows + columns - ranks)
    return int(np.argmin(left_over[freedom > 0] / freedom[freedom > 0] ** 2))


def impute_until_stable(
    rows: Rows, solution: Solution, keep: Keep, rank_of: Callable[[Solution], int] | None
) -> tuple[Solution, bool]:
    """From a first solution, fill and solve until it stops moving. Also says whether it did stop.

    With `rank_of`, only so many of the kept components fill the gaps. Better fills may show more of them.

    Slow rounds are hastened by Nesterov's momentum. Unlike an extrapolation that solves for the end, such as
    Anderson's, it does not settle on a point that plain rounds would move away from.
    """
    found = guess = Imputer.of(solution)
    run_up = -_PLAIN_ROUNDS  # rounds since the momentum was last dropped
    for _ in range(MOST_ROUNDS):
        before = solution
        last = found
        solution = _solve_filled(rows, guess, keep)
        if rank_of:
            solution = solution.first(max(rank_of(solution), before.k))
        found = Imputer.of(solution)
        keeps_momentum = False
        if solution.k == before.k:
            found = found.lined_up_with(guess)
            step = found.axes - guess.axes
            is_still = _movement(before, solution) < _STABLE and np.vdot(step, step) < _STILL**2 * solution.k
            if is_still and guess is last:  # only a plain round can show it
                return solution, True
            has_overshot = np.vdot(step, found.axes - last.axes) < 0
            keeps_momentum = not (is_still or has_overshot)
        run_up = run_up + 1 if keeps_momentum else min(run_up + 1, 0)
        guess = found.beyond(last, run_up / (run_up + 3)) if run_up > 0 else found
    return solution, False


def _solve_filled(rows: Rows, imputer: Imputer, keep: Keep) -> Solution:
    """A wide table takes several passes, so it is filled once, where that fits in memory."""
    scaling = imputer.scaling
    width = len(scaling.means)
    filled: Rows = Mapped(rows, partial(_filled, imputer))
    if width > min(NARROW, scaling.count) and width * scaling.count <= _MOST_HELD_CELLS:
        filled = Held.of(filled)
    return solve(filled, measure(filled), scaling.method, keep)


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
