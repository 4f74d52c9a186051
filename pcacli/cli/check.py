"""pcacli check"""

from pcacli.cli.options import Inputs
from pcacli.settings import Checking, Fitting, Models, Reading, Running, Writing


def check(
    inputs: Inputs,
    checking: Checking,
    fitting: Fitting,
    models: Models,
    writing: Writing,
    reading: Reading,
    running: Running,
) -> None:
    """Flag unusual rows by T² and SPE, and exit 3 if there are too many."""
    from pcacli.api.commands.check import check_command
    from pcacli.api.job import Job
    from pcacli.cli.running import run

    run(check_command(checking), inputs, Job(reading, fitting, models, writing, running))
