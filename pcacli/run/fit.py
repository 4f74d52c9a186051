"""Fit a model: learn each step from the output of those before it, then solve."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pcacli.data.dataset import Dataset
from pcacli.data.names import without
from pcacli.data.sample import Sample
from pcacli.data.screening import drop_suspects, suspects_first
from pcacli.data.vector import vector_of
from pcacli.errors import Note, PcaError, counted, listing
from pcacli.model.model import Model
from pcacli.model.reading import Reading
from pcacli.options import FitOptions
from pcacli.pca.column_stats import measure_columns
from pcacli.pca.method import Keep
from pcacli.pca.moments import NARROW
from pcacli.pca.scaling import Overflow, Scaling
from pcacli.pca.side import Side
from pcacli.pca.solution import Solution
from pcacli.pca.solve import solve_side
from pcacli.pca.suggest import chance_thresholds, is_quick_to_simulate
from pcacli.run.giant import about_giant_row
from pcacli.run.job import Job
from pcacli.run.related import Related, annotated
from pcacli.run.scan import Scan, require_enough_rows, scan_rows
from pcacli.steps.keep_columns import KeepColumns
from pcacli.steps.plan import replace_gap_step, steps_for
from pcacli.steps.step import Step, with_categories
from pcacli.system.lazy import Lazy

if TYPE_CHECKING:
    from pcacli.gate.baseline import Baseline

_COSTLY_SPECTRUM = 2500  # rows and columns
_LEADING = 20  # components of a large sparse table, unless more are asked for


class Needs(NamedTuple):
    """What a command wants of a fit, beyond the components that the user asked for."""

    keep: Keep | None = None
    whole_spectrum: bool = False
    leading_will_do: bool = False  # where that is costly, if they include all that beat chance
    rows_again: bool = True  # whether it will visit the rows afterwards
    baseline: bool = False  # whether new rows may be checked against it
    supplementary: tuple[str, ...] = ()  # columns to carry
    weighted: bool = False  # whether rows under a saved model are to have their weights too
    # How many components it will describe, once it has seen the spectrum. Those are the ones to rotate.
    described: Callable[[Solution], int] | None = None


def fit(as_read: Dataset, job: Job, needs: Needs, related: Related) -> tuple[Dataset, Model]:
    """The rows as the model prepares them, and the model."""
    vector = vector_of(as_read.source.vectors, as_read.columns)
    default_scale = "none" if vector else as_read.source.default_scale
    scale = job.fit_options.scale or ("std" if related.categories else default_scale)
    options = replace(job.fit_options, scale=scale, categories=related.categories)
    as_read.cache.expect_more_passes()
    screened, fill_codes = drop_suspects(as_read)
    filled = _without_empty_columns(screened)
    try:
        with suspects_first(as_read, may_fail=bool(options.transform or related.weights or job.sheet)):
            rows = annotated(filled, job, related, related.weights)
            steps, prepared = _learn_steps(rows, options)
            solution, scan, side = _solve(prepared, options, needs)
    except Overflow as error:
        error.hint += ", or use --transform log1p"
        raise

    k = min(options.keep.among(solution.eigenvalues, solution.scaling.total_variance), solution.k)
    if options.rotate and needs.described:
        k = min(needs.described(solution), solution.k)
    if options.missing in ("mean", "impute"):
        # From here on gaps are filled from the finished solution, just as the saved model will fill them.
        steps = replace_gap_step(steps, options.missing, solution.first(k))
    source = rows.source
    tally = scan.tally
    inputs = _inputs_needed(rows.columns, steps)
    model = Model(
        inputs=inputs,
        labels=rows.roles.own_labels,
        ignored=rows.roles.dropped + without(as_read.columns, inputs),
        reading=Reading.of(job.read_options, fill_codes, rows.roles.selection.units),
        convention=source.convention(rows.roles.selection.numbers),
        transposition=source.transposition,
        geometry=source.geometry.for_model() if source.geometry else None,
        vector=vector,
        steps=steps,
        columns=prepared.columns,
        solution=solution,
        k=k,
        rotate=options.rotate,
        weights=related.weights,
        robust=options.robust,
        row_count=tally.row_count,
        gap_share=tally.gap_share(len(prepared.columns)),
        baseline=_baseline(scan, side, solution.first(k)) if needs.baseline else None,
    )
    # The spool has been through these very steps, or the first of them, so that work is not done again.
    return replace(model.prepare(rows), tally=tally, moments=scan.moments), model


def _without_empty_columns(rows: Dataset) -> Dataset:
    """The first block, which is kept for the next pass, nearly always shows that there are none."""
    first = rows.first_block
    if not rows.columns or (first is not None and not np.isnan(first.values).all(axis=0).any()):
        return rows
    if rows.source.has_no_data and first is not None and np.isnan(first.values).all():
        return rows
    counts = measure_columns(rows.as_sparse()).counts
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
    for learn in steps_for(options):
        step = learn(rows, options)
        steps.append(step)
        rows = rows.through(step)
    return tuple(steps), rows


def _solve(prepared: Dataset, options: FitOptions, needs: Needs) -> tuple[Solution, Scan, Side]:
    if options.robust:
        from pcacli.run.outliers import without_outliers

        prepared = without_outliers(prepared, options)
    as_dense = prepared
    prepared = prepared.as_sparse()
    if len(prepared.columns) <= NARROW and not needs.rows_again:
        prepared.cache.expect_one_pass()  # the scan forms the whole covariance
    keep = needs.keep or options.keep
    scan = scan_rows(
        prepared, Sample.of if needs.baseline else None, None if needs.whole_spectrum else keep.least
    )
    fills_gaps = options.missing in ("mean", "impute")
    require_enough_rows(scan, prepared.columns, fills_gaps, prepared.source.has_no_data)
    scaling = Scaling.of(scan.moments, with_categories(options.method, prepared.steps))
    if not scaling.greatest_rank:
        raise _nothing_varies()
    side = Side.shorter(prepared, scan.moments, scaling)
    if side.is_too_large_to_form and needs.whole_spectrum:
        keep = Keep(max(options.keep.least, min(keep.least, _LEADING)), options.variance or 0)
        needs = needs._replace(whole_spectrum=False)
    elif needs.leading_will_do and side.size > _COSTLY_SPECTRUM and is_quick_to_simulate(scaling):
        floors = chance_thresholds(scaling) / scaling.total_variance
        keep = Keep(max(options.keep.least, keep.least), options.variance or keep.share, floors.tolist())
        needs = needs._replace(whole_spectrum=False)
    solution = solve_side(side, scaling, keep, needs.whole_spectrum)
    if not solution.k:
        raise _nothing_varies()
    if needs.described and (described := needs.described(solution)) > solution.k:
        solution = solve_side(side, scaling, Keep(described), needs.whole_spectrum)

    if constant := [prepared.columns[at] for at in np.flatnonzero(solution.scaling.constant)]:
        prepared.notes.append(Note(f"constant, so given weight 0: {listing(constant)}"))
    if options.components and options.components > solution.k:
        there_are = f"there are {counted(solution.k, 'component')}, not {options.components}"
        prepared.notes.append(Note(f"the rank is {solution.k}, so {there_are}"))
    prepared.notes.extend(about_giant_row(as_dense, scan, solution))
    return solution, scan, side


def _nothing_varies() -> PcaError:
    return PcaError("no column varies, so there are no components")


def _baseline(scan: Scan, side: Side, solution: Solution) -> Lazy[Baseline]:
    """From Python, it may never be asked for."""
    from pcacli.gate.baseline import Baseline
    from pcacli.pca.held_out import Folds

    assert isinstance(scan.tally.gathered, Sample)
    sample = scan.tally.gathered.rows()
    scan.tally.gathered = None
    folds = Folds.of(side, scan.moments, solution.scaling, sample.usable(), sample.usable_weights())
    is_large = side.is_costly_to_form(solution.scaling)
    return Lazy(
        partial(Baseline.of, scan.tally, sample, folds, solution, is_large), needs_table=folds.needs_table
    )


def _inputs_needed(columns: tuple[str, ...], steps: Sequence[Step]) -> tuple[str, ...]:
    """New data may lack a column that is dropped before any step has mixed it with others."""
    for step in steps:
        if step.mixes_columns:
            break
        columns = step.columns_after(columns)
    return columns
