"""The picture format's entry in the list. It tells a picture from a table without loading Pillow for text."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pcacli.compress.archive import MAGIC as ARCHIVE_MAGIC
from pcacli.data.geometry import Geometry
from pcacli.formats.format import Expectation, Format, RowWriter, Target
from pcacli.formats.picture.naming import TIFF_MAGIC, TIFF_SUFFIXES, likely_suffix
from pcacli.formats.picture.sidecars import sidecars_of
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input

if TYPE_CHECKING:
    from pcacli.data.source import Source

_SURE_MAGIC = (*TIFF_MAGIC, ARCHIVE_MAGIC, b"\x89PNG", b"\xff\xd8\xff", b"SIMPLE  =  ")
_NETPBM = re.compile(rb"P[1-7fF]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08]")
_SUFFIXES = (
    ".apng .avif .bmp .dds .dib .gif .ico .j2k .jfif .jp2 .jpe .jpeg .jpg .pbm .pcx .pfm .pgm .png .pnm .ppm "
    ".qoi .sgi .tga .tif .tiff .webp"
)


class PictureFormat(Format):
    """Pictures are no tables, so this overrides what the plain `Format` does."""

    is_table = False

    def recognises(self, input: Input) -> bool:
        start = input.start
        if start.startswith(_SURE_MAGIC) or _NETPBM.match(start):
            return True
        may_be_text = start.startswith(_UTF16_MARKS) or not _CONTROL_BYTE.search(start[:64])
        return not may_be_text and _opens_with_pillow(input)

    def read(self, input: Input, options: ReadOptions, expected: Expectation) -> Source:
        from pcacli.formats.picture.reader import read_pictures

        return read_pictures([input], options, expected, are_combined=False)

    def read_together(self, inputs: Sequence[Input], options: ReadOptions, expected: Expectation) -> Source:
        from pcacli.formats.picture.reader import read_pictures

        return read_pictures(inputs, options, expected, are_combined=True)

    def companions(self, path: str) -> list[str]:
        return sidecars_of(path) if path.lower().endswith(TIFF_SUFFIXES) else []

    def writer(self, target: Target) -> RowWriter:
        from pcacli.formats.picture.writer import Writer

        return Writer(target)

    def require_writable(self, path: str) -> None:
        from pcacli.formats.picture.encode import codec_for

        codec_for(path)

    def output_suffix(self, path: str, options: ReadOptions, are_scores: bool) -> str:
        if options.bands or options.stack:
            return "tif"
        return "csv" if are_scores else likely_suffix(path)

    def restore_geometry(self, saved: dict[str, Any]) -> Geometry:
        from pcacli.formats.picture.view import PictureGeometry

        return PictureGeometry.restore(saved)


def _opens_with_pillow(input: Input) -> bool:
    from PIL import Image

    try:
        with input.seekable() as stream, Image.open(stream):
            return True
    except Image.DecompressionBombError:
        return True
    except Exception:  # each of Pillow's formats fails in its own way on what is not its own
        return False


PICTURE = PictureFormat("picture", _SUFFIXES)
