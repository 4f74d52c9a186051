"""Warn where a leading component of counts only tells which rows have more of everything."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from pcacli.data.block import Block
from pcacli.data.dataset import Change, Dataset
from pcacli.errors import Note
from pcacli.model.model import Model
from pcacli.pca.arrays import Floats
from pcacli.pca.moments import Moments, merge_moments, moments_of
from pcacli.pca.solution import Solution
from pcacli.run.job import Job

_LEAST_COLUMNS = 20
_MANY_COLUMNS = 100
_ENOUGH_ROWS = 200
_CLOSE = 0.75
_LEAST_SPREAD = 0.05  # of the totals' logarithms


def depth_warnings(rows: Dataset, model: Model, job: Job) -> list[Note]:
    """A saved model has had them, when it was fitted."""
    return [] if job.saved_model else [Note(text, warning=True) for text in about_depth(rows, model)]


def about_depth(rows: Dataset, model: Model) -> list[str]:
    """`rows` are those of the fit."""
    if len(model.inputs) < _LEAST_COLUMNS or model.geometry or any(step.evens_totals for step in model.steps):
        return []
    as_read = rows.before(len(model.steps))
    first = rows.cache.first_block
    if first is None or not _are_counts(first.values, is_logged="log1p" in model.transforms):
        return []
    measure = partial(_totals_and_scores, rows.steps[len(as_read.steps) :], model.solution.first(2))
    first = as_read.first_block
    if first and (len(first) >= min(_ENOUGH_ROWS, model.row_count) or rows.source.is_sparse):
        moments = measure(first)
    else:
        moments = as_read.gather(measure, merge_moments, "reading")
    if (
        moments.count < 4
        or moments.squares[0] < _LEAST_SPREAD**2 * moments.weight
        or not moments.squares.all()
    ):
        return []
    correlations = moments.scatter[0, 1:] / np.sqrt(moments.squares[0] * moments.squares[1:])
    at = int(np.abs(correlations).argmax())
    if abs(correlations[at]) < _CLOSE:
        return []
    return [
        f"PC{at + 1} follows the rows' totals (r = {correlations[at]:.2f}), such as sequencing depth. "
        "To take those out, use --transform cpm,log1p or median-ratio,log1p."
    ]


def _are_counts(values: Floats, is_logged: bool) -> bool:
    """Answers on a scale, and pixels, are whole numbers too, but small ones."""
    are_many = values.shape[1] >= _MANY_COLUMNS
    if not (is_logged or are_many):
        return False
    if (values < 0).any() or not len(values):
        return False
    largest = np.fmax.reduce(values, axis=None)
    if not largest > (10 if is_logged else 255):
        return False
    are_whole = not (np.abs(values - np.rint(values)) > 0).any()
    return are_whole or (is_logged and are_many)


def _totals_and_scores(steps: Sequence[Change], solution: Solution, block: Block) -> Moments:
    totals = np.log1p(np.nansum(np.abs(block.values), axis=1))
    for step in steps:
        block = step.apply(block)
    both = block.with_values(np.column_stack([totals, solution.project(block.values)]))
    return moments_of(both.fitted_values, both.fitted_weights)
