"""What passes through an archive unchanged: alpha, holes, colour profile, resolution and place."""

import json
import math
import struct
import zlib
from dataclasses import asdict

import numpy as np

from pcacli.compress.archive.container import Header, damaged, require_intact
from pcacli.data.pixels.picture import Picture, Pixels
from pcacli.data.pixels.place import Place, no_data_value
from pcacli.data.pixels.resolution import sound_dpi
from pcacli.system.validation import validate

_LARGEST_PROFILE = 1 << 26
_DPI = struct.Struct("<dd")


def pack_extras(picture: Picture) -> list[bytes]:
    alpha = b""
    if picture.alpha is not None:
        alpha = zlib.compress(picture.alpha.astype(picture.pixels.dtype.newbyteorder("<")).tobytes())
    holes = b""
    if picture.holes is not None:
        holes = zlib.compress(np.packbits(picture.holes).tobytes())
    profile_and_dpi = b""
    if picture.profile or picture.dpi:
        profile_and_dpi = zlib.compress(picture.profile or b"")
    if picture.dpi:
        profile_and_dpi += _DPI.pack(*picture.dpi)
    place = [zlib.compress(json.dumps(asdict(picture.place)).encode())] if picture.place else []
    return [alpha, holes, profile_and_dpi, *place]


def with_extras(pixels: Pixels, header: Header, extras: list[bytes]) -> Picture:
    packed_alpha, packed_holes, profile_and_dpi, *place = extras
    alpha = None
    if packed_alpha:
        content, _ = _inflate(packed_alpha, pixels[..., 0].nbytes)
        stored = np.frombuffer(content, header.dtype.newbyteorder("<"))
        alpha = stored.astype(header.dtype).reshape(header.shape[:2])
    if packed_holes:
        require_intact(header.dtype.kind == "f")
        bits, _ = _inflate(packed_holes, math.ceil(pixels.size / 8))
        holes = np.unpackbits(np.frombuffer(bits, np.uint8), count=pixels.size)
        pixels[holes.view(bool).reshape(header.shape)] = np.nan
    profile = None
    dpi = None
    if profile_and_dpi:
        profile, rest = _inflate(profile_and_dpi, None)
        if len(rest) == _DPI.size:
            dpi = sound_dpi(_DPI.unpack(rest))
    return Picture(
        pixels, header.colour, alpha, profile or None, dpi, place=_place(*place) if place else None
    )


def _place(part: bytes) -> Place:
    content, _ = _inflate(part, None)
    try:
        place = validate(Place, json.loads(content))
        no_data_value(place.no_data)
        require_intact(np.dtype(place.dtype).kind in "uif" and all(0 <= key <= 0xFFFF for key in place.keys))
    except ValueError, TypeError, RecursionError:
        raise damaged() from None
    return place


def _inflate(part: bytes, size: int | None) -> tuple[bytes, bytes]:
    """The content, and what follows it."""
    inflater = zlib.decompressobj()
    try:
        content = inflater.decompress(part, (size or _LARGEST_PROFILE) + 1)
    except zlib.error:
        raise damaged() from None
    require_intact(inflater.eof and size in (None, len(content)))
    return content, inflater.unused_data
