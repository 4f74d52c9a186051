"""pcacli reconstruct"""

from pcacli.cli.flags import Inputs
from pcacli.options import FitOptions, ModelOptions, ReadOptions, RunOptions, WriteOptions


def reconstruct(
    inputs: Inputs,
    model_options: ModelOptions,
    fit_options: FitOptions,
    write_options: WriteOptions,
    read_options: ReadOptions,
    run_options: RunOptions,
) -> None:
    """Turn scores back into the original columns, or a .pcai archive into a picture."""
    from pcacli.cli.running import run
    from pcacli.run.commands.reconstruct import reconstruct_command
    from pcacli.run.job import Job
    from pcacli.run.start import with_saved_model

    job = with_saved_model(Job(read_options, fit_options, model_options, write_options, run_options))
    run(reconstruct_command(job), inputs, job)
