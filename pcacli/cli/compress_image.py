"""pcacli compress-image"""

from pcacli.cli.flags import Inputs
from pcacli.options import CompressOptions, RunOptions, WriteOptions


def compress_image(
    inputs: Inputs, compress_options: CompressOptions, write_options: WriteOptions, run_options: RunOptions
) -> None:
    """Rebuild a picture from its leading components, or pack it into a small .pcai archive."""
    from pcacli.cli.running import run
    from pcacli.run.commands.compress_image import compress_image_command
    from pcacli.run.job import Job

    job = Job(write_options=write_options, run_options=run_options)
    run(compress_image_command(compress_options), inputs, job)
