"""What reconstruct does with no model: open .pcai archives as pictures."""

from collections.abc import Sequence

from pcacli.compress.archive import MAGIC
from pcacli.compress.archive.container import peek
from pcacli.errors import Note, PcaError, UsageError
from pcacli.formats.picture.decode import decode_picture
from pcacli.formats.picture.encode import codec_for, encode_picture
from pcacli.formats.picture.naming import suffix_for
from pcacli.run.command import Command
from pcacli.run.job import Item, Job, Summary
from pcacli.run.paths import beside, is_archive_name
from pcacli.system.inputs import Input


def open_archive_command() -> Command:
    return Command(
        run=open_archive,
        settings="open",
        suffix=_suffix,
        require_format=codec_for,
        reads=is_archive_name,
        needs_out_dir=False,
    )


def open_archive(items: Sequence[Item], job: Job) -> Summary:
    if len(items) > 1 or job.run_options.combine:
        raise UsageError("archives cannot be combined", "use --out-dir instead of --combine")
    item = items[0]
    input = job.input(item)
    if not input.start.startswith(MAGIC):
        if is_archive_name(item.path):
            raise PcaError("this is not a .pcai archive, or its start is damaged", file=input.name)
        raise UsageError("scores need the model that made them", "name it with --model", file=input.name)
    if job.fit_options.components:
        raise UsageError("-k is for scores; an archive opens as it was made", "leave it out")

    picture = decode_picture(input)
    suffix = suffix_for(picture.pixels.dtype, picture.colour, bool(picture.place))
    path = job.write_options.output or beside(item.path, suffix)
    notes: list[Note] = []
    job.outputs.draft(path).write(encode_picture(picture, path, notes))
    height, width, _ = picture.shape
    return Summary(input.name, [f"wrote: {path} ({width}×{height})"], notes)


def _suffix(item: Item) -> str:
    try:
        header = peek(Input(item.path).start)
    except PcaError, OSError:  # reported when the file's turn comes
        return "png"
    return suffix_for(header.dtype, header.colour, header.is_on_map)
