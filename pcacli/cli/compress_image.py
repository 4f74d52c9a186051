"""pcacli compress-image"""

from pcacli.cli.flags import Inputs
from pcacli.options import CompressOptions, RunOptions, WriteOptions


def compress_image(
    inputs: Inputs, compressing: CompressOptions, writing: WriteOptions, running: RunOptions
) -> None:
    """Rebuild a picture from its leading components, or pack it into a small .pcai archive."""
    from pcacli.cli.running import run
    from pcacli.run.commands.compress_image import compress_command
    from pcacli.run.job import Job

    job = Job(writing=writing, running=running)
    run(compress_command(compressing), inputs, job)
