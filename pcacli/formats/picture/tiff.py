"""Read a TIFF with its bands and depth, which Pillow cannot hold."""

import io
import logging
import math
import struct
from dataclasses import replace
from typing import IO, Any

import numpy as np
import tifffile

from pcacli.data.pixels.picture import ORIENTATION, Colour, Picture, Pixels, assemble, round_to, turn_dpi
from pcacli.data.pixels.resolution import dpi_in_tags
from pcacli.errors import Note
from pcacli.formats.picture.pillow import read_with_pillow
from pcacli.formats.picture.tiff_pages import full_pages, page_count, pixels_of, unused_pages
from pcacli.pca.arrays import Mask

_NO_DATA = 42113  # GDAL's tag
_PREMULTIPLIED = tifffile.EXTRASAMPLE.ASSOCALPHA
_STRAIGHT = tifffile.EXTRASAMPLE.UNASSALPHA
_COLOURS: dict[tuple[str, int], Colour] = {("RGB", 3): "rgb", ("SEPARATED", 4): "cmyk"}


def read_tiff(stream: IO[bytes]) -> Picture:
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    with tifffile.TiffFile(stream, name="picture.tif") as file:
        notes: list[Note] = []
        pages = full_pages(file, notes)
        page = pages[0]
        if page.is_geotiff:
            notes.append(Note("its map coordinates are not copied"))
        if not _is_for_pillow(page):
            return _picture(pixels_of(file, pages, notes), page, notes)
        notes += unused_pages(page_count(file, pages))
        picture = read_with_pillow(_starting_at(page, file, stream), notes)
        return replace(picture, dpi=turn_dpi(dpi_in_tags(page.tags.valueof), page.tags.valueof(ORIENTATION)))


def _photometric(page: Any) -> str:
    return getattr(page.photometric, "name", "")


def _depth(page: Any) -> int:
    return int(np.max(page.bitspersample))


def _is_for_pillow(page: Any) -> bool:
    """It is better at single bits, small palettes and other colour spaces."""
    is_cmyk = _photometric(page) == "SEPARATED" and page.samplesperpixel - len(page.extrasamples) == 4
    is_plain = is_cmyk or _photometric(page) in ("MINISBLACK", "MINISWHITE", "RGB")
    return _depth(page) < 8 or (_depth(page) == 8 and not is_plain)


def _starting_at(page: Any, file: Any, stream: IO[bytes]) -> IO[bytes]:
    """A copy of the file whose header points to this page as the first."""
    stream.seek(0)
    content = bytearray(stream.read())
    struct.pack_into(file.tiff.offsetformat, content, file.tiff.offsetsize, page.offset)
    return io.BytesIO(content)


def _picture(pixels: Pixels, page: Any, notes: list[Note]) -> Picture:
    photometric = _photometric(page)
    white = 1 if pixels.dtype.kind == "f" else 2 ** _depth(page) - 1
    pixels, alpha = _without_alpha(pixels, page, white, notes)
    holes = _no_data(pixels, page.tags.valueof(_NO_DATA))
    if photometric == "MINISWHITE" and pixels.dtype.kind == "u":
        pixels = white - pixels
    elif photometric == "MINISWHITE":
        notes.append(Note("its low values are meant to be white, and will show as black", warning=True))
    if photometric == "PALETTE":
        pixels = page.colormap.T[pixels[..., 0]]
        photometric = "RGB"
    if photometric == "YCBCR" and page.compression == tifffile.COMPRESSION.JPEG:
        photometric = "RGB"  # its decoder has converted them
    channels = pixels.shape[2]
    colour: Colour = "grey" if channels == 1 else _COLOURS.get((photometric, channels), "bands")
    if holes is not None:  # a mark such as -9999 would outweigh the whole picture
        text = f"its no-data value, {page.tags.valueof(_NO_DATA)}, becomes NaN, so the samples are floats"
        notes.append(Note(text, warning=True))
        pixels = np.where(holes, np.nan, pixels.astype(np.result_type(pixels.dtype, np.float32)))
    if alpha is not None:
        pixels = np.dstack([pixels, alpha])
    turn = page.tags.valueof(ORIENTATION)
    dpi = dpi_in_tags(page.tags.valueof)
    picture = assemble(pixels, turn, colour, alpha is not None, page.iccprofile, dpi, notes)
    return picture if page.colormap is not None else picture.with_depth(_depth(page))


def _without_alpha(pixels: Pixels, page: Any, white: int, notes: list[Note]) -> tuple[Pixels, Pixels | None]:
    """Alpha may be any of the extra samples, which come last."""
    extras = list(page.extrasamples)
    kind = next((kind for kind in extras if kind in (_PREMULTIPLIED, _STRAIGHT)), None)
    if kind is None or len(extras) >= pixels.shape[2]:
        return pixels, None
    at = extras.index(kind) - len(extras)
    if at != -1:
        notes.append(Note("its alpha is moved after the other bands"))
    alpha = pixels[..., at, None]
    pixels = np.delete(pixels, at, axis=2)
    if kind == _PREMULTIPLIED:
        straight = pixels / np.where(alpha > 0, alpha / white, 1)
        pixels = round_to(straight if white == 1 else np.minimum(straight, white), pixels.dtype)
    return pixels, alpha


def _no_data(pixels: Pixels, tag: str | None) -> Mask | None:
    if not tag or "#" in str(tag):  # as in -1.#QNAN, an old spelling of NaN
        return None
    mark = float(str(tag).replace(",", "."))
    with np.errstate(over="ignore"):
        holes = pixels == mark
        if not holes.any() and pixels.dtype.kind == "f":
            holes = pixels == np.float32(mark)  # the samples may have been float32 once
    if not holes.any():
        holes = pixels == _unrounded(mark, pixels)
    return holes if holes.any() else None


def _unrounded(mark: float, pixels: Pixels) -> float:
    """A large mark is often printed in few digits, as -3.40282e+38. It stands for the extreme near it."""
    if not abs(mark) >= 1e5:
        return math.nan
    further_of_two = np.fmin if mark < 0 else np.fmax
    extreme = float(further_of_two.reduce(pixels, axis=None))
    are_both_enormous = abs(mark) > 1e30 and abs(extreme) > 1e30
    return extreme if are_both_enormous or math.isclose(extreme, mark, rel_tol=1e-5) else math.nan
