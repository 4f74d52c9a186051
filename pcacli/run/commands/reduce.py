"""The reduce command: rows to scores, or on to denoised rows."""

from collections.abc import Sequence
from functools import partial

from pcacli.errors import UsageError
from pcacli.formats import format_by_name, format_for_rows
from pcacli.run.command import Command
from pcacli.run.depth import depth_warnings
from pcacli.run.destination import Destination
from pcacli.run.facts import facts_about, kept_fact, notes_about, notes_about_units
from pcacli.run.fit import Needs
from pcacli.run.job import Item, Job, Summary
from pcacli.run.pipeline import analyse
from pcacli.run.products import Denoised, Scores


def reduce_command(job: Job, reconstruct: bool) -> Command:
    if reconstruct and job.write_options.unit_length:
        raise UsageError("--unit-length is for scores, and --reconstruct writes rows", "give one of the two")
    return Command(
        run=partial(reduce, reconstruct),
        settings=("reduce", reconstruct),
        suffix=partial(_suffix, job, reconstruct),
        require_format=format_for_rows,
    )


def reduce(reconstruct: bool, items: Sequence[Item], job: Job) -> Summary:
    destination = Destination(items, job, _suffix(job, reconstruct, items[0]))
    rows, model = analyse(items, job, Needs(rows_again=not destination.reads_inputs_anew))
    about_fit = depth_warnings(rows, model, job)
    product = Denoised(model) if reconstruct else Scores(model, job.write_options.unit_length)
    tally, about_output = destination.write(rows, product)

    notes = notes_about(rows, model, tally) + about_fit + about_output
    if reconstruct:
        notes += notes_about_units(model)
    return Summary(rows.source.name, [*facts_about(rows, model, tally), kept_fact(model)], notes)


def _suffix(job: Job, reconstruct: bool, item: Item) -> str:
    return format_by_name(item.path).output_suffix(item.path, job.read_options, are_scores=not reconstruct)
