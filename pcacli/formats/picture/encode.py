"""Encode a picture in the format that a name asks for, or refuse where that would lose part of it."""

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

_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": 0, "optimize": True},
    "AVIF": {"quality": 95, "subsampling": "4:4:4"},
    "WEBP": {"lossless": True, "exact": True},
}
_EXACT = ("PNG", "TIFF", "WEBP", "BMP", "PPM", "TGA", "JPEG2000", "QOI")
_WITH_ALPHA = ("WEBP", "TGA", "JPEG2000", "QOI", "AVIF")
_WITH_PROFILE = ("JPEG", "WEBP", "AVIF")
_NOT_WRITTEN = ("PDF", "EPS", "ICO", "ICNS")
_PNG_HEADER_BYTES = 33
_INCH_IN_METRES = 0.0254
_LONGEST_SIDE = 1_000_000  # libpng's limit


def format_of(path: str) -> str:
    suffix = os.path.splitext(path)[1].lower()
    if known := {"": "PNG", ".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF"}.get(suffix):
        return known
    format = Image.registered_extensions().get(suffix)
    if format not in Image.SAVE or format in _NOT_WRITTEN or suffix in (".pbm", ".pfm"):
        raise UsageError(f"cannot write a picture as '{suffix}'", "use .png, .tif, .jpg or .webp", file=path)
    return str(format)


def is_exact(path: str) -> bool:
    return format_of(path) in _EXACT


def suffix_for(dtype: np.dtype[Any], colour: str) -> str:
    """PNG where it can hold the picture."""
    return "png" if dtype in (np.uint8, np.uint16) and colour in ("grey", "rgb") else "tif"


def require_room(picture: Picture, path: str) -> str:
    """The format that the name asks for, if it can hold the whole picture."""
    format = format_of(path)
    lost = None if format == "TIFF" else _beyond(picture, format)
    if lost:
        raise PcaError(
            f"{format} cannot hold this picture's {lost}", "write a .tif or a .pcai instead", file=path
        )
    if path.lower().endswith(".pgm") and picture.colour != "grey":
        raise PcaError("a .pgm cannot hold this picture's colour", "write a .ppm, or add --grey", file=path)
    return format


def encode_picture(picture: Picture, path: str, notes: list[Note]) -> bytes:
    format = require_room(picture, path)
    picture = picture.widened(notes)
    samples = picture.samples if picture.alpha is None else np.dstack([picture.samples, picture.alpha])
    if format == "TIFF":
        return _tiff(picture, samples)
    if format == "PNG":
        return _png(picture, samples)
    if picture.profile and format not in _WITH_PROFILE:
        notes.append(Note(f"the colour profile is not kept in {format}", warning=True))
    options = {
        "icc_profile": picture.profile or b"",
        **_OPTIONS.get(format, {}),
        **_with_dpi(picture, format, notes),
    }
    if path.lower().endswith((".j2k", ".j2c", ".jpc")):
        options["no_jp2"] = True
    mode = "CMYK" if picture.colour == "cmyk" else None
    image = Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples, mode)
    content = io.BytesIO()
    try:
        image.save(content, format, **options)
    except (OSError, ValueError, KeyError, struct.error) as error:
        hint = "write a .png or a .tif instead"
        raise PcaError(f"cannot write {format}: {error}", hint, file=path) from error
    return content.getvalue()


def _with_dpi(picture: Picture, format: str, notes: list[Note]) -> dict[str, Any]:
    """Pillow's option for it."""
    if picture.dpi is None:
        return {}
    if format in ("BMP", "DIB") or (format == "JPEG" and max(picture.dpi) <= 0xFFFF):
        return {"dpi": picture.dpi}
    if format in ("JPEG", "WEBP", "AVIF"):
        exif = Image.Exif()
        exif.update(as_tags(picture.dpi))
        return {"exif": exif.tobytes()}
    notes.append(Note(f"its {picture.dpi[0]:g} DPI are not kept in {format}"))
    return {}


def _beyond(picture: Picture, format: str) -> str | None:
    """The part of the picture that the format has no room for."""
    dtype = picture.samples.dtype
    if max(picture.shape[:2]) > _LONGEST_SIDE:
        return "size"
    has_16_bits = format == "PNG" or (
        format in ("PPM", "JPEG2000") and picture.colour == "grey" and picture.alpha is None
    )
    if dtype != np.uint8 and not (dtype == np.uint16 and has_16_bits):
        return f"{dtype} samples"
    if picture.colour == "bands" or (picture.colour == "cmyk" and format != "JPEG"):
        return "CMYK inks" if picture.colour == "cmyk" else f"{picture.shape[2]} bands"
    return "transparency" if picture.alpha is not None and format not in ("PNG", *_WITH_ALPHA) else None


def _png(picture: Picture, samples: Pixels) -> bytes:
    import imagecodecs

    # On photographs, run lengths of the Paeth filter pack about as well as a full search, far sooner.
    options = {"strategy": imagecodecs.PNG.STRATEGY.RLE, "filter": imagecodecs.PNG.FILTER.PAETH}
    content = bytes(imagecodecs.png_encode(samples.copy(), **options))
    chunks = b""
    if picture.profile:
        chunks += _chunk(b"iCCP", b"profile\0\0" + zlib.compress(picture.profile))
    if picture.dpi:
        across, down = (round(dots / _INCH_IN_METRES) for dots in picture.dpi)
        chunks += _chunk(b"pHYs", struct.pack(">IIB", across, down, 1))
    return content[:_PNG_HEADER_BYTES] + chunks + content[_PNG_HEADER_BYTES:]


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def _tiff(picture: Picture, samples: Pixels) -> bytes:
    import tifffile

    tifffile.imwrite(
        content := io.BytesIO(),
        samples[..., 0] if samples.shape[2] == 1 else samples,
        photometric={"rgb": "rgb", "cmyk": "separated"}.get(picture.colour, "minisblack"),
        planarconfig="contig" if samples.shape[2] > 1 else None,
        extrasamples=None
        if picture.alpha is None
        else [0] * (picture.shape[2] - 1) * (picture.colour == "bands") + [2],
        iccprofile=picture.profile,
        resolution=picture.dpi,
        compression="zlib",
        predictor=samples.dtype.kind != "f" and samples.itemsize < 8,
        metadata=None,
    )
    return content.getvalue()
