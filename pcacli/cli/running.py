"""Run a command over its inputs, tell the user how it went, and set the exit code."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

import typer

from pcacli.cli.ledger import Ledger
from pcacli.cli.messages import ProgressBar, show, show_error, show_notes
from pcacli.errors import Note, PcaError
from pcacli.run.batch import run_batch
from pcacli.run.command import Command, JointOutput
from pcacli.run.job import Item, Job, Summary
from pcacli.run.start import start
from pcacli.run.update import Recipes, outputs_of_one_run
from pcacli.system.pipes import ReaderGone

_DONE = 0
_FAILED = 1
_DID_NOT_PASS = 3


def run(command: Command, paths: Sequence[str], job: Job) -> None:
    command.require_formats(job)
    bar = ProgressBar(job.write_options.quiet)
    job = replace(job, progress=bar, is_live=command.is_live(job))
    with closing(bar), start(paths, command.reads, job, command.further_outputs) as (items, job, notes):
        show_notes(notes, job.write_options.quiet)
        if command.is_batch(paths, job):
            code = _run_each(command, items, job, bar)
        else:
            code = _run_once(command, items, job, bar)
    raise typer.Exit(code)


class _Joint:
    """A command's joint output, if it has one, drafted before the long work."""

    def __init__(self, output: JointOutput | None, job: Job) -> None:
        self._output = output
        self._summaries: list[Summary] = []
        self.draft = job.outputs.draft(output.path) if output else None

    def add(self, summary: Summary) -> None:
        if self._output:
            self._summaries.append(summary)

    def write(self) -> None:
        if self._output and self.draft:
            self.draft.write(self._output.content(self._summaries))


def _run_once(command: Command, items: list[Item], job: Job, bar: ProgressBar) -> int:
    quiet = job.write_options.quiet
    recipes = Recipes(command, job)
    recipe = recipes.of(items)
    if job.write_options.update and recipes.passes_over(recipe, outputs_of_one_run(command, items, job)):
        show_notes([Note("the output is up to date")], quiet)
        return _DONE
    joint = _Joint(command.joint_output, job)
    try:
        summary = command.run(items, job)
    except ReaderGone:  # it has had what it wanted, and any model is whole
        job.outputs.land()
        return _DONE
    bar.close()
    if not quiet:
        show(summary.facts)
    show_notes(summary.notes, quiet)
    if summary.text:
        job.outputs.draft("-").write(summary.text.encode(errors="replace"))
    joint.add(summary)
    joint.write()
    job.outputs.recipe = None if summary.gate_failed else recipe
    job.outputs.land()
    return _DID_NOT_PASS if summary.gate_failed else _DONE


def _run_each(command: Command, items: list[Item], job: Job, bar: ProgressBar) -> int:
    ledger = Ledger()
    joint = _Joint(command.joint_output, job)
    shared_path = job.write_options.output if command.prints_text else None
    shared = job.outputs.draft(shared_path or "-")
    with shared.open() as stream, closing(run_batch(command, items, job)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, PcaError):
                bar.close()
                show_error(outcome, one_line=True)
                ledger.failed += 1
                continue
            text = outcome.text
            if text or any(note.warning for note in outcome.notes):
                bar.close()
            show_notes(outcome.notes, quiet=True, file=outcome.file)
            if command.has_header_line and ledger.done:
                _, _, text = text.partition("\n")
            if text:
                stream.write(text.encode(errors="replace"))
                stream.flush()
            ledger.add(outcome)
            joint.add(outcome)
    bar.close()

    if not ledger.failed:
        joint.write()
        job.outputs.land()
    elif (lacking := joint.draft or shared).temporary:
        warning = Note(f"{lacking.name} is not written, since it would lack some files", warning=True)
        show_notes([warning], quiet=True)
    if not job.write_options.quiet:
        show_notes(ledger.common_notes(), quiet=False)
        show([ledger.last_line()])
    if ledger.failed:
        return _FAILED
    return _DID_NOT_PASS if ledger.did_not_pass else _DONE
