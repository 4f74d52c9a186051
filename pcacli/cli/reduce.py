"""pcacli reduce"""

from typing import Annotated

import typer

from pcacli.cli.flags import Inputs
from pcacli.options import FitOptions, ModelOptions, ReadOptions, RunOptions, WriteOptions

Reconstruct = Annotated[
    bool, typer.Option("--reconstruct", help="Write the rows as rebuilt from their scores.")
]


def reduce(
    inputs: Inputs,
    fitting: FitOptions,
    models: ModelOptions,
    writing: WriteOptions,
    reading: ReadOptions,
    running: RunOptions,
    reconstruct: Reconstruct = False,
) -> None:
    """Write each row's labels and its scores on the principal components."""
    from pcacli.cli.running import run
    from pcacli.run.commands.reduce import reduce_command
    from pcacli.run.job import Job

    job = Job(reading, fitting, models, writing, running)
    run(reduce_command(job, reconstruct), inputs, job)
