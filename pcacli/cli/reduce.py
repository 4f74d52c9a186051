"""pcacli reduce"""

from typing import Annotated

import typer

from pcacli.cli.flags import Inputs
from pcacli.options import FitOptions, ModelOptions, ReadOptions, RunOptions, WriteOptions

Reconstruct = Annotated[
    bool, typer.Option("--reconstruct", metavar="", help="Write the rows as rebuilt from their scores.")
]


def reduce(
    inputs: Inputs,
    fit_options: FitOptions,
    model_options: ModelOptions,
    write_options: WriteOptions,
    read_options: ReadOptions,
    run_options: RunOptions,
    reconstruct: Reconstruct = False,
) -> None:
    """Write each row's labels and its scores on the principal components."""
    from pcacli.cli.running import run
    from pcacli.run.commands.reduce import reduce_command
    from pcacli.run.job import Job

    job = Job(read_options, fit_options, model_options, write_options, run_options)
    run(reduce_command(job, reconstruct), inputs, job)
