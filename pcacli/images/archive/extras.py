"""What passes through an archive unchanged: alpha, holes and the colour profile."""

import zlib

import numpy as np

from pcacli.images.archive.container import Header, Reader
from pcacli.images.picture import Picture, Samples

_LARGEST_PROFILE = 1 << 26


def packed(picture: Picture) -> list[bytes]:
    alpha = (
        None
        if picture.alpha is None
        else picture.alpha.astype(picture.alpha.dtype.newbyteorder("<")).tobytes()
    )
    holes = None if picture.holes is None else np.packbits(picture.holes).tobytes()
    return [zlib.compress(part) if part else b"" for part in (alpha, holes, picture.profile)]


def with_extras(samples: Samples, header: Header, extras: list[bytes]) -> Picture:
    alpha = None
    if extras[0]:
        content = _inflated(extras[0], samples[..., 0].nbytes)
        alpha = (
            np.frombuffer(content, header.dtype.newbyteorder("<"))
            .astype(header.dtype)
            .reshape(header.shape[:2])
        )
    if extras[1]:
        Reader.require(header.dtype.kind == "f")
        holes = np.unpackbits(
            np.frombuffer(_inflated(extras[1], -(-samples.size // 8)), np.uint8), count=samples.size
        )
        samples[holes.view(bool).reshape(header.shape)] = np.nan
    return Picture(samples, header.colour, alpha, _inflated(extras[2], None) if extras[2] else None)


def _inflated(part: bytes, size: int | None) -> bytes:
    inflater = zlib.decompressobj()
    try:
        content = inflater.decompress(part, (size or _LARGEST_PROFILE) + 1)
    except zlib.error:
        raise Reader.damaged() from None
    Reader.require(inflater.eof and size in (None, len(content)))
    return content
