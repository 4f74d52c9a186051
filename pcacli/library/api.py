"""`pcacli.fit` and `pcacli.load`: the commands' own path, with arrays and DataFrames in place of files."""

import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from copy import deepcopy
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np

from pcacli.data.dataset import Dataset
from pcacli.data.source import Source
from pcacli.data.tally import Tally
from pcacli.errors import Note, PcaWarning, UsageError, counted, naming_file
from pcacli.formats import is_data_name
from pcacli.gate.verdict import Verdict
from pcacli.library.given import (
    Data,
    as_rows_of_scores,
    open_in_memory,
    paths_in,
    sheet_of,
    with_index_as_label,
    with_named_columns,
)
from pcacli.library.returned import collect
from pcacli.model.model import Model
from pcacli.model.save import draft_model_file, save_model
from pcacli.options import CheckOptions, FitOptions, ModelOptions, ReadOptions, RunOptions, WriteOptions
from pcacli.pca.arrays import Floats
from pcacli.pca.solution import Dropped
from pcacli.run.checked import Checked
from pcacli.run.checking import Check
from pcacli.run.depth import depth_warnings
from pcacli.run.facts import notes_about
from pcacli.run.fit import Needs
from pcacli.run.job import Job
from pcacli.run.opening import open_inputs
from pcacli.run.paths import are_several
from pcacli.run.pipeline import analyse_source, draft_for_save_model
from pcacli.run.products import Product, Reconstructed, Scores
from pcacli.run.scores import open_scores, score_rows
from pcacli.run.start import Started, start
from pcacli.steps.plan import steps_for
from pcacli.system.lazy import Lazy
from pcacli.system.outputs import Outputs
from pcacli.system.protection import Protection

FilePath = str | os.PathLike[str]


def fit(source: Data, components: int | None = None, **options: Any) -> PCA:
    """Fit a path, a list of paths (as one data set), a table or an array, which is left unchanged.

    The options are those of the command line by their long names, such as `variance=0.9`, `scale="none"`,
    `label=["year"]` or `no_center=True`. Bad data raises `PcaError`; rows left out give a `PcaWarning`.
    """
    source = _given(source, options)
    job = _job({**options, "components": components}, takes_model_files=True)
    steps_for(job.fit_options)  # an unknown transform is bad usage, whatever the data holds
    with _start(source, job) as started:
        rows, model = _analyse(source, started)
        notes = started.notes + notes_about(rows, model, rows.tally or Tally())
        notes += depth_warnings(rows, model, started.job)
        _warn(notes)
        started.job.outputs.land()
    if not paths_in(source):
        model = _safe_from_changes(model, source, job)
    return PCA(model, [note.text for note in notes], job.read_options, _paths_read(source, started))


def load(path: FilePath) -> PCA:
    """Read a model that `save` or `--save-model` wrote."""
    from pcacli.model.load import load_model

    return PCA(load_model(os.fspath(path)), (), ReadOptions(), set())


