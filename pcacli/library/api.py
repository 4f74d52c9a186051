"""`pcacli.fit` and `pcacli.load`: the commands' own steps, with arrays and DataFrames in place of files."""

import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np

from pcacli.data.dataset import Dataset
from pcacli.data.tally import Tally
from pcacli.errors import Note, PcaWarning, UsageError, counted, decoding, naming_file
from pcacli.formats.csv.reader import Hints
from pcacli.library.returned import returned
from pcacli.model.file import model_draft, read_model, write_model
from pcacli.model.model import Fit, Recipe
from pcacli.options import CheckOptions, FitOptions, ModelOptions, ReadOptions, RunOptions
from pcacli.pca.rows import Floats
from pcacli.pca.solution import Dropped
from pcacli.run import products
from pcacli.run.commands.reconstruct import SCORES, score_roles
from pcacli.run.job import Job
from pcacli.run.opening import Opened, open_data, open_items
from pcacli.run.paths import are_several, is_data_name, paths_in
from pcacli.run.prepare import Analysis, Needs, adjusted, analyse_opened, applied
from pcacli.run.start import Start, started
from pcacli.system.outputs import Outputs
from pcacli.system.protection import Protection

Data = Any  # a path, a list of paths, a table of pandas, Arrow or polars, or an array
FilePath = str | os.PathLike[str]


def fit(source: Data, components: int | None = None, **options: Any) -> "PCA":
    """Fit a path, a list of paths (as one data set), a table or an array, which is left unchanged.

    The options are those of the command line by their long names, such as `variance=0.9`, `scale="none"`,
    `label=["year"]` or `no_center=True`. Bad data raises `PcaError`; rows left out give a `PcaWarning`.
    """
    source = _as_table(source)
    job = _job({**options, "components": components}, (ReadOptions, FitOptions, ModelOptions, RunOptions))
    with _started(source, job) as start:
        analysis = _analysed(source, start)
        notes = _heeded(start.notes + analysis.all_notes(analysis.tally or Tally()))
        start.job.outputs.land()
    result, dropped = analysis.fit, analysis.fit.full.dropped
    if dropped.is_deferred and dropped.values is None and not paths_in(source):
        # By the time that a limit needs it, the caller may have changed the data.
        squares = partial(_dropped_squares, deepcopy(source), replace(job, models=ModelOptions()))
        later = Dropped(dropped.total, squares, dropped.values)
        result = replace(result, full=replace(result.full, dropped=later))
    return PCA(result, notes, job.reading, _read(source, start))


def load(path: FilePath) -> "PCA":
    """Read a model that `save` or `--save-model` wrote."""
    return PCA(read_model(os.fspath(path)), (), ReadOptions(), set())


class PCA:
    """A fitted model. Its methods give back the kind of table that they take, and a DataFrame for a path."""

    def __init__(self, fit: Fit, notes: Sequence[str], reading: ReadOptions, inputs: set[str]) -> None:
        self._fit = fit
        # The recipe has these.
        self._reading = replace(reading, label=(), exclude=(), columns=(), sheet=None, decimal=None)
        self._inputs = inputs  # the files and folders that it has read, which `save` must not touch
        self.notes = tuple(notes)  # what was decided while fitting
        self.columns: tuple[str, ...] = fit.recipe.columns
        self.labels: tuple[str, ...] = fit.recipe.labels
        self.rows_used: int = fit.model.scaling.count
        self.mean: Floats = fit.model.scaling.mean
        self.scale: Floats = fit.model.scaling.scale
        self.components: Floats = fit.model.components  # one row for each
        self.eigenvalues: Floats = fit.model.eigenvalues
        self.variance_ratio: Floats = fit.model.shares
        self.total_variance: float = fit.model.scaling.total_variance

    def __repr__(self) -> str:
        sizes = f"{counted(len(self.eigenvalues), 'component')} of {counted(len(self.columns), 'column')}"
        return f"<PCA: {sizes}, {self.variance_ratio.sum():.1%} of the variance>"

    def project(self, source: Data, **options: Any) -> Any:
        """Each row's scores; NaN where incomplete. Takes `components`, `missing` and reading options."""
        return self._apply(source, options, products.scores)

    def reconstruct(self, scores: Data) -> Any:
        """Scores back in the original columns and units."""
        scores = _as_rows(_as_table(scores), self._fit.k)
        with _started(scores, Job()) as start:
            self._inputs |= _read(scores, start)
            opened = _open(scores, start, None, SCORES)
            with naming_file(opened.source.name):
                data = Dataset(opened.source, score_roles(opened.source, opened.reading, self._fit))
                result, _ = returned(scores, data, products.originals(self._fit, data.roles.numbers))
        _heeded(start.notes + opened.source.notes)
        return result

    def check(self, source: Data, level: float = 0.99, **options: Any) -> Any:
        """A DataFrame with `t2`, `spe`, `outlier` and `cause` for each row, by the limits for new rows."""

        def verdicts(fit: Fit, read: tuple[str, ...]) -> products.Product:
            return products.verdicts(fit, read, fit.monitor(CheckOptions(level).level, training=False))

        return self._apply(source, options, verdicts)

    def save(self, path: FilePath) -> None:
        """Write the model as JSON, for `load` or `--model`."""
        protection = Protection(sorted(self._inputs))
        protection.add_inputs(self._inputs)
        with Outputs(protection) as outputs:
            write_model(self._fit, model_draft(os.fspath(path), outputs))
            outputs.land()

    def _apply(self, source: Data, options: dict[str, Any], product: Callable[..., products.Product]) -> Any:
        source = _as_table(source)
        job = _job({**vars(self._reading), **options}, (ReadOptions, FitOptions, RunOptions))
        if fixed := job.options_that_refit():
            raise UsageError(f"{', '.join(sorted(fixed))} would change the fit")
        fit = adjusted(self._fit, job.fitting)
        with _started(source, job) as start:
            self._inputs |= _read(source, start)
            opened = _open(source, start, fit.recipe)
            with naming_file(opened.source.name):
                analysis = applied(opened, fit, start.job)
                made = product(fit, analysis.data.roles.numbers)
                result, tally = returned(source, analysis.data, made)
        _heeded(start.notes + analysis.all_notes(tally) + made.notes(tally))
        return result


