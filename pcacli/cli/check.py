"""pcacli check"""

from pcacli.cli.flags import Inputs
from pcacli.options import CheckOptions, FitOptions, ModelOptions, ReadOptions, RunOptions, WriteOptions


def check(
    inputs: Inputs,
    checking: CheckOptions,
    fitting: FitOptions,
    models: ModelOptions,
    writing: WriteOptions,
    reading: ReadOptions,
    running: RunOptions,
) -> None:
    """Flag unusual rows by T² and SPE, and exit 3 if there are too many."""
    from pcacli.cli.running import run
    from pcacli.run.commands.check import check_command
    from pcacli.run.job import Job

    run(check_command(checking), inputs, Job(reading, fitting, models, writing, running))
