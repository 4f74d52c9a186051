"""What passes through an archive unchanged: alpha, holes, the colour profile and the resolution."""

import struct
import zlib

import numpy as np

from pcacli.compress.archive.container import Header, Reader
from pcacli.data.pixels.picture import Picture, Pixels
from pcacli.data.pixels.resolution import sound_dpi

_LARGEST_PROFILE = 1 << 26
_DPI = struct.Struct("<dd")


def packed(picture: Picture) -> list[bytes]:
    alpha = (
        None
        if picture.alpha is None
        else picture.alpha.astype(picture.alpha.dtype.newbyteorder("<")).tobytes()
    )
    holes = None if picture.holes is None else np.packbits(picture.holes).tobytes()
    parts = [zlib.compress(part) if part else b"" for part in (alpha, holes, picture.profile)]
    if picture.dpi:
        parts[2] = zlib.compress(picture.profile or b"") + _DPI.pack(*picture.dpi)
    return parts


def with_extras(samples: Pixels, header: Header, extras: list[bytes]) -> Picture:
    alpha = None
    if extras[0]:
        content, _ = _inflated(extras[0], samples[..., 0].nbytes)
        alpha = (
            np.frombuffer(content, header.dtype.newbyteorder("<"))
            .astype(header.dtype)
            .reshape(header.shape[:2])
        )
    if extras[1]:
        Reader.require(header.dtype.kind == "f")
        bits, _ = _inflated(extras[1], -(-samples.size // 8))
        holes = np.unpackbits(np.frombuffer(bits, np.uint8), count=samples.size)
        samples[holes.view(bool).reshape(header.shape)] = np.nan
    profile, rest = _inflated(extras[2], None) if extras[2] else (b"", b"")
    dpi = sound_dpi(_DPI.unpack(rest)) if len(rest) == _DPI.size else None
    return Picture(samples, header.colour, alpha, profile or None, dpi)


def _inflated(part: bytes, size: int | None) -> tuple[bytes, bytes]:
    """The content, and what follows it."""
    inflater = zlib.decompressobj()
    try:
        content = inflater.decompress(part, (size or _LARGEST_PROFILE) + 1)
    except zlib.error:
        raise Reader.damaged() from None
    Reader.require(inflater.eof and size in (None, len(content)))
    return content, inflater.unused_data
