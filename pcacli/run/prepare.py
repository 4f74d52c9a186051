"""Rows and the fit that goes with them, whether made now or saved earlier."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pcacli.data.dataset import Dataset
from pcacli.data.names import without
from pcacli.data.roles import Roles, choose_roles, match_roles, repeats_by_order, require_same_width
from pcacli.data.tally import Tally
from pcacli.errors import Note, UsageError, counted, listing, naming_file
from pcacli.model.file import model_draft, write_model
from pcacli.model.model import Fit, Recipe
from pcacli.options import FitOptions, Transform
from pcacli.pca.method import Keep
from pcacli.pca.moments import NARROW
from pcacli.pca.solution import Solution
from pcacli.run.fit import fit_dataset
from pcacli.run.job import Item, Job
from pcacli.run.opening import Opened, open_items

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
    fitted: Solution | None = None  # as solved just now, with any further components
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
        """Once the rows have been read: the last of them may be the first to show the encoding."""
        about_reading = self.opened.source.notes_for(self.data.roles.selection)
        return about_reading + self.notes + tally.notes(self.fit.recipe.columns, self.fit.recipe.missing)


def scaling_fact(fit: Fit) -> str:
    scaling = fit.model.scaling
    steps = [fit.recipe.transform, "centred" if scaling.centred else "not centred", _SCALES[scaling.method]]
    return "scaling: " + ", ".join(
        filter(None, [*steps, "divisor n" * (not scaling.ddof), "whitened" * fit.model.whiten])
    )


def kept_fact(model: Solution) -> str:
    return f"kept: {counted(model.k, 'component')}, {model.shares.sum():.1%} of the variance"


def analyse(items: Sequence[Item], job: Job, needs: Needs | None = None) -> Analysis:
    return analyse_opened(lambda recipe: open_items(items, job, recipe), job, needs or Needs())


def analyse_opened(open_source: Callable[[Recipe | None], Opened], job: Job, needs: Needs) -> Analysis:
    # Drafted first, so that a folder that cannot be written is found before the long work.
    draft = model_draft(job.models.save_model, job.outputs) if job.models.save_model else None
    opened = open_source(job.saved.recipe if job.saved else None)
    with naming_file(opened.source.name):
        analysis = applied(opened, job.saved, job) if job.saved else _fitted(opened, job, needs)
    if draft:
        write_model(analysis.fit, draft)
    return analysis


def adjusted(fit: Fit, how: FitOptions) -> Fit:
    """With fewer components, or another way with gaps."""
    if how.components and how.components > fit.k:
        raise UsageError(f"the model has only {counted(fit.k, 'component')}", "ask for fewer, or fit anew")
    return replace(
        fit, k=how.components or fit.k, recipe=replace(fit.recipe, missing=how.missing or fit.recipe.missing)
    )


def applied(opened: Opened, fit: Fit, job: Job) -> Analysis:
    source, recipe = opened.source, fit.recipe
    known = (*recipe.inputs, *recipe.labels, *recipe.ignored)
    require_same_width(source, recipe.inputs, known)
    roles = match_roles(source, opened.reading, recipe.inputs, recipe.ignored)
    notes = repeats_by_order(source, roles.selection.numbers, known, "the model")
    return Analysis(opened, dataset(opened, roles, recipe.transform, job, spooled=False), fit, notes)


def dataset(opened: Opened, roles: Roles, transform: Transform | None, job: Job, spooled: bool) -> Dataset:
    source = opened.source
    if job.cluster is None or source.in_memory:
        return Dataset(source, roles, transform, spooled, job.progress)
    from pcacli.data.cluster import ClusterDataset

    return ClusterDataset(source, roles, transform, False, job.progress, cluster=job.cluster)


def _fitted(opened: Opened, job: Job, needs: Needs) -> Analysis:
    source, reading = opened.source, opened.reading
    how = replace(job.fitting, scale="none") if opened.view and not job.fitting.scale else job.fitting
    roles = choose_roles(source, reading)
    one_pass = len(roles.numbers) <= NARROW and not how.top and how.missing not in ("mean", "impute")
    is_read_again = needs.rows_again or source.once_only or not one_pass
    data = dataset(opened, roles, how.transform, job, spooled=is_read_again and not source.is_raw)
    model, columns, empty, means, tally, notes = fit_dataset(
        data, how, needs.keep or Keep.asked(how), needs.whole_spectrum
    )
    # snv takes each row's mean and spread from all its columns, so those that --top drops are still needed.
    inputs = without(roles.numbers, empty) if how.transform == "snv" else columns
    convention = source.convention(roles.selection.numbers)
    recipe = Recipe(
        inputs=inputs,
        columns=columns,
        labels=roles.labels,
        ignored=roles.dropped + without(roles.numbers, inputs),
        na=reading.na,
        decimal=convention.mark if convention else None,
        grouped=convention.grouped if convention else (),
        transform=how.transform,
        missing=how.missing or "exclude",
        transpose=opened.transpose,
        view=opened.view,
    )
    k = min(Keep.asked(how).among(model.eigenvalues, model.scaling.total_variance), model.k)
    kept = model if k == model.k else model.first(k)
    fit = Fit(recipe, kept, k, means, tally.rows, tally.gap_share(len(columns)))
    return Analysis(opened, data, fit, notes, model, tally)
