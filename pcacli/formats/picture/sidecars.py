"""The files in which GDAL and others keep what a picture's own file does not say."""

import os
import re
from pathlib import Path

from pcacli.errors import Note, PcaError

_NO_DATA = re.compile(rb"<NoDataValue[^>]*>([^<]*)<")


def sidecars_of(path: str) -> list[str]:
    """Those that are read."""
    return [own for own in (f"{path}.aux.xml", f"{path}.msk") if os.path.isfile(own)]


def mask_beside(path: str) -> str | None:
    return next((own for own in sidecars_of(path) if own.endswith(".msk")), None)


def no_data_beside(path: str) -> str | None:
    marks = {repr(float(mark)) for mark in _NO_DATA.findall(_auxiliary(path))}
    if len(marks) > 1:
        raise PcaError(
            "its .aux.xml gives the bands different no-data values", "give them one, as with gdalwarp"
        )
    return marks.pop() if marks else None


def about_place_beside(path: str) -> list[Note]:
    """For a picture that has none of its own."""
    stem, suffix = os.path.splitext(path)
    world_files = [f"{stem}{suffix[:2]}{suffix[-1:]}w", f"{path}w", f"{stem}.wld"]
    if not any(map(os.path.isfile, world_files)) and b"<GeoTransform>" not in _auxiliary(path):
        return []
    text = (
        "its place on the map is in a file beside it, and is not kept. gdal_translate makes a GeoTIFF of both"
    )
    return [Note(text, warning=True)]


def _auxiliary(path: str) -> bytes:
    file = Path(f"{path}.aux.xml")
    return file.read_bytes() if file.is_file() else b""
