"""Run a command over its inputs, tell the user how it went, and set the exit code."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

import typer

from pcacli.cli.ledger import Ledger
from pcacli.cli.messages import ProgressBar, show, show_error, show_notes
from pcacli.errors import Note, PcaError
from pcacli.run.batch import Command, is_batch, outcomes, require_formats
from pcacli.run.job import Item, Job
from pcacli.run.start import started
from pcacli.system.pipes import ReaderGone

_FAILED, _DID_NOT_PASS = 1, 3


def run(command: Command, paths: Sequence[str], job: Job, has_header_line: bool = False) -> None:
    require_formats(command, job)
    bar = ProgressBar(job.writing.quiet)
    with ExitStack() as stack:
        stack.callback(bar.hide)
        start = started(paths, command.reads, replace(job, progress=bar), command.side_outputs)
        items, job, notes = stack.enter_context(start)
        show_notes(notes, job.writing.quiet)
        if is_batch(command, paths, job):
            code = _run_each(command, items, job, bar, has_header_line)
        else:
            code = _run_once(command, items, job, bar)
    raise typer.Exit(code)


def _run_once(command: Command, items: list[Item], job: Job, bar: ProgressBar) -> int:
    try:
        summary = command.run(items, job)
    except ReaderGone:  # it has had what it wanted, and any model is whole
        job.outputs.land()
        return 0
    bar.hide()
    if not job.writing.quiet:
        show(summary.facts)
    show_notes(summary.notes, job.writing.quiet)
    if summary.text:
        job.outputs.draft("-").write(summary.text.encode(errors="replace"))
    job.outputs.land()
    return _DID_NOT_PASS if summary.gate_failed else 0


def _run_each(command: Command, items: list[Item], job: Job, bar: ProgressBar, has_header_line: bool) -> int:
    ledger = Ledger()
    shared = job.outputs.draft((command.prints_text and job.writing.output) or "-")
    with shared.open() as stream, closing(outcomes(command, items, job)) as results:
        for outcome in results:
            if isinstance(outcome, PcaError):
                bar.hide()
                show_error(outcome, one_line=True)
                ledger.failed += 1
                continue
            if outcome.text or any(note.warning for note in outcome.notes):
                bar.hide()
            show_notes(outcome.notes, quiet=True, file=outcome.file)
            text = outcome.text.partition("\n")[2] if has_header_line and ledger.done else outcome.text
            if text:
                stream.write(text.encode(errors="replace"))
                stream.flush()
            ledger.add(outcome)
    bar.hide()
    if not ledger.failed:
        job.outputs.land()
    elif shared.temporary:
        show_notes(
            [Note(f"{shared.name} is not written, since it would lack some files", warning=True)], True
        )
    if not job.writing.quiet:
        show_notes(ledger.common_notes(), quiet=False)
        show([ledger.last_line()])
    if ledger.failed:
        return _FAILED
    return _DID_NOT_PASS if ledger.gated else 0
