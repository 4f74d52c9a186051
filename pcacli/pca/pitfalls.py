"""Find what usually spoils a PCA."""

import numpy as np

from pcacli.pca.rows import Floats, Indices
from pcacli.pca.scaling import Scaling
from pcacli.pca.solution import Solution


def dominant_column(scaling: Scaling) -> int | None:
    """A column that, for want of scaling, holds nearly all the variance."""
    largest = int(scaling.variances.argmax())
    dominates = scaling.variances[largest] > 0.9 * scaling.total_variance
    return largest if dominates and np.count_nonzero(scaling.variances) > 1 else None


def duplicate_columns(model: Solution) -> list[tuple[int, int]]:
    """Pairs that are one measurement twice: they correlate alike with every component at hand."""
    if model.scaling.count < 5 or (model.dropped.total and model.k < 8):
        return []  # too little to tell duplicates from chance
    profiles = model.correlations[:16]
    prints = np.abs(np.random.default_rng(0).standard_normal((2, len(profiles))) @ profiles)
    order = np.argsort(prints[0], kind="stable")
    same = (np.abs(np.diff(prints[:, order])) < 1e-9).all(axis=0) & (prints[0, order[1:]] > 1e-6)
    pairs = np.sort([order[:-1][same], order[1:][same]], axis=0)
    return sorted(zip(pairs[0].tolist(), pairs[1].tolist(), strict=True))


def counters(block: Floats) -> Indices:
    """Columns that go up by one on each row."""
    return np.flatnonzero((np.diff(block, axis=0) == 1).all(axis=0) & (len(block) >= 5))
