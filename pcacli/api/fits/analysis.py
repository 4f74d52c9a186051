"""Rows and the fit that goes with them, whether made now or saved earlier."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from pcacli.api.data.dataset import Dataset
from pcacli.api.data.sources import Opened, open_items
from pcacli.api.fits.fitting import fit_dataset
from pcacli.api.fits.modelfile import read_model, write_model
from pcacli.api.fits.recipe import Fit, Recipe
from pcacli.api.job import Item, Job
from pcacli.api.tally import Tally
from pcacli.core.keep import Keep
from pcacli.core.model import Model
from pcacli.core.moments import NARROW
from pcacli.errors import Note, UsageError, blaming, counted, listing
from pcacli.settings import Fitting, Transform, flag
from pcacli.system.outputs import writing
from pcacli.tables.roles import Roles, choose_roles, match_roles

_SCALES = {"std": "scaled to unit variance", "pareto": "Pareto-scaled", "none": "not scaled"}


@dataclass(frozen=True)
class Needs:
    """What a command wants beyond the components that the user asked for."""

    keep: Keep | None = None
    whole_spectrum: bool = False
    rows_again: bool = True


@dataclass(eq=False)
class Analysis:
    opened: Opened
    data: Dataset
    fit: Fit
    notes: list[Note]
    fitted: Model | None = None  # as solved just now, with any further components
    tally: Tally | None = None

    def facts(self, tally: Tally) -> list[str]:
        source, recipe = self.opened.source, self.fit.recipe
        used = tally.used(recipe.missing)
        facts = [
            f"read: {source.name} ({source.form})",
            f"rows: {used:,} used" + f" of {tally.rows:,}" * (used < tally.rows),
            f"analysed: {counted(len(recipe.columns), 'column')} ({listing(recipe.columns)})",
        ]
        facts += [f"carried: {listing(self.data.roles.labels)}"] * bool(self.data.roles.labels)
        facts += [f"dropped: {listing(self.data.roles.dropped)}"] * bool(self.data.roles.dropped)
        return [*facts, scaling_fact(self.fit)]

    def all_notes(self, tally: Tally) -> list[Note]:
        return self.notes + tally.notes(self.fit.recipe.columns, self.fit.recipe.missing)


def scaling_fact(fit: Fit) -> str:
    scaling = fit.model.scaling
    steps = [fit.recipe.transform, "centred" if scaling.centred else "not centred", _SCALES[scaling.method]]
    return "scaling: " + ", ".join(
        filter(None, [*steps, "divisor n" * (not scaling.ddof), "whitened" * fit.model.whiten])
    )


def kept_fact(model: Model) -> str:
    return f"kept: {counted(model.k, 'component')}, {model.shares.sum():.1%} of the variance"


def analyse(items: Sequence[Item], job: Job, needs: Needs | None = None) -> Analysis:
    return analyse_opened(lambda recipe: open_items(items, job, recipe), job, needs or Needs())


def analyse_opened(open_source: Callable[[Recipe | None], Opened], job: Job, needs: Needs) -> Analysis:
    with ExitStack() as stack:
        # Opened first, so that a folder that cannot be written is found before the long work.
        stream = stack.enter_context(writing(job.models.save_model)) if job.models.save_model else None
        saved = saved_fit(job)
        opened = open_source(saved.recipe if saved else None)
        with blaming(opened.source.name):
            analysis = applied(opened, saved, job) if saved else _fitted(opened, job, needs)
        if stream:
            write_model(analysis.fit, stream)
    return analysis


def saved_fit(job: Job) -> Fit | None:
    if job.models.model is None:
        return None
    fixed = [name for name in job.fitting.given() if name not in ("components", "missing")]
    if fixed := fixed + ["columns"] * bool(job.reading.columns):
        raise UsageError(
            f"{flag(fixed[0])} would change the fit, which --model has fixed", "leave it out, or fit anew"
        )
    return adjusted(read_model(job.models.model), job.fitting)


def adjusted(fit: Fit, how: Fitting) -> Fit:
    """With fewer components, or another way with gaps."""
    if how.components and how.components > fit.k:
        raise UsageError(f"the model has only {counted(fit.k, 'component')}", "ask for fewer, or fit anew")
    return replace(
        fit, k=how.components or fit.k, recipe=replace(fit.recipe, missing=how.missing or fit.recipe.missing)
    )


def applied(opened: Opened, fit: Fit, job: Job) -> Analysis:
    roles = match_roles(opened.source, opened.reading, fit.recipe.inputs, fit.recipe.ignored)
    data = dataset(opened, roles, fit.recipe.transform, job, spooled=False)
    return Analysis(opened, data, fit, list(opened.source.notes_for(roles.selection)))


def dataset(opened: Opened, roles: Roles, transform: Transform | None, job: Job, spooled: bool) -> Dataset:
    source = opened.source
    if job.cluster is None or source.in_memory:
        return Dataset(source, roles, transform, spooled, job.progress)
    if source.once_only:
        raise UsageError("a cluster's workers cannot read a pipe", "give a file that they all see")
    from pcacli.api.data.cluster import ClusterDataset

    return ClusterDataset(source, roles, transform, False, job.progress, cluster=job.cluster)


def _fitted(opened: Opened, job: Job, needs: Needs) -> Analysis:
    source, reading = opened.source, opened.reading
    how = replace(job.fitting, scale="none") if opened.view and not job.fitting.scale else job.fitting
    roles = choose_roles(source, reading)
    one_pass = len(roles.numbers) <= NARROW and not how.top and how.missing not in ("mean", "impute")
    data = dataset(
        opened, roles, how.transform, job, spooled=needs.rows_again or source.once_only or not one_pass
    )
    model, columns, empty, means, tally, more = fit_dataset(
        data, how, needs.keep or Keep.asked(how), needs.whole_spectrum
    )
    # snv takes each row's mean and spread from all its columns, so those that --top drops are still needed.
    inputs = _without(roles.numbers, empty) if how.transform == "snv" else columns
    recipe = Recipe(
        inputs=inputs,
        columns=columns,
        labels=roles.labels,
        ignored=roles.dropped + _without(roles.numbers, inputs),
        na=reading.na,
        decimal=reading.decimal or source.decimal_to_remember(roles.selection),
        transform=how.transform,
        missing=how.missing or "exclude",
        transpose=opened.transpose,
        view=opened.view,
    )
    k = min(Keep.asked(how).among(model.eigenvalues, model.scaling.total_variance), model.k)
    fit = Fit(recipe, model if k == model.k else model.first(k), k, means, tally.rows)
    return Analysis(opened, data, fit, source.notes_for(roles.selection) + more, model, tally)


def _without(names: tuple[str, ...], unwanted: tuple[str, ...]) -> tuple[str, ...]:
    if names is unwanted:
        return ()
    known = set(unwanted)
    return tuple(name for name in names if name not in known)
