"""What goes to standard error: summaries, notes, errors and the progress bar."""

import io
import math
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from pcacli.errors import Note, PcaError
from pcacli.report.escape import visible
from pcacli.system.pipes import OutputPipe

_PATIENCE = 0.5  # seconds; quicker work needs no bar


def show(lines: Iterable[str]) -> None:
    """A message that nobody reads, as after `2>&1 | head`, must not change how the run ends."""
    text = "".join(visible(line) + "\n" for line in lines)
    if sys.stderr is None:
        return
    with suppress(OSError), io.BufferedWriter(OutputPipe(2)) as stream:
        stream.write(text.encode(sys.stderr.encoding, "backslashreplace"))


def show_notes(notes: Iterable[Note], quiet: bool, file: str = "") -> None:
    place = f"{file}: " if file else ""
    lines = []
    for note in notes:
        if note.warning:
            lines.append(f"warning: {place}{note.text}")
        elif not quiet:
            lines.append(f"note: {place}{note.text}")
    show(lines)


def show_error(error: PcaError, one_line: bool = False) -> None:
    lines = [f"error: {error}"]
    if error.hint:
        lines.append(f"hint: {error.hint}")
    show(["; ".join(lines)] if one_line else lines)


class ProgressBar:
    """Shown on a terminal only, once the work has taken a while."""

    def __init__(self, quiet: bool) -> None:
        is_wanted = os.isatty(2) and not quiet
        self._shown_from = time.monotonic() + _PATIENCE if is_wanted else math.inf
        self._bar: Any = None

    def __call__(self, stage: str, share: float) -> None:
        if time.monotonic() < self._shown_from:
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
            )
            self._bar.add_task(stage, total=None)
            self._bar.start()
        if stage == "writing" and os.isatty(1):
            self.close()  # the rows may be going to the same screen
        else:
            self._bar.update(0, description=stage, completed=share, total=1 if share else None)

    def close(self) -> None:
        """Clear the bar; it comes back if the work goes on."""
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
            self._shown_from = time.monotonic() + _PATIENCE