class PCA:
    """A fitted model. Its methods give back the kind of table that they take, and a DataFrame for a path."""

    def __init__(
        self, model: Model, notes: Sequence[str], options: ReadOptions, paths_read: set[str]
    ) -> None:
        self._model = model
        # The model remembers what these chose. The others tell of one file only.
        remembered = replace(options, label=(), exclude=(), columns=(), exclude_rows=(), decimal=None)
        self._read_options = replace(
            remembered, sheet=None, table=None, header_row=None, lines=None, metadata=None, stack=False
        )
        self._paths_read = paths_read  # `save` must not touch them
        solution = model.kept
        self.notes = tuple(notes)  # what was decided while fitting
        self.columns: tuple[str, ...] = model.columns
        self.labels: tuple[str, ...] = model.labels
        self.rows_used: int = solution.scaling.count
        self.mean: Floats = solution.scaling.centre
        self.scale: Floats = solution.scaling.scales
        self.components: Floats = solution.components  # one row for each
        self.loadings: Floats = solution.loadings  # rotated, if the fit was
        self.eigenvalues: Floats = solution.eigenvalues
        self.variance_ratio: Floats = solution.shares
        self.total_variance: float = solution.scaling.total_variance

    def __repr__(self) -> str:
        sizes = f"{counted(len(self.eigenvalues), 'component')} of {counted(len(self.columns), 'column')}"
        return f"<PCA: {sizes}, {self.variance_ratio.sum():.1%} of the variance>"

    def project(self, source: Data, *, dtype: Any = None, unit_length: bool = False, **options: Any) -> Any:
        """Each row's scores; NaN where incomplete. Takes `components`, `missing` and reading options."""
        return self._apply(source, options, partial(Scores, unit_length=unit_length), dtype)

    def reconstruct(self, scores: Data, *, dtype: Any = None) -> Any:
        """Scores back in the original columns and units."""
        scores = as_rows_of_scores(with_named_columns(scores), self._model.k)
        with _start(scores, Job()) as started:
            self._paths_read |= _paths_read(scores, started)
            if started.items:
                source = open_scores(started.items, started.job, self._model)
            else:
                vector = self._model.vector
                source = open_in_memory(scores, started.job, [vector.name if vector else "PC1"])
            with naming_file(source.name):
                rows = score_rows(source, self._model, started.job)
                product = Reconstructed(self._model, len(rows.columns))
                result, _ = collect(rows, product, scores, _written_as(dtype))
        _warn(started.notes + source.notes)
        return result

    def check(self, source: Data, level: float = 0.99, **options: Any) -> Any:
        """A DataFrame with `t2`, `spe`, `outlier` and `cause` for each row, by the limits for new rows."""

        def checked(model: Model) -> Product:
            return Checked(model, CheckOptions(level).level, for_fitted_rows=False, in_full=False)

        return self._apply(source, options, checked)

    def verdict(
        self,
        source: Data,
        level: float = 0.99,
        *,
        tolerance: float | None = None,
        max_share: float | None = None,
        plot: FilePath | None = None,
        **options: Any,
    ) -> Verdict:
        """Could these rows have come from where the fitted ones did? What `pcacli check` concludes."""
        path = None if plot is None else os.fspath(plot)
        check_options = CheckOptions(level, tolerance, max_share, plot=path)
        with self._prepared(_given(source, options), options) as (started, rows, model):
            draft = started.job.outputs.draft(path) if path else None
            check = Check(rows, model, check_options, for_fitted_rows=False)
            check.count_rows()
            verdict = check.verdict
            if draft:
                draft.write(check.plot(draft.name))
            started.job.outputs.land()
        _warn(started.notes + notes_about(rows, model, check.tally) + check.notes())
        return verdict

    def save(self, path: FilePath) -> None:
        """Write the model as JSON, for `load` or `--model`."""
        protection = Protection(sorted(self._paths_read))
        protection.add_inputs(self._paths_read)
        with Outputs(protection) as outputs:
            save_model(self._model, draft_model_file(os.fspath(path), outputs))
            outputs.land()

    def _apply(
        self, source: Data, options: dict[str, Any], product_of: Callable[[Model], Product], dtype: Any = None
    ) -> Any:
        source = _given(source, options)
        with self._prepared(source, options) as (started, rows, model):
            product = product_of(model)
            result, tally = collect(rows, product, source, _written_as(dtype))
        _warn(started.notes + notes_about(rows, model, tally) + product.notes(tally))
        return result

    @contextmanager
    def _prepared(self, source: Data, options: dict[str, Any]) -> Iterator[tuple[Started, Dataset, Model]]:
        job = _job({**vars(self._read_options), **options}, takes_model_files=False)
        if refitting := job.options_that_refit(self._model):
            raise UsageError(f"{', '.join(sorted(refitting))} would change the fit")
        job = replace(job, saved_model=self._model.with_options(job.fit_options))
        with _start(source, job) as started:
            self._paths_read |= _paths_read(source, started)
            rows, model = _analyse(source, started)
            with naming_file(rows.source.name):
                yield started, rows, model


