"""Run a command over its inputs, tell the user how it went, and set the exit code."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

import typer

from pcacli.api.commands.batch import Command, is_batch, outcomes
from pcacli.api.job import Job, Summary
from pcacli.cli.messages import ProgressBar, show, show_error, show_notes
from pcacli.errors import Note, PcaError, counted
from pcacli.system.outputs import writing


def run(command: Command, paths: Sequence[str], job: Job, has_header_line: bool = False) -> None:
    quiet, batch = job.writing.quiet, is_batch(command, paths, job)
    bar, notes = ProgressBar(quiet), Counter[Note]()
    done = failed = gated = 0
    with ExitStack() as stack:
        stack.callback(bar.hide)
        shared = stack.enter_context(writing(job.writing.output if batch and command.prints_text else None))
        for outcome in stack.enter_context(closing(outcomes(command, paths, replace(job, progress=bar)))):
            if isinstance(outcome, PcaError):
                bar.hide()
                show_error(outcome, one_line=True)
                failed += 1
                continue
            if not batch or outcome.text or any(note.warning for note in outcome.notes):
                bar.hide()
            _show_summary(outcome, quiet, batch, notes)
            text = outcome.text.partition("\n")[2] if has_header_line and done else outcome.text
            shared.write(text.encode(errors="replace"))
            shared.flush()
            done, gated = done + 1, gated + outcome.gate_failed
    if batch and not quiet:
        show_notes(
            (Note(f"{note.text} ({counted(count, 'file')})") for note, count in notes.most_common(8)), quiet
        )
        show(
            [
                f"done: {counted(done, 'file')}"
                + f", {failed:,} failed" * bool(failed)
                + f", {gated:,} did not pass" * bool(gated)
            ]
        )
    if failed or gated:
        raise typer.Exit(1 if failed else 3)


def _show_summary(summary: Summary, quiet: bool, batch: bool, held: Counter[Note]) -> None:
    """In a batch, warnings name their file, and notes are counted to be shown once."""
    if batch:
        held.update(note for note in summary.notes if not note.warning)
    elif not quiet:
        show(summary.facts)
    show_notes(summary.notes, quiet or batch, summary.file * batch)
