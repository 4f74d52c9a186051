"""The reduce command: rows to scores, or on to denoised rows."""

from collections.abc import Sequence
from functools import partial

from pcacli.errors import Note
from pcacli.formats.picture.format import needs_tiff
from pcacli.model.model import Fit
from pcacli.run import products
from pcacli.run.batch import Command
from pcacli.run.destination import Destination, require_rows_format
from pcacli.run.job import Item, Job, Summary
from pcacli.run.paths import is_picture_name
from pcacli.run.prepare import Needs, analyse, kept_fact


def reduce_command(job: Job, reconstruct: bool) -> Command:
    return Command(partial(reduce, reconstruct), partial(_suffix, job, reconstruct), require_rows_format)


def reduce(reconstruct: bool, items: Sequence[Item], job: Job) -> Summary:
    output = Destination.of(items, job, _suffix(job, reconstruct, items[0]))
    analysis = analyse(items, job, Needs(rows_again=job.writing.out_dir is None))
    fit, data, opened = analysis.fit, analysis.data, analysis.opened
    product = (products.denoised if reconstruct else products.scores)(fit, data.roles.numbers)
    view = opened.view if fit.recipe.rebuilds_pictures or not reconstruct else None
    tally, notes = output.write(opened, data, product, view)
    notes = analysis.all_notes(tally) + notes + (units_notes(fit) if reconstruct else [])
    return Summary(opened.source.name, [*analysis.facts(tally), kept_fact(fit.model)], notes)


def units_notes(fit: Fit) -> list[Note]:
    text = "the values are in snv units: scores do not hold each row's own mean and spread"
    return [Note(text)] * (fit.recipe.transform == "snv")


def _suffix(job: Job, reconstruct: bool, item: Item) -> str:
    if not is_picture_name(item.path) or not (reconstruct or job.reading.bands):
        return "csv"
    return "tif" if job.reading.bands or needs_tiff(item.path) else "png"
