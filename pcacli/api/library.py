"""`pcacli.fit` and `pcacli.load`: the commands' own steps, with arrays and DataFrames in place of files."""

import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np

from pcacli.api.commands.batch import on_cluster
from pcacli.api.commands.reconstruct import SCORES, score_roles
from pcacli.api.data.dataset import Dataset
from pcacli.api.data.paths import find_items, is_data_name, of_one_kind
from pcacli.api.data.sources import Opened, open_data, open_items
from pcacli.api.fits.analysis import Analysis, Needs, adjusted, analyse_opened, applied
from pcacli.api.fits.modelfile import read_model, write_model
from pcacli.api.fits.recipe import Fit, Recipe
from pcacli.api.job import Job
from pcacli.api.results import products
from pcacli.api.tally import Tally
from pcacli.core.model import Dropped
from pcacli.core.rows import Floats
from pcacli.errors import Note, PcaError, PcaWarning, UsageError, blaming, counted
from pcacli.settings import Checking, Fitting, Models, Reading, Running
from pcacli.system.outputs import writing
from pcacli.tables.text.opening import Hints

Data = Any  # a path, a list of paths, a pandas DataFrame or an array
FilePath = str | os.PathLike[str]


def fit(source: Data, components: int | None = None, **options: Any) -> "PCA":
    """Fit a path, a list of paths (as one data set), a pandas DataFrame or an array, which is left unchanged.

    The options are those of the command line by their long names, such as `variance=0.9`, `scale="none"`,
    `label=["year"]` or `no_center=True`. Bad data raises `PcaError`; rows left out give a `PcaWarning`.
    """
    job = _job({**options, "components": components}, (Reading, Fitting, Models, Running))
    analysis = _analysed(source, job)
    result, dropped = analysis.fit, analysis.fit.full.dropped
    if dropped.is_deferred and dropped.values is None and not _paths(source):
        # By the time that a limit needs it, the caller may have changed the data.
        kept = deepcopy(source)
        later = Dropped(dropped.total, lambda: _analysed(kept, job).fit.full.dropped.squares, dropped.values)
        result = replace(result, full=replace(result.full, dropped=later))
    return PCA(result, _heeded(analysis.all_notes(analysis.tally or Tally())), job.reading)


def load(path: FilePath) -> "PCA":
    """Read a model that `save` or `--save-model` wrote."""
    return PCA(read_model(os.fspath(path)), (), Reading())


class PCA:
    """A fitted model. Its methods give an array for an array, and else a DataFrame with the labels."""

    def __init__(self, fit: Fit, notes: Sequence[str], reading: Reading) -> None:
        self._fit = fit
        self._reading = replace(reading, label=(), exclude=(), columns=(), sheet=None)  # the recipe has those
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
        if not _paths(scores) and np.ndim(scores) == 1 and len(scores) == self._fit.k:
            scores = np.atleast_2d(scores)  # one row
        opened = _open(scores, Job(), None, SCORES)
        with blaming(opened.source.name):
            data = Dataset(opened.source, score_roles(opened.source, opened.reading, self._fit))
        return _collected(scores, data, products.originals(self._fit, data.roles.numbers))[0]

    def check(self, source: Data, level: float = 0.99, **options: Any) -> Any:
        """A DataFrame with `t2`, `spe`, `outlier` and `cause` for each row, by the limits for new rows."""

        def verdicts(fit: Fit, read: tuple[str, ...]) -> products.Product:
            return products.verdicts(fit, read, fit.monitor(Checking(level).level, training=False))

        return self._apply(source, options, verdicts)

    def save(self, path: FilePath) -> None:
        """Write the model as JSON, for `load` or `--model`."""
        with writing(os.fspath(path)) as stream:
            write_model(self._fit, stream)

    def _apply(self, source: Data, options: dict[str, Any], product: Callable[..., products.Product]) -> Any:
        job = _job({**vars(self._reading), **options}, (Reading, Fitting, Running))
        if fixed := set(job.fitting.given()) - {"components", "missing"}:
            raise UsageError(f"{', '.join(sorted(fixed))} would change the fit")
        fit = adjusted(self._fit, job.fitting)
        with on_cluster(job) as job:
            opened = _open(source, job, fit.recipe)
            with blaming(opened.source.name):
                data = applied(opened, fit, job).data
            result, tally = _collected(source, data, product(fit, data.roles.numbers))
        _heeded(tally.notes(fit.recipe.columns, fit.recipe.missing))
        return result


def _job(options: dict[str, Any], groups: Sequence[Any]) -> Job:
    options = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in options.items()
    }
    for name, opposite in (("center", "no_center"), ("no_header", "header")):
        if name in options:
            options[opposite] = not options.pop(name)
    settings = {
        group.__name__.lower(): group(
            **{f.name: options.pop(f.name) for f in fields(group) if f.name in options}
        )
        for group in groups
    }
    if options:
        raise TypeError(f"unknown option {next(iter(options))!r}")
    return Job(**settings)


def _analysed(source: Data, job: Job) -> Analysis:
    with on_cluster(job) as job:
        return analyse_opened(partial(_open, source, job), job, Needs(rows_again=False))


def _paths(source: Data) -> list[str]:
    several = source if isinstance(source, list | tuple) else [source]
    return (
        [os.fspath(path) for path in several]
        if all(isinstance(path, str | os.PathLike) for path in several)
        else []
    )


def _open(source: Data, job: Job, recipe: Recipe | None, hints: Hints | None = None) -> Opened:
    if not (paths := _paths(source)):
        return open_data(source, job.reading, recipe)
    items, notes = of_one_kind(find_items(paths, is_data_name, None, None), paths)
    _heeded(notes)
    running = replace(job.running, combine=job.running.combine or len(items) > 1)
    return open_items(items, replace(job, running=running), recipe, hints)


def _collected(source: Data, data: Dataset, product: products.Product) -> tuple[Any, Tally]:
    total, outputs = Tally(), []
    for output, tally in data.map(product.make, "projecting"):
        total.add(tally)
        outputs.append(output)
    if not outputs:
        raise PcaError("there are no rows", file=data.source.name)
    is_frame = hasattr(source, "iloc")
    if not is_frame and not _paths(source) and not outputs[0].further:
        return np.concatenate([output.values for output in outputs]), total
    from pcacli.tables.frames import to_frame

    aligned = is_frame and data.source.names_tell_roles  # not transposed
    return to_frame(outputs, data.roles, product.names, source if aligned else None), total


def _heeded(notes: Iterable[Note]) -> list[str]:
    frames = enumerate(traceback.walk_stack(sys._getframe()), 1)
    caller = next((depth for depth, (frame, _) in frames if frame.f_globals is not globals()), 1)
    for note in (notes := list(notes)):
        if note.warning:
            warnings.warn(note.text, PcaWarning, stacklevel=caller)
    return [note.text for note in notes]
