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
    """Flag unusual rows by T² and SPE, and exit 3 if the file is unlike the fitted one."""
    from pcacli.cli.running import run
    from pcacli.run.commands.check import check_command
    from pcacli.run.job import Job
    from pcacli.run.paths import are_several

    job = Job(read_options, fit_options, model_options, write_options, run_options)
    is_batch = are_several(inputs) and not job.run_options.combine
    run(check_command(check_options, job, is_batch), inputs, job)
