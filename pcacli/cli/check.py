"""pcacli check"""

from pcacli.cli.flags import Inputs
from pcacli.options import CheckOptions, FitOptions, ModelOptions, ReadOptions, RunOptions, WriteOptions


def check(
    inputs: Inputs,
    check_options: CheckOptions,
    fit_options: FitOptions,
    model_options: ModelOptions,
    write_options: WriteOptions,
    read_options: ReadOptions,
    run_options: RunOptions,
) -> None:
    """Flag unusual rows by T² and SPE, and exit 3 if there are too many."""
    from pcacli.cli.running import run
    from pcacli.run.commands.check import check_command
    from pcacli.run.job import Job

    job = Job(read_options, fit_options, model_options, write_options, run_options)
    run(check_command(check_options), inputs, job)
