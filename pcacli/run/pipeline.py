"""From the inputs to prepared rows and their model: the part that reduce, explain and check share."""

from collections.abc import Sequence

from pcacli.data.dataset import Dataset
from pcacli.data.roles import Roles, check_repeated_names, choose_roles, match_roles, require_same_width
from pcacli.data.source import Rereading, Source
from pcacli.errors import naming_file
from pcacli.model.model import Model
from pcacli.model.save import draft_model_file, save_model
from pcacli.run.fit import Needs, fit
from pcacli.run.job import Item, Job
from pcacli.run.opening import open_inputs
from pcacli.system.drafts import Draft


def analyse(items: Sequence[Item], job: Job, needs: Needs) -> tuple[Dataset, Model]:
    """Open the inputs, and fit a model to them or take the saved one. The rows come prepared by it."""
    model_file = draft_for_save_model(job)
    return analyse_source(open_inputs(items, job), job, needs, model_file)


def analyse_source(source: Source, job: Job, needs: Needs, model_file: Draft | None) -> tuple[Dataset, Model]:
    with naming_file(source.name):
        if job.saved_model:
            model = job.saved_model
            rows = model.prepare(_rows_for_model(source, model, job))
        else:
            roles = choose_roles(source)  # which columns are numbers, and which are labels
            rows, model = fit(rows_of(source, roles, job), job, needs)
    if model_file:
        save_model(model, model_file)
    return rows, model


def draft_for_save_model(job: Job) -> Draft | None:
    """It comes first, so that a folder that cannot be written is found before the long work."""
    path = job.model_options.save_model
    return draft_model_file(path, job.outputs) if path else None


def rows_of(source: Source, roles: Roles, job: Job) -> Dataset:
    """As they are read: on the job's cluster, if it has one that can reach them."""
    rows = Dataset.of(source, roles, job.progress)
    if job.cluster is None or source.rereading == Rereading.IN_MEMORY:
        return rows
    from pcacli.data.cluster import ClusterDataset

    return ClusterDataset.like(rows, job.cluster)


def _rows_for_model(source: Source, model: Model, job: Job) -> Dataset:
    known = (*model.inputs, *model.labels, *model.ignored)
    require_same_width(source, model.inputs, known)
    roles = match_roles(source, model.inputs, model.ignored)
    notes = check_repeated_names(source, roles.selection.numbers, known, "the model")
    rows = rows_of(source, roles, job)
    rows.notes.extend(notes)
    return rows
