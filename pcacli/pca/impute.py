"""Fill gaps by regularised iterative PCA (Josse and Husson, 2012)."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from pcacli.options import FitOptions
from pcacli.pca.method import Keep
from pcacli.pca.moments import measure
from pcacli.pca.rows import Floats, Mapped, Rows, spans
from pcacli.pca.solution import Solution
from pcacli.pca.solve import solve

MOST_ROUNDS = 200
_SETTLED = 1e-6


def filled_with(means: Floats, block: Floats) -> Floats:
    return np.where(np.isnan(block), means, block)


def imputed(model: Solution, block: Floats) -> Floats:
    """Give each gap the value that the model's shrunken reconstruction of its row gives back.

    That is where filling and reconstructing would end up; solving for it needs nothing kept between passes.
    """
    gaps = np.isnan(block)
    if not gaps.any():
        return block
    scaling, axes, counts = model.scaling, _shrunken_axes(model), gaps.sum(axis=1)
    scores = np.where(gaps, 0, scaling.apply(block)) @ axes
    block = block.copy()
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        for span in spans(len(alike), count * axes.shape[1]):
            rows = alike[span]
            columns = np.nonzero(gaps[rows])[1].reshape(len(rows), count)
            values = _fixed_point(axes[columns], scores[rows, :, None])
            block[rows[:, None], columns] = scaling.mean[columns] + values * scaling.scale[columns]
    return block


def settled(rows: Rows, model: Solution, how: FitOptions) -> tuple[Solution, bool]:
    """From a first model, impute and refit until the fit stops moving. Also says whether it did stop."""
    for _ in range(MOST_ROUNDS):
        filled = Mapped(rows, partial(imputed, model))
        before, model = model, solve(filled, measure(filled), how, Keep.asked(how))
        if model.k == before.k and _movement(before, model) < _SETTLED:
            return model, True
    return model, False


def _shrunken_axes(model: Solution) -> Floats:
    """The components as columns, each shrunk by the share of its variance that is noise."""
    values, spare = model.eigenvalues, model.scaling.greatest_rank - model.k
    noise = model.dropped.total / spare if spare > 0 else values[-1]
    return model.components.T * np.sqrt((1 - noise / values).clip(0, 1 - 1e-9))


def _fixed_point(axes: Floats, scores: Floats) -> NDArray[np.floating]:
    """Solve x = A (s + A'x) for each row, in the smaller of the two spaces."""
    gaps, k = axes.shape[1:]
    if gaps <= k:
        return np.linalg.solve(np.eye(gaps) - axes @ axes.mT, axes @ scores)[..., 0]
    return (axes @ np.linalg.solve(np.eye(k) - axes.mT @ axes, scores))[..., 0]


def _movement(before: Solution, after: Solution) -> float:
    means = np.abs((after.scaling.mean - before.scaling.mean) * after.scaling.weights).max()
    shares = np.abs(after.shares - before.shares).max()
    return float(max(means / np.sqrt(after.scaling.variances.max()), shares))