def _job(options: dict[str, Any], groups: Sequence[Any]) -> Job:
    options = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in options.items()
    }
    for name, opposite in (("center", "no_center"), ("no_header", "header")):
        if name in options:
            options[opposite] = not options.pop(name)
    settings = {
        group.title.lower(): group(
            **{f.name: options.pop(f.name) for f in fields(group) if f.name in options}
        )
        for group in groups
    }
    if options:
        raise TypeError(f"unknown option {next(iter(options))!r}")
    return Job(**settings)


def _started(source: Data, job: Job) -> AbstractContextManager[Start]:
    """Several paths, or a folder, are one data set."""
    paths = paths_in(source)
    combine = job.running.combine or are_several(paths)
    return started(paths, is_data_name, replace(job, running=replace(job.running, combine=combine)))


def _analysed(source: Data, start: Start) -> Analysis:
    return analyse_opened(partial(_open, source, start), start.job, Needs(rows_again=False))


def _dropped_squares(source: Data, job: Job) -> float:
    with _started(source, job) as start:
        return _analysed(source, start).fit.full.dropped.squares


def _read(source: Data, start: Start) -> set[str]:
    """The files and folders of a run, wherever the working folder moves to later."""
    return {os.path.realpath(path) for path in (*paths_in(source), *(item.path for item in start.items))}


def _open(source: Data, start: Start, recipe: Recipe | None, hints: Hints | None = None) -> Opened:
    if start.items:
        return open_items(start.items, start.job, recipe, hints)
    return open_data(source, start.job.reading, recipe)


def _as_table(source: Data) -> Data:
    """What has names, but is not a table yet: a dict of columns, a list of records or a Dask DataFrame."""
    if hasattr(source, "iloc") and hasattr(type(source), "compute"):
        return source.compute()
    first = source[0] if isinstance(source, list | tuple) and source else source
    if not (isinstance(first, Mapping) or (first is not source and hasattr(first, "iloc"))):
        return source
    import pandas as pd

    with decoding("the columns"):
        return pd.DataFrame(source)


def _as_rows(scores: Data, k: int) -> Data:
    """One row may come flat. As a Series that names its scores, it goes by those names."""
    if paths_in(scores) or len(getattr(scores, "shape", ())) > 1 or np.ndim(scores) != 1:
        return scores
    if hasattr(scores, "iloc") and "PC1" in scores.index:
        return scores.to_frame().T.infer_objects()
    return np.atleast_2d(scores) if len(scores) == k else scores


def _heeded(notes: Iterable[Note]) -> list[str]:
    frames = enumerate(traceback.walk_stack(sys._getframe()), 1)
    caller = next((depth for depth, (frame, _) in frames if frame.f_globals is not globals()), 1)
    for note in (notes := list(notes)):
        if note.warning:
            warnings.warn(note.text, PcaWarning, stacklevel=caller)
    return [note.text for note in notes]
