"""The check command: which rows are unlike those of the fit, and whether there are too many."""

from collections.abc import Sequence
from functools import partial

from pcacli.api.commands.batch import Command
from pcacli.api.fits.analysis import Needs, analyse, kept_fact
from pcacli.api.job import Item, Job, Summary
from pcacli.api.results import products
from pcacli.api.results.sinks import destination
from pcacli.api.tally import Tally
from pcacli.errors import Note, PcaError, blaming, counted
from pcacli.settings import Checking, Missing


def check_command(checking: Checking) -> Command:
    return Command(partial(check, checking), lambda _: "csv")


def check(checking: Checking, items: Sequence[Item], job: Job) -> Summary:
    with destination(items, job, "csv") as output:
        analysis = analyse(items, job, Needs(rows_again=job.writing.out_dir is None))
        fit, data, name = analysis.fit, analysis.data, analysis.opened.source.name
        with blaming(name):
            monitor = fit.monitor(checking.level, training=job.models.model is None)
            tally, notes = output.write(
                analysis.opened, data, products.verdicts(fit, data.roles.numbers, monitor), None
            )
            judged = _judged(tally, fit.recipe.missing, fit.recipe.columns)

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


def _judged(tally: Tally, missing: Missing, columns: Sequence[str]) -> int:
    """A gate must not pass on data that it could not look at."""
    if not tally.rows:
        raise PcaError("there are no rows to check")
    if 2 * tally.used(missing) < tally.rows:
        hint = "fill the gaps with --missing mean or --missing impute"
        raise PcaError(f"{tally.about_gaps(columns)}. Over half cannot be checked", hint)
    return tally.used(missing)
