"""Tell a picture from a table, without loading Pillow for ordinary text."""

import os
import re

from pcacli.system.inputs import Input

TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
ARCHIVE = b"\x89PCAI\r\n"
_FITS = b"SIMPLE  =  "
_NETPBM = re.compile(rb"P[1-7fF]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s")
_BINARY = re.compile(rb"[\x00-\x08]")


def is_picture(input: Input) -> bool:
    start = input.start
    if start.startswith((*TIFF, ARCHIVE, b"\x89PNG", b"\xff\xd8\xff", _FITS)) or _NETPBM.match(start):
        return True
    if start.startswith((b"\xff\xfe", b"\xfe\xff")) or not _BINARY.search(start[:64]):
        return False
    from PIL import Image

    try:
        with input.seekable() as stream, Image.open(stream):
            return True
    except Image.DecompressionBombError:
        return True
    except Exception:  # each of Pillow's formats fails in its own way on what is not its own
        return False


def needs_tiff(path: str) -> bool:
    """A guess, before reading it, at whether PNG cannot hold the picture."""
    from PIL import Image

    if path.lower().endswith((".tif", ".tiff", ".pfm")):
        return True
    try:
        with Image.open(path) if os.path.isfile(path) else Image.new("L", (1, 1)) as image:
            return image.mode == "CMYK"
    except Exception:  # reported when the file's turn comes
        return False
