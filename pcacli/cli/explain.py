"""pcacli explain"""

import os
import shlex
import shutil
import sys
from dataclasses import replace
from typing import Annotated

import typer

from pcacli.options import ExplainOptions, FitOptions, ModelOptions, ReadOptions, RunOptions, WriteOptions

Inputs = Annotated[
    list[str] | None, typer.Argument(metavar="INPUT...", help="Files or folders; none with --model.")
]


def explain(
    explaining: ExplainOptions,
    fitting: FitOptions,
    models: ModelOptions,
    writing: WriteOptions,
    reading: ReadOptions,
    running: RunOptions,
    inputs: Inputs = None,
) -> None:
    """Say how many components to keep, and what they mean."""
    from pcacli.cli.running import run
    from pcacli.report.render import Terminal
    from pcacli.run.commands.explain import Request, explain_command, text_format
    from pcacli.run.job import Job
    from pcacli.run.paths import are_several

    explaining = replace(explaining, format=text_format(explaining.format, writing.output))
    paths, terminal = inputs or [], Terminal()
    if os.isatty(1) and not writing.output:
        terminal = Terminal(shutil.get_terminal_size().columns, colour=not os.environ.get("NO_COLOR"))
    several = not running.combine and are_several(paths)
    command = explain_command(Request(explaining, terminal, shlex.join(["pcacli", *sys.argv[1:]]), several))
    run(
        command,
        paths,
        Job(reading, fitting, models, writing, running),
        has_header_line=explaining.format in ("csv", "tsv"),
    )
