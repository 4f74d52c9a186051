"""pcacli reduce"""

from typing import Annotated

import typer

from pcacli.cli.options import Inputs
from pcacli.settings import Fitting, Models, Reading, Running, Writing

Reconstruct = Annotated[
    bool, typer.Option("--reconstruct", help="Write the rows as rebuilt from their scores.")
]


def reduce(
    inputs: Inputs,
    fitting: Fitting,
    models: Models,
    writing: Writing,
    reading: Reading,
    running: Running,
    reconstruct: Reconstruct = False,
) -> None:
    """Write each row's labels and its scores on the principal components."""
    from pcacli.api.commands.reduce import reduce_command
    from pcacli.api.job import Job
    from pcacli.cli.running import run

    job = Job(reading, fitting, models, writing, running)
    run(reduce_command(job, reconstruct), inputs, job)
