"""What a run tells of its rows and its model."""

from pcacli.data.dataset import Dataset
from pcacli.data.tally import Tally
from pcacli.errors import Note, counted, listing
from pcacli.model.model import Model

_SCALES = {"std": "scaled to unit variance", "pareto": "Pareto-scaled", "none": "not scaled"}


def facts_about(rows: Dataset, model: Model, tally: Tally) -> list[str]:
    tally = rows.tally or tally  # only a fit's own count has what --robust left out
    used = f"rows: {tally.used:,} used"
    if tally.left_out:
        used += f" of {tally.row_count:,}"
    if model.weights and rows.tally:
        used += f", weighted by '{model.weights}'"
    facts = [f"read: {rows.source.name} ({rows.source.form})", used, columns_fact(model)]
    if rows.roles.labels:
        facts.append(f"carried: {listing(rows.roles.labels)}")
    if rows.roles.dropped:
        facts.append(f"dropped: {listing(rows.roles.dropped)}")
    facts.append(scaling_fact(model))
    return facts


def notes_about(rows: Dataset, model: Model, tally: Tally) -> list[Note]:
    """Only once the rows have been read: the last of them may be the first to show the encoding."""
    notes = rows.source.notes_for(rows.roles.selection) + rows.roles.notes() + rows.notes
    if model.robust and rows.tally:
        unfilled = 0 if model.gap_step.fills else rows.tally.incomplete
        or_weightless = " or of weight 0" if model.weights else ""
        left_out = rows.tally.left_out - unfilled
        text = f"--robust fitted without {counted(left_out, 'row')} far from the majority{or_weightless}"
        notes.append(Note(text if left_out else "--robust found no row far from the majority"))
    if rows.source.has_no_data and tally.empty:
        notes.append(
            Note(f"{tally.empty:,} of {counted(tally.row_count, 'pixel')} have no data, and are left out")
        )
        tally = tally.without_empty_rows()
    if tally.incomplete:
        gaps = tally.about_gaps(model.columns)
        if model.gap_step.fills:
            notes.append(Note(f"{gaps}. The gaps are filled by --missing {model.gap_step.missing}"))
        else:
            notes.append(Note(f"{gaps}. They are left out (see --missing)", warning=True))
    return notes


def columns_fact(model: Model) -> str:
    return f"analysed: {counted(len(model.columns), 'column')} ({listing(model.columns)})"


def scaling_fact(model: Model) -> str:
    method = model.solution.scaling.method
    words = list(model.transforms)
    words.append("centred" if method.centred else "not centred")
    words.append(_SCALES[method.scale])
    if method.ddof == 0:
        words.append("divisor n")
    if method.whiten:
        words.append("whitened")
    if method.categories:
        words.append("categories as in FAMD")
    return f"scaling: {', '.join(words)}"


def kept_fact(model: Model) -> str:
    fact = f"kept: {counted(model.k, 'component')}, {model.kept.shares.sum():.1%} of the variance"
    return f"{fact}, rotated by {model.rotate}" if model.rotate else fact


def notes_about_units(model: Model) -> list[Note]:
    """For reconstructed rows."""
    step = model.last_irreversible_step
    notes = [Note(step.cannot_undo)] if step else []
    if model.solution.scaling.method.categories:
        notes.append(Note("a category comes back as a column for each level: the largest is the likeliest"))
    return notes
