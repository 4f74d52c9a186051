"""Read a picture in any of the formats that Pillow opens."""

from collections.abc import Mapping
from typing import IO, Any

import numpy as np
from PIL import Image, UnidentifiedImageError

from pcacli.data.pixels.picture import (
    ALWAYS_DECODED,
    ORIENTATION,
    Colour,
    Picture,
    Pixels,
    assemble,
    require_size,
    unused_pages,
)
from pcacli.data.pixels.resolution import Dpi, dpi_in_tags, sound_dpi
from pcacli.errors import Note, PcaError
from pcacli.formats.picture.deep import declared_depth, deep_pixels
from pcacli.system.memory import require_proportion

Image.MAX_IMAGE_PIXELS = None  # there are limits of our own
_AS_THEY_ARE = ("L", "LA", "RGB", "RGBA", "CMYK", "I", "F", "I;16", "I;16B", "I;16L", "I;16N")


def read_with_pillow(stream: IO[bytes], notes: list[Note]) -> Picture:
    stored = stream.seek(0, 2)
    try:
        image = Image.open(stream)
    except UnidentifiedImageError as error:
        raise PcaError("this is not a picture in a format that pcacli knows") from error
    count = image.width * image.height * (3 if image.mode == "P" else len(image.getbands()))
    require_size(count)
    require_proportion(count, stored, ALWAYS_DECODED)
    profile = image.info.get("icc_profile")
    pages = 1 if image.format == "TIFF" else getattr(image, "n_frames", 1)  # a TIFF's are counted already
    notes += unused_pages(pages)
    if "gamma" in image.info and abs(image.info["gamma"] - 0.45455) > 0.01 and not profile:
        notes.append(Note(f"its gamma of {image.info['gamma']:g} is not copied", warning=True))
    if image.mode == "LAB":
        notes.append(Note("its Lab colours are converted to RGB"))
        profile = None
    depth = declared_depth(image, stream)
    pixels = deep_pixels(image, stream, depth, notes)
    if pixels is None:
        pixels = _pixels(image)
    channels = pixels.shape[2]
    colour = _colour(image, channels)
    has_alpha = colour not in ("cmyk", "bands") and channels % 2 == 0
    tags = image.getexif()  # Pillow turns a TIFF as it loads it, and takes the orientation away
    picture = assemble(pixels, tags.get(ORIENTATION), colour, has_alpha, profile, _dpi(image, tags), notes)
    return picture.with_depth(depth)


def _colour(image: Image.Image, channels: int) -> Colour:
    if image.mode == "CMYK":
        return "cmyk"
    if image.format == "FITS" and channels > 1:
        return "bands"
    return "rgb" if channels > 2 else "grey"


def _pixels(image: Image.Image) -> Pixels:
    if image.mode not in _AS_THEY_ARE or "transparency" in image.info:
        mode = "L" if image.mode in ("1", "L", "La") else "RGB"
        if image.has_transparency_data:
            mode += "A"
        image = image.convert(mode)
    pixels = np.atleast_3d(np.asarray(image))
    return pixels.astype(np.uint16) if image.mode == "I" and image.format == "PPM" else pixels


def _dpi(image: Image.Image, tags: Mapping[int, Any]) -> Dpi | None:
    """Where a JPEG's header has none, Pillow would make up 72."""
    is_in_header = image.format not in ("JPEG", "MPO") or image.info.get("jfif_unit") in (1, 2)
    own = sound_dpi(image.info.get("dpi")) if is_in_header else None
    return own or dpi_in_tags(tags.get)
