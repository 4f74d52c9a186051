"""The usual rules for how many components to keep."""

import numpy as np

from pcacli.pca.arrays import Floats
from pcacli.pca.method import Keep
from pcacli.pca.scaling import Scaling

_CLEARLY = 1 + 1e-9  # more than rounding could make it
_Z_OF_95_PERCENT = 1.645


def by_variance(spectrum: Floats, scaling: Scaling, share: float) -> int:
    """The fewest components that hold this share."""
    return min(Keep(share=share).among(spectrum, scaling.total_variance), len(spectrum))


def by_kaiser(spectrum: Floats, scaling: Scaling) -> int:
    """Components that hold more than the average column does."""
    average = scaling.total_variance / np.count_nonzero(scaling.variances)
    return max(int(np.count_nonzero(spectrum > average * _CLEARLY)), 1)


def by_elbow(spectrum: Floats) -> int:
    """Components before the point of the scree that lies furthest under the line between its ends."""
    depths = np.linspace(spectrum[0], spectrum[-1], len(spectrum)) - spectrum
    return max(int(depths.argmax()), 1)


def by_parallel_analysis(spectrum: Floats, scaling: Scaling) -> int:
    """Horn's rule: the leading components that beat the 95th percentile of unrelated columns like these."""
    variances = scaling.variances[scaling.variances > 0]
    size = min(scaling.freedom, len(variances))
    # Large tables get fewer draws: each costs more, and their eigenvalues hardly vary.
    draws = int(np.clip(2e10 / (size * len(variances) * (size + 200)), 3, 200))
    random = np.random.default_rng(0)
    by_chance = np.array([_chance_spectrum(random, scaling.freedom, variances) for _ in range(draws)])
    thresholds = by_chance.mean(axis=0) + _Z_OF_95_PERCENT * by_chance.std(axis=0, ddof=1)
    beats_chance = spectrum > thresholds[: len(spectrum)] * _CLEARLY
    return len(spectrum) if beats_chance.all() else int(beats_chance.argmin())


def _chance_spectrum(random: np.random.Generator, freedom: int, variances: Floats) -> Floats:
    # Bartlett's triangle has the scatter of a whole normal table, however many rows that would have.
    size = min(freedom, len(variances))
    triangle = np.triu(random.standard_normal((size, len(variances))))
    np.fill_diagonal(triangle, np.sqrt(random.chisquare(freedom - np.arange(size))))
    triangle *= np.sqrt(variances / np.einsum("ij,ij->j", triangle, triangle))
    return np.asarray(np.linalg.eigvalsh(triangle @ triangle.T)[::-1], float)
