"""Fit a model: learn each step from the output of those before it, then solve."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pcacli.data.dataset import Dataset
from pcacli.data.names import without
from pcacli.data.screening import drop_suspects, suspects_first
from pcacli.data.tally import Tally
from pcacli.errors import Note, PcaError, counted, listing
from pcacli.model.model import Model
from pcacli.model.reading import Reading
from pcacli.options import FitOptions
from pcacli.pca.column_stats import measure_columns
from pcacli.pca.method import Keep
from pcacli.pca.moments import NARROW
from pcacli.pca.scaling import Overflow
from pcacli.pca.solution import Solution
from pcacli.pca.solve import solve
from pcacli.run.giant import about_giant_row
from pcacli.run.job import Job
from pcacli.run.scan import require_enough_rows, scan_rows
from pcacli.steps.keep_columns import KeepColumns
from pcacli.steps.plan import replace_gap_step, steps_for
from pcacli.steps.step import Step


class Needs(NamedTuple):
    """What a command wants of a fit, beyond the components that the user asked for."""

    keep: Keep | None = None
    whole_spectrum: bool = False
    rows_again: bool = True  # whether it will visit the rows afterwards


def fit(as_read: Dataset, job: Job, needs: Needs) -> tuple[Dataset, Model]:
    """The rows as the model prepares them, and the model."""
    options = job.fit_options
    if options.scale is None:
        options = replace(options, scale=as_read.source.default_scale)
    as_read.cache.expect_more_passes()
    screened, fill_codes = drop_suspects(as_read)
    rows = _without_empty_columns(screened)
    try:
        with suspects_first(as_read, may_fail=options.transform is not None):
            steps, prepared = _learn_steps(rows, options)
            solution, tally = _solve(prepared, options, needs)
    except Overflow as error:
        error.hint += ", or use --transform log1p"
        raise

    k = min(options.keep.among(solution.eigenvalues, solution.scaling.total_variance), solution.k)
    if options.missing in ("mean", "impute"):
        # From here on gaps are filled from the finished solution, just as the saved model will fill them.
        steps = replace_gap_step(steps, options.missing, solution.first(k))
    source = rows.source
    inputs = _inputs_needed(rows.columns, steps)
    model = Model(
        inputs=inputs,
        labels=rows.roles.labels,
        ignored=rows.roles.dropped + without(as_read.columns, inputs),
        reading=Reading.of(job.read_options, fill_codes, rows.roles.selection.units),
        convention=source.convention(rows.roles.selection.numbers),
        transposition=source.transposition,
        geometry=source.geometry.for_model() if source.geometry else None,
        steps=steps,
        columns=prepared.columns,
        solution=solution,
        k=k,
        row_count=tally.row_count,
        gap_share=tally.gap_share(len(prepared.columns)),
    )
    # The spool has been through these very steps, or the first of them, so that work is not done again.
    return replace(model.prepare(rows), tally=tally), model


def _without_empty_columns(rows: Dataset) -> Dataset:
    """The first block, which is kept for the next pass, nearly always shows that there are none."""
    first = rows.first_block
    if first is not None and not np.isnan(first.values).all(axis=0).any():
        return rows
    counts = measure_columns(rows).counts
    if not counts.any():
        raise PcaError("there are no rows of numbers")
    if counts.all():
        return rows
    filled = tuple(rows.columns[at] for at in np.flatnonzero(counts))
    rows.notes.append(Note(f"dropped as empty: {listing(without(rows.columns, filled))}"))
    return rows.through(KeepColumns(filled))


def _learn_steps(rows: Dataset, options: FitOptions) -> tuple[tuple[Step, ...], Dataset]:
    """The steps, and the rows as they leave the last."""
    steps = []
    for step_class in steps_for(options):
        step = step_class.learn(rows, options)
        steps.append(step)
        rows = rows.through(step)
    return tuple(steps), rows


def _solve(prepared: Dataset, options: FitOptions, needs: Needs) -> tuple[Solution, Tally]:
    if len(prepared.columns) <= NARROW and not needs.rows_again:
        prepared.cache.expect_one_pass()  # the scan forms the whole covariance
    scan = scan_rows(prepared)
    require_enough_rows(scan, prepared.columns)
    solution = solve(prepared, scan.moments, options.method, needs.keep or options.keep, needs.whole_spectrum)
    if not solution.k:
        raise PcaError("no column varies, so there are no components")

    if constant := [prepared.columns[at] for at in np.flatnonzero(solution.scaling.constant)]:
        prepared.notes.append(Note(f"constant, so given weight 0: {listing(constant)}"))
    if options.components and options.components > solution.k:
        there_are = f"there are {counted(solution.k, 'component')}, not {options.components}"
        prepared.notes.append(Note(f"the rank is {solution.k}, so {there_are}"))
    prepared.notes.extend(about_giant_row(prepared, scan, solution))
    return solution, scan.tally


def _inputs_needed(columns: tuple[str, ...], steps: Sequence[Step]) -> tuple[str, ...]:
    """New data may lack a column that is dropped before any step has mixed it with others."""
    for step in steps:
        if step.mixes_columns:
            break
        columns = step.columns_after(columns)
    return columns
