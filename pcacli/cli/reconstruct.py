"""pcacli reconstruct"""

from pcacli.cli.options import Inputs
from pcacli.settings import Fitting, Models, Reading, Running, Writing


def reconstruct(
    inputs: Inputs, models: Models, fitting: Fitting, writing: Writing, reading: Reading, running: Running
) -> None:
    """Turn scores back into the original columns, or a .pcai archive into a picture."""
    from pcacli.api.commands.reconstruct import reconstruct_command
    from pcacli.api.job import Job
    from pcacli.api.start import with_saved_fit
    from pcacli.cli.running import run

    job = with_saved_fit(Job(reading, fitting, models, writing, running))
    run(reconstruct_command(job), inputs, job)
