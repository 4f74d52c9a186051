"""pcacli compress-image"""

from pcacli.cli.options import Inputs
from pcacli.settings import Compressing, Running, Writing


def compress_image(inputs: Inputs, compressing: Compressing, writing: Writing, running: Running) -> None:
    """Rebuild a picture from its leading components, or pack it into a small .pcai archive."""
    from pcacli.api.commands.compress import compress_command
    from pcacli.api.job import Job
    from pcacli.cli.running import run

    job = Job(writing=writing, running=running)
    run(compress_command(compressing), inputs, job)
