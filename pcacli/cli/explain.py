"""pcacli explain"""

import os
import shutil
import sys
from dataclasses import replace
from typing import Annotated

import typer

from pcacli.options import ExplainOptions, FitOptions, ModelOptions, ReadOptions, RunOptions, WriteOptions

OptionalInputs = Annotated[
    list[str] | None, typer.Argument(metavar="INPUT", help="Files or folders; none with --model.")
]


def explain(
    explain_options: ExplainOptions,
    fit_options: FitOptions,
    model_options: ModelOptions,
    write_options: WriteOptions,
    read_options: ReadOptions,
    run_options: RunOptions,
    inputs: OptionalInputs = None,
) -> None:
    """Say how many components to keep, and what they mean."""
    from pcacli.cli.running import run
    from pcacli.report.render import Terminal
    from pcacli.run.commands.explain.command import Audience, explain_command, text_format
    from pcacli.run.job import Job
    from pcacli.run.paths import are_several

    paths = inputs or []
    options = replace(explain_options, format=text_format(explain_options.format, write_options.output))
    terminal = Terminal()
    if os.isatty(1) and not write_options.output:
        terminal = Terminal(shutil.get_terminal_size().columns, colour=not os.environ.get("NO_COLOR"))
    job = Job(read_options, fit_options, model_options, write_options, run_options)
    audience = Audience(
        terminal,
        arguments=sys.argv[1:],
        inputs=paths,
        is_one_of_several=not job.run_options.combine and are_several(paths),
    )
    run(explain_command(options, audience, job), paths, job)
