"""pcacli reconstruct"""

from pcacli.cli.flags import Inputs
from pcacli.options import FitOptions, ModelOptions, ReadOptions, RunOptions, WriteOptions


def reconstruct(
    inputs: Inputs,
    models: ModelOptions,
    fitting: FitOptions,
    writing: WriteOptions,
    reading: ReadOptions,
    running: RunOptions,
) -> None:
    """Turn scores back into the original columns, or a .pcai archive into a picture."""
    from pcacli.cli.running import run
    from pcacli.run.commands.reconstruct import reconstruct_command
    from pcacli.run.job import Job
    from pcacli.run.start import with_saved_fit

    job = with_saved_fit(Job(reading, fitting, models, writing, running))
    run(reconstruct_command(job), inputs, job)