def _given(source: Data, options: dict[str, Any]) -> Data:
    source = with_named_columns(source)
    needs_names = options.get("metadata") is not None and not options.get("transpose")
    return with_index_as_label(source) if needs_names else source


def _written_as(dtype: Any) -> WriteOptions:
    name: Any = None if dtype is None else np.dtype(dtype).name
    return WriteOptions(dtype=name)


def _job(keywords: dict[str, Any], takes_model_files: bool) -> Job:
    """Sort the keywords into the groups of options."""
    for name, value in keywords.items():
        if isinstance(value, os.PathLike):
            keywords[name] = os.fspath(value)
    for name, opposite in (("center", "no_center"), ("no_header", "header")):
        if name in keywords:
            keywords[opposite] = not keywords.pop(name)

    def take(group: Any) -> Any:
        names = [field.name for field in fields(group) if field.name in keywords]
        return group(**{name: keywords.pop(name) for name in names})

    sheet = None
    if not isinstance(keywords.get("metadata"), str | None):
        sheet = sheet_of(keywords.pop("metadata"))
    job = Job(
        sheet=sheet,
        read_options=take(ReadOptions),
        fit_options=take(FitOptions),
        model_options=take(ModelOptions) if takes_model_files else ModelOptions(),
        run_options=take(RunOptions),
    )
    if keywords:
        raise TypeError(f"unknown option {next(iter(keywords))!r}")
    return job


def _start(source: Data, job: Job) -> AbstractContextManager[Started]:
    """Several paths, or a folder, are one data set."""
    paths = paths_in(source)
    if are_several(paths):
        job = replace(job, run_options=replace(job.run_options, combine=True))
    return start(paths, is_data_name, job)


def _analyse(source: Data, started: Started) -> tuple[Dataset, Model]:
    model_file = draft_for_save_model(started.job)
    return analyse_source(
        _open(source, started), started.job, Needs(rows_again=False, baseline=True), model_file
    )


def _open(source: Data, started: Started) -> Source:
    if started.items:
        return open_inputs(started.items, started.job)
    return open_in_memory(source, started.job)


def _safe_from_changes(model: Model, data: Data, job: Job) -> Model:
    """By the time that a check needs what the fit put off, the caller may have changed the data."""
    if not (model.baseline and model.baseline.needs_table):
        return model
    again = partial(_of_second_fit, deepcopy(data), replace(job, model_options=ModelOptions()))
    dropped = model.solution.dropped
    if dropped.is_deferred:
        dropped = Dropped(dropped.total, partial(again, lambda fit: fit.solution.dropped.squares), None)
    baseline = Lazy(partial(again, lambda fit: fit.baseline()))
    return replace(model, solution=replace(model.solution, dropped=dropped), baseline=baseline)


def _of_second_fit(data: Data, job: Job, take: Callable[[Any], Any]) -> Any:
    with _start(data, job) as started:
        _, model = _analyse(data, started)
        return take(model)


def _paths_read(source: Data, started: Started) -> set[str]:
    """The files and folders of a run, wherever the working folder moves to later."""
    paths = paths_in(source) + [item.path for item in started.items]
    return {os.path.realpath(path) for path in [*paths, started.job.read_options.metadata] if path}


def _warn(notes: Sequence[Note]) -> None:
    """Of those that are warnings, at the caller's own line."""
    frames = enumerate(traceback.walk_stack(sys._getframe()), 1)
    caller = next((depth for depth, (frame, _) in frames if frame.f_globals is not globals()), 1)
    for note in notes:
        if note.warning:
            warnings.warn(note.text, PcaWarning, stacklevel=caller)
