"""Read scores back, to reconstruct rows from them."""

from collections.abc import Sequence

from pcacli.data.dataset import Dataset
from pcacli.data.roles import Roles, match_roles
from pcacli.data.screening import screening_of
from pcacli.data.source import Rereading, Source
from pcacli.data.suspects.evidence import Scope
from pcacli.errors import PcaError, counted, listing
from pcacli.formats.format import Expectation
from pcacli.model.model import Model
from pcacli.pca.solution import component_names
from pcacli.run.job import Item, Job
from pcacli.run.opening import orient, read_inputs
from pcacli.run.pipeline import rows_of
from pcacli.steps.missing_exclude import ExcludeIncomplete


def open_scores(items: Sequence[Item], job: Job, model: Model) -> Source:
    """Its geometry is that of the rows that the scores stand for."""
    expected = Expectation(
        model.kept.score_names[:1], geometry=model.rebuilt_geometry, vector=model.vector, are_scores=True
    )
    source = read_inputs(items, job, job.read_options, expected)
    source.geometry = source.geometry or expected.geometry
    return orient(source, None)


def score_rows(source: Source, model: Model, job: Job) -> Dataset:
    """Missing scores cannot be filled: their rows stay empty, or are refused."""
    gap_step = ExcludeIncomplete() if model.gap_step.fills else model.gap_step
    screening = screening_of(source, Scope.NOTHING, is_fit=False)
    return rows_of(source, _score_roles(source, model), job, screening).through(gap_step)


def _score_roles(source: Source, model: Model) -> Roles:
    """PC1, PC2, ... as far as they go. An array or a picture has no names, so all its columns are scores."""
    prefix = model.kept.score_prefix
    columns = zip(source.names, source.profile.textual, strict=True)
    present = {name.upper() for name, is_text in columns if not is_text}
    k = 0
    while f"{prefix}{k + 1}" in present:
        k += 1
    is_stored_as_numbers = source.geometry is not None and not source.has_lines
    is_bare_array = (is_stored_as_numbers or source.rereading <= Rereading.CHEAP) and not source.has_own_names
    scores = source.names if is_bare_array else component_names(k, prefix)
    if source.vectors:
        scores = source.vectors[0].columns
    if not scores:
        hint = "give the scores that reduce wrote"
        raise PcaError(f"there is no column {prefix}1 among {listing(source.names)}", hint)
    most = model.solution.k
    if len(scores) > most:
        message = f"{len(scores)} scores here, but the model has {counted(most, 'component')}"
        raise PcaError(message, "is it the right model?")
    if stray := [name for name in component_names(most, prefix)[len(scores) :] if name in present]:
        hint = "keep the leading scores, with none left out"
        raise PcaError(f"there is a {stray[0]} but no {prefix}{len(scores) + 1}", hint)
    if model.rotate and len(scores) != model.k:
        message = f"{counted(len(scores), 'rotated score')} here, but {model.k} are rotated together"
        raise PcaError(message, "give all that reduce wrote, and the -k that it had")
    return match_roles(source, scores[: model.k], ignored=scores[model.k :])
