"""Read a TIFF with its bands and depth, which Pillow cannot hold."""

import io
import logging
import struct
from dataclasses import replace
from typing import IO, Any, NamedTuple

import numpy as np
import tifffile

from pcacli.data.pixels.picture import (
    ORIENTATION,
    Colour,
    Picture,
    Pixels,
    assemble,
    round_to,
    turn_dpi,
    unused_pages,
)
from pcacli.data.pixels.place import Place
from pcacli.data.pixels.resolution import dpi_in_tags
from pcacli.errors import Note, PcaError
from pcacli.formats.picture.geo_tags import NO_DATA, place_of
from pcacli.formats.picture.no_data import holes_in, with_holes
from pcacli.formats.picture.pillow import read_with_pillow
from pcacli.formats.picture.tiff_pages import full_pages, page_count, pixels_of

_PREMULTIPLIED = tifffile.EXTRASAMPLE.ASSOCALPHA
_STRAIGHT = tifffile.EXTRASAMPLE.UNASSALPHA
_COLOURS: dict[tuple[str, int], Colour] = {("RGB", 3): "rgb", ("SEPARATED", 4): "cmyk"}


class Raster(NamedTuple):
    page: Any
    mask: Any  # its page, if it has one
    alpha_at: int | None  # among the samples
    place: Place
    notes: list[Note]


def open_tiff(stream: IO[bytes]) -> Any:
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    return tifffile.TiffFile(stream, name="picture.tif")


def read_tiff(stream: IO[bytes], no_data: str | None) -> Picture:
    with open_tiff(stream) as file:
        notes: list[Note] = []
        pages = full_pages(file, notes)
        page = pages[0]
        no_data = no_data or page.tags.valueof(NO_DATA)
        if not _is_for_pillow(page):
            return _on_the_map(_picture(pixels_of(file, pages, notes), page, no_data, notes), page)
        notes += unused_pages(page_count(file, pages))
        picture = read_with_pillow(_starting_at(page, file, stream), notes)
        dpi = turn_dpi(dpi_in_tags(page.tags.valueof), page.tags.valueof(ORIENTATION))
        return _on_the_map(replace(picture, dpi=dpi), page)


def plain_raster(file: Any, mask_file: Any, no_data: str | None) -> Raster | None:
    """Of a GeoTIFF whose samples are its values, with what is beside it. As in GDAL, it is never turned."""
    notes: list[Note] = []
    pages = full_pages(file, notes)
    page = pages[0]
    place = place_of(page)
    masks = [other for other in pages[1:] if other.is_mask and other.shaped[2:4] == page.shaped[2:4]]
    is_plain = _photometric(page) in ("MINISBLACK", "RGB") or _is_decoded_as_rgb(page)
    if not (place and is_plain) or _depth(page) < 8 or page.imagedepth > 1 or len(pages) > 1 + len(masks):
        return None
    extras = list(page.extrasamples)
    if _PREMULTIPLIED in extras:
        return None
    if mask_file is not None and not masks:
        masks = [mask_file.pages[0]]
        if masks[0].shaped[2:4] != page.shaped[2:4]:
            raise PcaError("the .msk file beside it is of another size", "remove that, or make it again")
    place = replace(place, no_data=no_data or place.no_data)
    has_alpha = _STRAIGHT in extras and len(extras) < page.samplesperpixel
    alpha_at = extras.index(_STRAIGHT) - len(extras) if has_alpha else None
    return Raster(page, masks[0] if masks else None, alpha_at, place, notes)


def look_of(raster: Raster) -> Picture:
    """With one pixel. Where only a mask tells of no data, what is written has NaN instead."""
    page, mask, alpha_at, place, notes = raster
    channels = page.samplesperpixel - (alpha_at is not None)
    if mask is not None and place.mark is None:
        place = place.for_floats(np.result_type(page.dtype, np.float32).name)
        notes = [*notes, Note("it has a mask and no no-data value, so a copy of it has floats, with NaN")]
    return Picture(
        pixels=np.zeros((1, 1, channels), page.dtype),
        colour=_colour("RGB" if _is_decoded_as_rgb(page) else _photometric(page), channels),
        alpha=None if alpha_at is None else np.zeros((1, 1), page.dtype),
        profile=page.iccprofile,
        dpi=dpi_in_tags(page.tags.valueof),
        notes=tuple(notes),
        place=place,
    )


def _on_the_map(picture: Picture, page: Any) -> Picture:
    """The tag's no-data value is not one of these samples, which have been converted."""
    place = place_of(page)
    if place is None:
        return picture
    no_data = "nan" if picture.holes is not None else None
    return replace(picture, place=replace(place, dtype=picture.pixels.dtype.name, no_data=no_data))


def _is_decoded_as_rgb(page: Any) -> bool:
    return bool(_photometric(page) == "YCBCR" and page.compression == tifffile.COMPRESSION.JPEG)


def _colour(photometric: str, channels: int) -> Colour:
    return "grey" if channels == 1 else _COLOURS.get((photometric, channels), "bands")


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


def _picture(pixels: Pixels, page: Any, no_data: str | None, notes: list[Note]) -> Picture:
    photometric = _photometric(page)
    white = 1 if pixels.dtype.kind == "f" else 2 ** _depth(page) - 1
    pixels, alpha = _without_alpha(pixels, page, white, notes)
    holes = holes_in(pixels, no_data)
    if photometric == "MINISWHITE" and pixels.dtype.kind == "u":
        pixels = white - pixels
    elif photometric == "MINISWHITE":
        notes.append(Note("its low values are meant to be white, and will show as black", warning=True))
    if photometric == "PALETTE":
        pixels = page.colormap.T[pixels[..., 0]]
        photometric = "RGB"
    colour = _colour("RGB" if _is_decoded_as_rgb(page) else photometric, pixels.shape[2])
    if holes is not None:
        text = f"its no-data value, {no_data}, becomes NaN, so the samples are floats"
        notes.append(Note(text, warning=True))
        pixels = with_holes(pixels, holes)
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
