"""Find what usually spoils a PCA."""

import numpy as np

from pcacli.pca.arrays import Floats, Indices, Mask
from pcacli.pca.scaling import Scaling
from pcacli.pca.solution import Solution

_LEAST_ROWS = 5  # with fewer, these turn up by chance


def dominant_column(scaling: Scaling) -> int | None:
    """A column that, for want of scaling, holds nearly all the variance."""
    if np.count_nonzero(scaling.variances) < 2:
        return None
    largest = int(scaling.variances.argmax())
    return largest if scaling.variances[largest] > 0.9 * scaling.total_variance else None


def duplicate_columns(solution: Solution) -> list[tuple[int, int]]:
    """Pairs that are one measurement twice: they correlate alike with every component at hand."""
    has_few_components = solution.dropped.total and solution.k < 8
    if solution.scaling.count < _rows_to_rule_out_chance(len(solution.scaling.means)) or has_few_components:
        return []
    # Two random mixes of a column's correlations are its fingerprint. Sorted, duplicates are neighbours.
    correlations = solution.correlations[:16]
    mixes = np.random.default_rng(0).standard_normal((2, len(correlations)))
    fingerprints = np.abs(mixes @ correlations)
    order = np.argsort(fingerprints[0], kind="stable")
    is_like_next = (np.abs(np.diff(fingerprints[:, order])) < 1e-9).all(axis=0)
    is_like_next &= fingerprints[0, order[1:]] > 1e-6  # constant columns are all alike
    firsts, seconds = np.sort([order[:-1][is_like_next], order[1:][is_like_next]], axis=0)
    return sorted(zip(firsts.tolist(), seconds.tolist(), strict=True))


def vary_enough(values: Floats, width: int) -> Mask:
    """Whether each column is unlikely to match another by chance, as two that are nearly all 0 do."""
    ordered = np.sort(values, axis=0)
    unusual = np.count_nonzero(values != ordered[(len(values) - 1) // 2], axis=0)
    return unusual + 1 >= _rows_to_rule_out_chance(width)


def _rows_to_rule_out_chance(width: int) -> float:
    """Each halves the number of pairs that agree by chance, at the least."""
    return max(_LEAST_ROWS, 2 * np.log2(width))


def counters(values: Floats) -> Indices:
    """Columns that go up by one on each row."""
    if len(values) < _LEAST_ROWS:
        return np.empty(0, np.intp)
    return np.flatnonzero((np.diff(values, axis=0) == 1).all(axis=0))
