"""Open .pcai archives as pictures."""

from collections.abc import Sequence

from pcacli.compress.archive.container import peek
from pcacli.errors import Note, PcaError, UsageError
from pcacli.formats.picture.decode import read_picture
from pcacli.formats.picture.encode import encode_picture, format_of, suffix_for
from pcacli.formats.picture.format import ARCHIVE
from pcacli.run.batch import Command
from pcacli.run.job import Item, Job, Summary
from pcacli.run.paths import beside, is_archive_name
from pcacli.system.inputs import Input


def open_archive_command() -> Command:
    return Command(open_archive, _suffix, format_of, is_archive_name, needs_out_dir=False)


def open_archive(items: Sequence[Item], job: Job) -> Summary:
    if len(items) > 1 or job.running.combine:
        raise UsageError("archives cannot be combined", "use --out-dir instead of --combine")
    input = job.input(items[0])
    if not input.start.startswith(ARCHIVE):
        if is_archive_name(items[0].path):
            raise PcaError("this is not a .pcai archive, or its start is damaged", file=input.name)
        raise UsageError("scores need the model that made them", "name it with --model", file=input.name)
    if job.fitting.components:
        raise UsageError("-k is for scores; an archive opens as it was made", "leave it out")
    picture, notes = read_picture(input), list[Note]()
    path = job.writing.output or beside(items[0].path, suffix_for(picture.samples.dtype, picture.colour))
    job.outputs.draft(path).write(encode_picture(picture, path, notes))
    return Summary(input.name, [f"wrote: {path} ({picture.shape[1]}×{picture.shape[0]})"], notes)


def _suffix(item: Item) -> str:
    try:
        header = peek(Input(item.path).start)
    except (PcaError, OSError):  # reported when the file's turn comes
        return "png"
    return suffix_for(header.dtype, header.colour)
