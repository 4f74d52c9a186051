"""From the inputs to prepared rows and their model: the part that reduce, explain and check share."""

from collections.abc import Sequence
from dataclasses import replace

from pcacli.data.dataset import Dataset
from pcacli.data.roles import Roles, check_repeated_names, choose_roles, match_roles, require_same_width
from pcacli.data.screening import drop_suspects, screening_of
from pcacli.data.source import Rereading, Source
from pcacli.data.suspects.drop import DropSuspects
from pcacli.data.suspects.evidence import Scope
from pcacli.data.suspects.watch import Screening, Watch
from pcacli.errors import Note, listing, naming_file
from pcacli.model.model import Model
from pcacli.run.fit import Needs, fit
from pcacli.run.job import Item, Job
from pcacli.run.opening import open_inputs
from pcacli.run.related import Related, annotated
from pcacli.steps.plan import steps_for
from pcacli.system.drafts import Draft


def analyse(items: Sequence[Item], job: Job, needs: Needs) -> tuple[Dataset, Model]:
    """Open the inputs, and fit a model to them or take the saved one. The rows come prepared by it."""
    steps_for(job.fit_options)  # an unknown transform is bad usage, whatever the data holds
    model_file = draft_for_save_model(job)
    return analyse_source(open_inputs(items, job), job, needs, model_file)


def analyse_source(source: Source, job: Job, needs: Needs, model_file: Draft | None) -> tuple[Dataset, Model]:
    with naming_file(source.name):
        related = Related.of(source, job, needs.supplementary)
        if job.saved_model:
            model = job.saved_model
            rows = _rows_for_model(source, model, job, related)
            rows = model.prepare(annotated(rows, job, related, model.weights if needs.weighted else None))
        else:
            roles = choose_roles(source, related.names, needs_numbers=not related.categories)
            screening = screening_of(source, Scope.EVERYTHING, is_fit=True)
            needs = needs._replace(baseline=needs.baseline or model_file is not None)
            rows, model = fit(rows_of(source, roles, job, screening), job, needs, related)
    if model_file:
        from pcacli.model.save import save_model

        save_model(model, model_file)
    return rows, model


def draft_for_save_model(job: Job) -> Draft | None:
    """It comes first, so that a folder that cannot be written is found before the long work."""
    path = job.model_options.save_model
    if not path:
        return None
    from pcacli.model.save import draft_model_file

    return draft_model_file(path, job.outputs)


def rows_of(source: Source, roles: Roles, job: Job, screening: Screening) -> Dataset:
    """As they are read: on the job's cluster, if it has one that can reach them."""
    rows = Dataset.of(source, roles, Watch.of(screening), job.progress)
    if job.cluster is None or source.rereading == Rereading.IN_MEMORY or source.transposition is not None:
        return rows
    from pcacli.data.cluster import ClusterDataset

    return ClusterDataset.like(rows, job.cluster)


def _rows_for_model(source: Source, model: Model, job: Job, related: Related) -> Dataset:
    known = (*model.inputs, *model.labels, *model.ignored)
    require_same_width(source, model.inputs, known)
    roles = match_roles(source, model.inputs, model.ignored, model.reading.units, related.names)
    notes = check_repeated_names(source, roles.selection.numbers, known, "the model")
    fill_codes = model.reading.fill_codes
    screening = replace(
        screening_of(source, Scope.EVERYTHING, is_fit=False),
        known_codes={code for codes in fill_codes.values() for code in codes},
        is_settled=model.accounts_for,
    )
    rows = rows_of(source, roles, job, screening)
    rows.notes.extend(notes)
    if fill_codes and source.options.suspects != "keep":
        rows = rows.through(DropSuspects(fill_codes))
        rows.notes.append(Note(f"the model takes fill codes as missing in {listing(list(fill_codes))}"))
    screened, _ = drop_suspects(rows)
    return screened
