"""The check command: which rows are unlike those of the fit, and whether there are too many."""

import math
from collections.abc import Sequence
from functools import partial

from pcacli.data.tally import Tally
from pcacli.errors import Note, PcaError, counted, naming_file
from pcacli.formats.writers import format_for
from pcacli.model.model import Fit
from pcacli.options import CheckOptions
from pcacli.run import products
from pcacli.run.batch import Command
from pcacli.run.destination import Destination
from pcacli.run.job import Item, Job, Summary
from pcacli.run.prepare import Needs, analyse, kept_fact


def check_command(checking: CheckOptions) -> Command:
    return Command(partial(check, checking), lambda _: "csv", format_for)


def check(checking: CheckOptions, items: Sequence[Item], job: Job) -> Summary:
    output = Destination.of(items, job, "csv", stop_with_reader=False)  # the verdict needs every row
    analysis = analyse(items, job, Needs(rows_again=job.writing.out_dir is None))
    fit, data, name = analysis.fit, analysis.data, analysis.opened.source.name
    with naming_file(name):
        monitor = fit.monitor(checking.level, training=job.saved is None)
        verdicts = products.verdicts(fit, data.roles.numbers, monitor)
        tally, notes = output.write(analysis.opened, data, verdicts, None)
        judged = _judged(tally, fit)
    notes += verdicts.notes(tally)

    flagged = tally.causes.total()
    failed = flagged / judged > checking.max_share
    shares = f"{flagged / judged:.1%}; {100 * checking.max_share:g}% allowed"
    verdict = f"{flagged:,} of {counted(judged, 'row')} flagged ({shares})"
    for column, count in tally.causes.most_common(1):
        verdict += f", most often for '{fit.recipe.columns[column]}' ({count:,})"
    limits = f"{100 * checking.level:g}% limits: T² {monitor.t2_limit:.8g}, SPE {monitor.spe_limit:.8g}"
    facts = [
        *analysis.facts(tally),
        kept_fact(fit.model),
        limits,
        *[f"check passed: {verdict}"] * (not failed),
    ]
    notes = analysis.all_notes(tally) + notes + [Note(f"check failed: {verdict}", warning=True)] * failed
    return Summary(name, facts, notes, gate_failed=failed)


def _judged(tally: Tally, fit: Fit) -> int:
    """A gate must not pass on data that it could not look at. A filled gap looks like a healthy value."""
    if not tally.rows:
        raise PcaError("there are no rows to check")
    columns, excludes = fit.recipe.columns, fit.recipe.missing == "exclude"
    if 2 * tally.incomplete > tally.rows and (excludes or not _gaps_are_usual(tally, fit)):
        hint = (
            "mend the file. If such gaps are usual, fit on data that has them, with --missing mean or impute"
        )
        raise PcaError(f"{tally.about_gaps(columns)}. Over half cannot be checked", hint)
    if tally.empty == tally.rows:
        raise PcaError("there are no values to check")
    return tally.rows - (tally.incomplete if excludes else tally.empty)


def _gaps_are_usual(tally: Tally, fit: Fit) -> bool:
    """Whether the fitted rows had about as many. In a wide table, most healthy rows may have one."""
    share = tally.gap_share(len(fit.recipe.columns))
    if fit.gap_share is None:
        return share <= 0.5
    cells = tally.rows * len(fit.recipe.columns)
    chance = 3 * math.sqrt(fit.gap_share / cells)
    return share <= 2 * fit.gap_share + chance and 2 * (1 - share) >= 1 - fit.gap_share
