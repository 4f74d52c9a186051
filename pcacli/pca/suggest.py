"""The usual rules for how many components to keep."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from pcacli.pca.arrays import Floats
from pcacli.pca.method import Keep
from pcacli.pca.scaling import Scaling

_CLEARLY = 1 + 1e-9  # more than rounding could make it
_Z_OF_95_PERCENT = 1.645
_SKEWED_99_PERCENT = 2.6  # standard deviations, in Tracy and Widom's law
_SECONDS = 0.3  # by a rough count of operations, so that the result never depends on timing
_LEAST_DRAWS = 3
_MOST_DRAWS = 200
_LARGE = 100


def by_variance(spectrum: Floats, scaling: Scaling, share: float) -> int:
    """The fewest components that hold this share."""
    return min(Keep(share=share).among(spectrum, scaling.total_variance), len(spectrum))


def by_kaiser(spectrum: Floats, scaling: Scaling) -> int:
    """Components that hold more than the average column does."""
    average = scaling.total_variance / scaling.dimensions
    return max(int(np.count_nonzero(spectrum > average * _CLEARLY)), 1)


def by_elbow(spectrum: Floats) -> int:
    """Components before the point of the scree that lies furthest under the line between its ends."""
    depths = np.linspace(spectrum[0], spectrum[-1], len(spectrum)) - spectrum
    return max(int(depths.argmax()), 1)


def by_parallel_analysis(spectrum: Floats, thresholds: Floats) -> int:
    """Horn's rule: the leading components that beat chance."""
    count = min(len(spectrum), len(thresholds))
    beats_chance = spectrum[:count] > thresholds[:count] * _CLEARLY
    return count if beats_chance.all() else int(beats_chance.argmin())


def is_quick_to_simulate(scaling: Scaling) -> bool:
    _, seconds = _simulation(scaling)
    return _LEAST_DRAWS * seconds <= 2 * _SECONDS


@lru_cache(1)  # a fit asks, and then its explanation
def chance_thresholds(scaling: Scaling) -> Floats:
    """The 95th percentile of each eigenvalue, among tables of unrelated columns like these.

    The first says whether there is anything at all, so it must beat the 99th.
    """
    draw, seconds = _simulation(scaling)
    # Large tables get fewer draws: each costs more, and their eigenvalues hardly vary.
    draws = int(np.clip(_SECONDS / seconds, _LEAST_DRAWS, _MOST_DRAWS))
    random = np.random.default_rng(0)
    by_chance = np.array([draw(random) for _ in range(draws)])
    reach = np.full(by_chance.shape[1], _Z_OF_95_PERCENT)
    reach[0] = _SKEWED_99_PERCENT
    reach *= 1 + 3 / draws  # about Student's t over z
    return by_chance.mean(axis=0) + reach * by_chance.std(axis=0, ddof=1)


def _simulation(scaling: Scaling) -> tuple[Callable[[np.random.Generator], Floats], float]:
    """What draws one spectrum, and the seconds that it takes."""
    variances = scaling.variances[scaling.variances > 0]
    if scaling.method.categories:
        variances = np.ones(scaling.dimensions)
    rows = round(scaling.effective_count or scaling.count)
    freedom = max(scaling.freedom - (scaling.count - rows), 1)
    size = min(freedom, len(variances))
    seconds = 5e-5 + size * (len(variances) * (2e-8 + 5e-11 * size) + 2e-10 * size**2)
    is_slow = 30 * seconds > _SECONDS
    if is_slow and size >= _LARGE and np.ptp(variances) < 1e-9 * variances[0]:
        draw = partial(_large_spectrum, size, max(freedom, len(variances)), float(variances.sum()))
        return draw, 5e-3 + 1e-8 * size**2
    return partial(_chance_spectrum, freedom, variances), seconds


def _chance_spectrum(freedom: int, variances: Floats, random: np.random.Generator) -> Floats:
    # Bartlett's triangle has the scatter of a whole normal table, however many rows that would have.
    size = min(freedom, len(variances))
    triangle = np.triu(random.standard_normal((size, len(variances))))
    np.fill_diagonal(triangle, np.sqrt(random.chisquare(freedom - np.arange(size))))
    triangle *= np.sqrt(variances / np.einsum("ij,ij->j", triangle, triangle))
    return np.asarray(np.linalg.eigvalsh(triangle @ triangle.T)[::-1], float)


def _large_spectrum(shorter: int, longer: int, total: float, random: np.random.Generator) -> Floats:
    """Of columns of one variance. Two diagonals have a whole normal table's (Dumitriu and Edelman, 2002)."""
    from scipy.linalg import eigvalsh_tridiagonal

    diagonal = random.chisquare(longer - np.arange(shorter))
    below = random.chisquare(np.arange(shorter - 1, 0, -1))
    squares = eigvalsh_tridiagonal(
        diagonal + np.append(0, below), np.sqrt(diagonal[:-1] * below), lapack_driver="sterf"
    )
    return squares[::-1] * (total / squares.sum())
