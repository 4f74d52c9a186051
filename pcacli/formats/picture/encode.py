"""Pixels to the kind of file that a name asks for, or a refusal where that would lose part of them."""

import io
import os
import struct
import zlib
from typing import Any

import numpy as np
from PIL import Image

from pcacli.data.pixels.picture import Picture, Pixels
from pcacli.data.pixels.resolution import as_tags
from pcacli.errors import Note, PcaError, UsageError

# A codec goes by Pillow's name for it.
_OWN_CODECS = {"": "PNG", ".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF"}
_SETTINGS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": 0, "optimize": True},
    "AVIF": {"quality": 95, "subsampling": "4:4:4"},
    "WEBP": {"lossless": True, "exact": True},
}
_EXACT = ("PNG", "TIFF", "WEBP", "BMP", "PPM", "TGA", "JPEG2000", "QOI")
_WITH_ALPHA = ("PNG", "WEBP", "TGA", "JPEG2000", "QOI", "AVIF")
_WITH_PROFILE = ("JPEG", "WEBP", "AVIF")
_WITH_DEEP_GREY = ("PPM", "JPEG2000")
_NOT_WRITTEN = ("PDF", "EPS", "ICO", "ICNS")
_PNG_HEADER_BYTES = 33
_INCH_IN_METRES = 0.0254
_LONGEST_SIDE = 1_000_000  # libpng's limit


def codec_for(path: str) -> str:
    suffix = os.path.splitext(path)[1].lower()
    if suffix in _OWN_CODECS:  # known without loading all of Pillow's
        return _OWN_CODECS[suffix]
    codec = Image.registered_extensions().get(suffix)
    if codec not in Image.SAVE or codec in _NOT_WRITTEN or suffix in (".pbm", ".pfm"):
        raise UsageError(f"cannot write a picture as '{suffix}'", "use .png, .tif, .jpg or .webp", file=path)
    return str(codec)


def is_exact(path: str) -> bool:
    return codec_for(path) in _EXACT


def require_room(picture: Picture, path: str) -> None:
    """Refuse a name whose codec cannot hold the whole picture."""
    codec = codec_for(path)
    if lost := _what_would_be_lost(picture, codec):
        message = f"{codec} cannot hold this picture's {lost}"
        raise PcaError(message, "write a .tif or a .pcai instead", file=path)
    if path.lower().endswith(".pgm") and picture.colour != "grey":
        raise PcaError("a .pgm cannot hold this picture's colour", "write a .ppm, or add --grey", file=path)


def encode_picture(picture: Picture, path: str, notes: list[Note]) -> bytes:
    require_room(picture, path)
    codec = codec_for(path)
    picture = picture.widen(notes)
    if codec == "TIFF":
        return _tiff(picture)
    if picture.place:
        notes.append(Note(f"{codec} cannot hold its place on the map; a .tif does"))
    pixels = picture.samples
    if codec == "PNG":
        return _png(picture, pixels)
    return _by_pillow(picture, pixels, path, notes)


def _what_would_be_lost(picture: Picture, codec: str) -> str | None:
    if codec == "TIFF":
        return None
    height, width, channels = picture.shape
    if max(height, width) > _LONGEST_SIDE:
        return "size"
    dtype = picture.pixels.dtype
    is_plain_grey = picture.colour == "grey" and picture.alpha is None
    has_16_bits = codec == "PNG" or (codec in _WITH_DEEP_GREY and is_plain_grey)
    if dtype != np.uint8 and not (dtype == np.uint16 and has_16_bits):
        return f"{dtype} samples"
    if picture.colour == "bands":
        return f"{channels} bands"
    if picture.colour == "cmyk" and codec != "JPEG":
        return "CMYK inks"
    if picture.alpha is not None and codec not in _WITH_ALPHA:
        return "transparency"
    return None


def _by_pillow(picture: Picture, pixels: Pixels, path: str, notes: list[Note]) -> bytes:
    codec = codec_for(path)
    if picture.profile and codec not in _WITH_PROFILE:
        notes.append(Note(f"the colour profile is not kept in {codec}", warning=True))
    settings = {"icc_profile": picture.profile or b"", **_SETTINGS.get(codec, {})}
    settings.update(_dpi_setting(picture, codec, notes))
    if path.lower().endswith((".j2k", ".j2c", ".jpc")):
        settings["no_jp2"] = True
    image = Image.fromarray(_without_lone_channel(pixels), "CMYK" if picture.colour == "cmyk" else None)
    content = io.BytesIO()
    try:
        image.save(content, codec, **settings)
    except (OSError, ValueError, KeyError, struct.error) as error:
        hint = "write a .png or a .tif instead"
        raise PcaError(f"cannot write {codec}: {error}", hint, file=path) from error
    return content.getvalue()


def _dpi_setting(picture: Picture, codec: str, notes: list[Note]) -> dict[str, Any]:
    if picture.dpi is None:
        return {}
    if codec in ("BMP", "DIB") or (codec == "JPEG" and max(picture.dpi) <= 0xFFFF):
        return {"dpi": picture.dpi}
    if codec in ("JPEG", "WEBP", "AVIF"):
        exif = Image.Exif()
        exif.update(as_tags(picture.dpi))
        return {"exif": exif.tobytes()}
    notes.append(Note(f"its {picture.dpi[0]:g} DPI are not kept in {codec}"))
    return {}


def _png(picture: Picture, pixels: Pixels) -> bytes:
    from imagecodecs import PNG, png_encode

    # On photographs, run lengths of the Paeth filter pack about as well as a full search, far sooner.
    content = bytes(png_encode(pixels.copy(), strategy=PNG.STRATEGY.RLE, filter=PNG.FILTER.PAETH))
    chunks = b""
    if picture.profile:
        chunks += _png_chunk(b"iCCP", b"profile\0\0" + zlib.compress(picture.profile))
    if picture.dpi:
        across, down = (round(dots / _INCH_IN_METRES) for dots in picture.dpi)
        chunks += _png_chunk(b"pHYs", struct.pack(">IIB", across, down, 1))
    return content[:_PNG_HEADER_BYTES] + chunks + content[_PNG_HEADER_BYTES:]


def _png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def _tiff(picture: Picture) -> bytes:
    from pcacli.formats.picture.tiff_writer import write_tiff

    content = io.BytesIO()
    write_tiff(content, [picture.as_stored()], picture.shape[0])
    return content.getvalue()


def _without_lone_channel(pixels: Pixels) -> Pixels:
    return pixels[..., 0] if pixels.shape[2] == 1 else pixels
