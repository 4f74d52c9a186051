"""pcacli explain"""

import os
import shlex
import shutil
import sys
from dataclasses import replace
from typing import Annotated, Any

import typer

from pcacli.settings import Explaining, Fitting, Models, Reading, Running, Writing

_FORMATS: dict[str, Any] = {".json": "json", ".csv": "csv"}
Inputs = Annotated[
    list[str] | None, typer.Argument(metavar="INPUT...", help="Files or folders; none with --model.")
]


def explain(
    explaining: Explaining,
    fitting: Fitting,
    models: Models,
    writing: Writing,
    reading: Reading,
    running: Running,
    inputs: Inputs = None,
) -> None:
    """Say how many components to keep, and what they mean."""
    from pcacli.api.commands.explain import Request, explain_command
    from pcacli.api.job import Job
    from pcacli.cli.running import run
    from pcacli.report.render import Terminal

    if explaining.format == "text" and (suffix := os.path.splitext(writing.output or "")[1]) in _FORMATS:
        explaining = replace(explaining, format=_FORMATS[suffix])
    paths, terminal = inputs or [], Terminal()
    if sys.stdout.isatty() and not writing.output:
        terminal = Terminal(shutil.get_terminal_size().columns, colour=not os.environ.get("NO_COLOR"))
    several = not running.combine and (len(paths) > 1 or any(map(os.path.isdir, paths)))
    command = explain_command(Request(explaining, terminal, shlex.join(["pcacli", *sys.argv[1:]]), several))
    run(
        command,
        paths,
        Job(reading, fitting, models, writing, running),
        has_header_line=explaining.format == "csv",
    )
