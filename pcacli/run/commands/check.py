"""The check command: which rows are unlike those of the fit, and whether the file is."""

import os
from collections.abc import Sequence
from functools import partial

from pcacli.errors import Note, UsageError, counted, naming_file
from pcacli.formats import format_for_table, require_suffix
from pcacli.gate.verdict import batch_as_json
from pcacli.options import CheckOptions
from pcacli.run.checking import Check
from pcacli.run.command import Command, JointOutput
from pcacli.run.destination import Destination
from pcacli.run.facts import facts_about, kept_fact, notes_about
from pcacli.run.fit import Needs
from pcacli.run.job import Item, Job, Summary
from pcacli.run.paths import stem
from pcacli.run.pipeline import analyse
from pcacli.system.drafts import STANDARD_OUTPUT

_MOST_SHOWN = 20


def check_command(options: CheckOptions, job: Job, is_batch: bool) -> Command:
    _require_sense(options, job, is_batch)
    return Command(
        run=partial(check, options, is_batch),
        settings=options,
        suffix=lambda _: "csv",
        require_format=format_for_table,
        side_outputs=() if is_batch else (options.plot,),
        joint_output=JointOutput(options.verdict, partial(_verdicts, is_batch)) if options.verdict else None,
    )


def check(options: CheckOptions, is_batch: bool, items: Sequence[Item], job: Job) -> Summary:
    destination = Destination(items, job, "csv", stop_with_reader=False)  # the verdict needs every row
    plot = job.outputs.draft(_plot_path(options.plot, is_batch, job)) if options.plot else None
    rows, model = analyse(items, job, Needs(rows_again=not destination.reads_inputs_anew))
    with naming_file(rows.source.name):
        checked = Check(rows, model, options, for_fitted_rows=job.saved_model is None)
        tally, about_output = destination.write(rows, checked.product)
        checked.tally.add(tally)
        verdict = checked.verdict
    if plot:
        plot.write(checked.plot(plot.name))

    limits = f"{100 * options.level:g}% limits: T² {verdict.t2_limit:.8g}, SPE {verdict.spe_limit:.8g}"
    facts = [*facts_about(rows, model, tally), kept_fact(model), limits]
    notes = notes_about(rows, model, tally) + about_output + checked.notes()
    if verdict.passed:
        facts.append(f"check passed: {checked.about_flagged_rows()}")
    else:
        notes += [Note(line, warning=True) for line in _failure(checked)]
    return Summary(rows.source.name, facts, notes, verdict=verdict)


def _require_sense(options: CheckOptions, job: Job, is_batch: bool) -> None:
    require_suffix(options.verdict, [".json"], "a verdict", "a verdict is JSON, so name it .json")
    if options.tolerance is not None and job.model_options.model is None:
        raise UsageError(
            "--tolerance is for a file that is held against a saved fit", "name one with --model"
        )
    prints_rows = not job.write_options.out_dir and (job.write_options.output or "-") in STANDARD_OUTPUT
    if options.verdict in STANDARD_OUTPUT and prints_rows:
        raise UsageError(
            "the rows and the verdict cannot share standard output", "add -o FILE, or -o /dev/null"
        )
    if is_batch and options.plot and os.path.dirname(options.plot):
        hint = "give only a name, such as spe.png: it ends the name of each plot under --out-dir"
        raise UsageError("several inputs cannot share one plot", hint)


def _plot_path(name: str, is_batch: bool, job: Job) -> str:
    output = job.write_options.output
    return f"{stem(output)}.{name}" if is_batch and output else name


def _failure(checked: Check) -> list[str]:
    findings = checked.verdict.findings
    lines = [f"check failed: {finding.message}" for finding in findings[:_MOST_SHOWN]]
    if len(findings) > _MOST_SHOWN:
        lines.append(f"and {counted(len(findings) - _MOST_SHOWN, 'more finding')}; --verdict lists them all")
    if any(finding.test == "flagged" for finding in findings):
        lines.append(f"furthest out: {checked.worst_rows()}")
    return lines


def _verdicts(is_batch: bool, summaries: Sequence[Summary]) -> bytes:
    verdicts = [summary.verdict for summary in summaries if summary.verdict is not None]
    text = batch_as_json(verdicts) if is_batch else verdicts[0].as_json()
    return text.encode(errors="replace")
