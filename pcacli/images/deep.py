"""Samples that Pillow would cut to 8 bits or misread, and samples of 9 to 15 bits."""

import re
from typing import IO, Any

import numpy as np
from PIL import Image

from pcacli.errors import Note
from pcacli.images.picture import Samples, rounded


def deep_samples(image: Any, stream: IO[bytes], notes: list[Note]) -> Samples | None:
    """None where Pillow's own are right. The image must not have been loaded yet."""
    read = _READERS.get(image.format)
    return read(image, stream, notes) if read else None


def widened(samples: Samples, depth: int, notes: list[Note]) -> Samples:
    """Onto 16 bits. Left as they are, 10 bits would be nearly black in any file that is written."""
    if not 8 < depth < 16 or samples.dtype.kind != "u":
        return samples
    notes.append(Note(f"its {depth}-bit samples are scaled to 16 bits"))
    return _scaled(samples, 2**depth - 1)


def _scaled(samples: Samples, white: int) -> Samples:
    return rounded(np.arange(white + 1) * (65535 / white), np.dtype(np.uint16))[samples]


def _whole(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    return stream.read()


def _netpbm(image: Any, stream: IO[bytes], notes: list[Note]) -> Samples | None:
    decoder, _, start, settings = image.tile[0]
    if image.mode != "RGB" or not decoder.startswith("ppm") or settings[1] <= 255:
        return None
    content, count = _whole(stream)[start:], image.width * image.height * 3
    flat = np.frombuffer(content, ">u2", count) if decoder == "ppm" else np.array(content.split(), np.uint16)
    return _scaled(flat[:count], settings[1]).reshape(image.height, image.width, 3)  # as Pillow does for grey


def _png(image: Any, stream: IO[bytes], notes: list[Note]) -> Samples | None:
    """Pillow also misplaces a shallow PNG's transparent grey."""
    is_keyed = "transparency" in image.info and image.mode != "P"
    if not image.tile or not (is_keyed or (";16" in image.tile[0].args and not image.mode.startswith("I"))):
        return None
    import imagecodecs

    return np.atleast_3d(imagecodecs.png_decode(_whole(stream)))


def _jpeg_2000(image: Any, stream: IO[bytes], notes: list[Note]) -> Samples | None:
    content = _whole(stream)
    size_marker = content.index(b"\xff\x4f\xff\x51")
    depth = (content[size_marker + 42] & 0x7F) + 1  # Ssiz, of the first component
    if depth <= 8:
        return None
    import imagecodecs

    return widened(np.atleast_3d(imagecodecs.jpeg2k_decode(content)), depth, notes)


def _avif(image: Any, stream: IO[bytes], notes: list[Note]) -> Samples | None:
    import imagecodecs

    content = _whole(stream)
    samples = np.atleast_3d(imagecodecs.avif_decode(content, index=0))
    if samples.itemsize == 1:
        return None
    is_twelve_bit = any(flags[0] & 0x20 for flags in re.findall(rb"av1C\x81.(.)", content, re.S))
    return widened(samples, 12 if is_twelve_bit else 10, notes)


def _sgi(image: Any, stream: IO[bytes], notes: list[Note]) -> Samples | None:
    content = _whole(stream)
    is_run_length, sample_bytes = content[2:4]
    if sample_bytes == 1:
        return None
    if not is_run_length:
        shape = len(image.mode), image.height, image.width
        return np.frombuffer(content, ">u2", np.prod(shape), 512).reshape(shape).transpose(1, 2, 0)[::-1]
    # Pillow keeps each sample's high byte. Told that the bytes are the other way round, it keeps the low one.
    swapped: Any = Image.open(stream)
    tile = swapped.tile[0]
    order = "L;16" if image.mode == "L" else f"{image.mode};16L"
    swapped.tile = [tile._replace(args=(order, *tile.args[1:]))]
    return np.atleast_3d(np.asarray(image, np.uint16) << 8 | np.asarray(swapped))


def _fits(image: Any, stream: IO[bytes], notes: list[Note]) -> Samples:
    """Its whole numbers are signed, and stand for BZERO + BSCALE times themselves."""
    stream.seek(0)
    header = stream.read(image.tile[0].offset)
    found = re.findall(rb"(BZERO|BSCALE|NAXIS3) *= *([-+.\dED]+)", header)
    cards = {key: float(value.replace(b"D", b"E")) for key, value in found}
    if (planes := cards.get(b"NAXIS3", 1)) > 1:
        notes.append(Note(f"only the first of its {planes:g} planes is used", warning=True))
    stored = np.atleast_3d(np.asarray(image))
    if image.mode == "I;16":
        stored = stored.astype(np.int16)
    zero, scale = cards.get(b"BZERO", 0), cards.get(b"BSCALE", 1)
    if (zero, scale) == (0, 1):
        return stored
    values = zero + scale * stored.astype(float)
    return values.astype(np.uint16) if (zero, scale, image.mode) == (32768, 1, "I;16") else values


_READERS = {"PPM": _netpbm, "PNG": _png, "JPEG2000": _jpeg_2000, "AVIF": _avif, "SGI": _sgi, "FITS": _fits}
