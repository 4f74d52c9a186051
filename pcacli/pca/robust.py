"""Find the majority of some rows, after ROBPCA (Hubert, Rousseeuw and Vanden Branden, 2005).

Outliers that lie together pull a plain fit towards them. Along some line they still stand apart from the
densest part of the rows, so that is where the search starts.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from pcacli.pca.arrays import Floats, Mask, minus
from pcacli.pca.solution import Solution

LEAST_ROWS = 8
MOST_COMPONENTS = 10  # in the search; SPE has the rest
_DENSE = 0.7  # of the rows: a quarter may be outliers, and a sample's share may be a little more
_MOST_STARTING_ROWS = 2000
_DIRECTIONS = 500
_ROUNDS = 3
_NEAR = 2.5  # standard deviations
_FAR = 3.3
_MARGIN = 1.5  # real tails are heavier than the normal's
_ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class Majority:
    """The rows within two limits of a fit."""

    solution: Solution
    t2_limit: float
    spe_limit: float

    def excludes(self, values: Floats) -> Mask:
        t2, spe = _distances(self.solution, values)
        return (t2 > self.t2_limit) | (spe > self.spe_limit)


def majority_of(sample: Floats, fit: Callable[[Floats], Solution]) -> Majority:
    """From the least outlying rows, fit and take back all that are near."""
    step = math.ceil(len(sample) / _MOST_STARTING_ROWS)
    outlyingness = _outlyingness(sample[::step])
    is_member = np.zeros(len(sample), bool)
    is_member[::step] = outlyingness <= np.quantile(outlyingness, _DENSE)
    for _ in range(_ROUNDS):
        solution = fit(sample[is_member])
        solution = solution.first(max(solution.scaling.count // 5, 1))
        t2, spe = _distances(solution, sample)
        # A fit bends towards its own rows. These are about their distances from a fit without each.
        slack = np.where(is_member, np.maximum(1 - (1 + t2) / solution.scaling.count, 0.1), 1)
        t2 /= slack
        spe = np.maximum(spe / slack**2, _ROUNDING * solution.scaling.total_variance)
        is_member = (t2 <= _limit(t2, _NEAR)) & (spe <= _limit(spe, _NEAR))
    # Only now the benefit of the doubt: earlier, one outlier that got in would have drawn in the rest.
    return Majority(solution, _MARGIN * _limit(t2, _FAR), _MARGIN * _limit(spe, _FAR))


def _distances(solution: Solution, values: Floats) -> tuple[Floats, Floats]:
    scaled = minus(values, solution.scaling.centre)
    scaled *= solution.scaling.inverse_scales
    squares = np.square(scaled @ solution.components.T)
    spe = np.einsum("ij,ij->i", scaled, scaled) - squares.sum(axis=1)
    return squares @ (1 / solution.eigenvalues), np.maximum(spe, 0)


def _limit(distances: Floats, deviations: float) -> float:
    """Their cube roots are about normal (Wilson and Hilferty)."""
    centre, spread = _densest(np.cbrt(distances)[None])
    return float((centre[0] + deviations * spread[0]) ** 3 * (1 + _ROUNDING))


def _outlyingness(rows: Floats) -> Floats:
    """In the columns' own scales, and with the leading directions made alike."""
    centre, spread = _densest(rows.T)
    plain_spread = rows.std(axis=0)
    spread = np.where(spread > 1e-6 * plain_spread, spread, plain_spread)
    scaled = (rows - centre) / np.where(spread > 0, spread, np.inf)
    scaled -= scaled.mean(axis=0)
    if len(scaled) < scaled.shape[1]:
        squares, vectors = np.linalg.eigh(scaled @ scaled.T)
        scores = vectors * np.sqrt(squares.clip(min=0))
    else:
        squares, vectors = np.linalg.eigh(scaled.T @ scaled)
        scores = scaled @ vectors
    leading = np.flatnonzero(squares > 1e-12 * squares[-1])[-min(MOST_COMPONENTS, len(rows) // 8) :]
    whitened = scores[:, leading] / np.sqrt(squares[leading])
    return np.maximum(_furthest_along_lines(scores), _furthest_along_lines(whitened))


def _furthest_along_lines(rows: Floats) -> Floats:
    """Stahel and Donoho's measure, on the axes and on lines through two rows. Its median is 1."""
    first, second = np.random.default_rng(0).integers(len(rows), size=(2, _DIRECTIONS))
    along = np.vstack([(rows[first] - rows[second]) @ rows.T, rows.T[-MOST_COMPONENTS:]])
    centre, spread = _densest(along)
    spread = np.where(spread > 1e-6 * along.std(axis=1), spread, np.inf)
    furthest = (np.abs(along - centre[:, None]) / spread[:, None]).max(axis=0)
    return furthest / (np.median(furthest) or 1)


def _densest(series: Floats) -> tuple[Floats, Floats]:
    """The mean of each row's tightest majority, and the spread of a normal whose middle that would be."""
    ordered = np.sort(series)
    count = ordered.shape[1]
    size = math.ceil(_DENSE * count)
    widths = ordered[:, size - 1 :] - ordered[:, : count - size + 1]
    places = widths.argmin(axis=1)[:, None] + np.arange(size)
    tightest = np.take_along_axis(ordered, places, axis=1)
    reach = NormalDist().inv_cdf((1 + _DENSE) / 2)
    variance_of_middle = 1 - 2 * reach * NormalDist().pdf(reach) / _DENSE
    return tightest.mean(axis=1), tightest.std(axis=1) / math.sqrt(variance_of_middle)
