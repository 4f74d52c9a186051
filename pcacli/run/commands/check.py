"""The check command: which rows are unlike those of the fit, and whether there are too many."""

import math
from collections.abc import Sequence
from functools import partial

from pcacli.data.tally import Tally
from pcacli.errors import Note, PcaError, counted, naming_file
from pcacli.formats import format_for_table
from pcacli.model.model import Model
from pcacli.options import CheckOptions
from pcacli.run.command import Command
from pcacli.run.destination import Destination
from pcacli.run.facts import facts_about, kept_fact, notes_about
from pcacli.run.fit import Needs
from pcacli.run.job import Item, Job, Summary
from pcacli.run.pipeline import analyse
from pcacli.run.products import Checked


def check_command(options: CheckOptions) -> Command:
    return Command(run=partial(check, options), suffix=lambda _: "csv", require_format=format_for_table)


def check(options: CheckOptions, items: Sequence[Item], job: Job) -> Summary:
    destination = Destination(items, job, "csv", stop_with_reader=False)  # the verdict needs every row
    rows, model = analyse(items, job, Needs(rows_again=not destination.reads_inputs_anew))
    with naming_file(rows.source.name):
        monitor = model.monitor(options.level, for_fitted_rows=job.saved_model is None)
        product = Checked(model, monitor)
        tally, about_output = destination.write(rows, product)
        judged = _count_judged(tally, model)

    limits = f"{100 * options.level:g}% limits: T² {monitor.t2_limit:.8g}, SPE {monitor.spe_limit:.8g}"
    facts = [*facts_about(rows, model, tally), kept_fact(model), limits]
    notes = notes_about(rows, model, tally) + about_output + product.notes(tally)
    has_failed = tally.causes.total() / judged > options.max_share
    verdict = _verdict(tally, judged, model, options)
    if has_failed:
        notes.append(Note(f"check failed: {verdict}", warning=True))
    else:
        facts.append(f"check passed: {verdict}")
    return Summary(rows.source.name, facts, notes, gate_failed=has_failed)


def _verdict(tally: Tally, judged: int, model: Model, options: CheckOptions) -> str:
    flagged = tally.causes.total()
    shares = f"{flagged / judged:.1%}; {100 * options.max_share:g}% allowed"
    verdict = f"{flagged:,} of {counted(judged, 'row')} flagged ({shares})"
    for column, count in tally.causes.most_common(1):
        verdict += f", most often for '{model.columns[column]}' ({count:,})"
    return verdict


def _count_judged(tally: Tally, model: Model) -> int:
    """A gate must not pass on data that it could not look at. A filled gap looks like a healthy value."""
    if not tally.row_count:
        raise PcaError("there are no rows to check")
    fills = model.gap_step.fills
    if 2 * tally.incomplete > tally.row_count and not (fills and _gaps_are_usual(tally, model)):
        raise PcaError(
            f"{tally.about_gaps(model.columns)}. Over half cannot be checked",
            "mend the file. If such gaps are usual, fit on data that has them, with --missing mean or impute",
        )
    if tally.empty == tally.row_count:
        raise PcaError("there are no values to check")
    return tally.row_count - tally.empty if fills else tally.used


def _gaps_are_usual(tally: Tally, model: Model) -> bool:
    """Whether the fitted rows had about as many. In a wide table, most healthy rows may have one."""
    share = tally.gap_share(len(model.columns))
    usual = model.gap_share
    if usual is None:
        return share <= 0.5
    chance = 3 * math.sqrt(usual / (tally.row_count * len(model.columns)))
    return share <= 2 * usual + chance and 2 * (1 - share) >= 1 - usual
