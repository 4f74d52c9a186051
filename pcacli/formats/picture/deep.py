"""Samples that Pillow would cut to 8 bits or misread."""

import re
from typing import IO, Any

import numpy as np
from PIL import Image

from pcacli.data.pixels.picture import Pixels, require_size, to_16_bits, unused_pages
from pcacli.errors import Note

_JPEG2000_SIZ = b"\xff\x4f\xff\x51"  # the codestream's start, then its marker of sizes
_JPEG2000_FIRST_SSIZ = 42
_AV1_HIGH_BITDEPTH = 0x40
_AV1_TWELVE_BIT = 0x20
_SGI_HEADER_BYTES = 512
_FITS_CARD_BYTES = 80
_FITS_CARD = re.compile(rb"(BZERO|BSCALE|BLANK|BITPIX|Z?NAXIS[34]) *= *([-+.\deEdD]+)")


def deep_pixels(image: Any, stream: IO[bytes], depth: int | None, notes: list[Note]) -> Pixels | None:
    """None where Pillow's own are right. `depth` is as declared. The image must not have been loaded yet."""
    if depth and depth > 8:
        return _by_its_codec(image, stream)
    read = _READERS.get(image.format)
    return read(image, stream, notes) if read else None


def declared_depth(image: Any, stream: IO[bytes]) -> int | None:
    """Of the formats whose deep samples need not fill their type."""
    if image.format == "JPEG2000":
        content = _whole(stream)
        first_component = content[content.index(_JPEG2000_SIZ) + _JPEG2000_FIRST_SSIZ]
        return (first_component & 0x7F) + 1  # the top bit marks signed samples
    if image.format == "AVIF":
        flags = re.findall(rb"av1C\x81.(.)", _whole(stream), re.S)
        return max((_avif_depth(own[0]) for own in flags), default=8)
    return None


def _avif_depth(flags: int) -> int:
    if flags & _AV1_TWELVE_BIT:
        return 12
    return 10 if flags & _AV1_HIGH_BITDEPTH else 8


def _whole(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    return stream.read()


def _netpbm(image: Any, stream: IO[bytes], notes: list[Note]) -> Pixels | None:
    decoder, _, start, settings = image.tile[0]
    if image.mode != "RGB" or not decoder.startswith("ppm") or settings[1] <= 255:
        return None
    content = _whole(stream)[start:]
    count = image.width * image.height * 3
    is_binary = decoder == "ppm"
    flat = np.frombuffer(content, ">u2", count) if is_binary else np.array(content.split(), np.uint16)
    pixels = to_16_bits(flat[:count], settings[1])  # as Pillow does for grey
    return pixels.reshape(image.height, image.width, 3)


def _png(image: Any, stream: IO[bytes], notes: list[Note]) -> Pixels | None:
    """Pillow also misplaces a shallow PNG's transparent grey."""
    if not image.tile:
        return None
    is_keyed = "transparency" in image.info and image.mode != "P"
    would_be_cut = ";16" in image.tile[0].args and not image.mode.startswith("I")
    if not is_keyed and not would_be_cut:
        return None
    import imagecodecs

    return np.atleast_3d(imagecodecs.png_decode(_whole(stream)))


def _by_its_codec(image: Any, stream: IO[bytes]) -> Pixels:
    import imagecodecs

    if image.format == "AVIF":
        return np.atleast_3d(imagecodecs.avif_decode(_whole(stream), index=0))
    return np.atleast_3d(imagecodecs.jpeg2k_decode(_whole(stream)))


def _sgi(image: Any, stream: IO[bytes], notes: list[Note]) -> Pixels | None:
    content = _whole(stream)
    is_run_length, sample_bytes = content[2:4]
    if sample_bytes == 1:
        return None
    if not is_run_length:
        shape = len(image.mode), image.height, image.width
        planes = np.frombuffer(content, ">u2", np.prod(shape), _SGI_HEADER_BYTES).reshape(shape)
        return planes.transpose(1, 2, 0)[::-1]  # its rows go upwards
    # Pillow keeps each sample's high byte. Told that the bytes are the other way round, it keeps the low one.
    swapped: Any = Image.open(stream)
    tile = swapped.tile[0]
    order = "L;16" if image.mode == "L" else f"{image.mode};16L"
    swapped.tile = [tile._replace(args=(order, *tile.args[1:]))]
    return np.atleast_3d(np.asarray(image, np.uint16) << 8 | np.asarray(swapped))


def _fits(image: Any, stream: IO[bytes], notes: list[Note]) -> Pixels:
    """Its whole numbers are signed, and stand for BZERO + BSCALE times themselves."""
    stream.seek(0)
    header = stream.read(image.tile[0].offset)
    found = (_FITS_CARD.match(header, at) for at in range(0, len(header), _FITS_CARD_BYTES))
    cards = {card[1]: float(card[2].upper().replace(b"D", b"E")) for card in found if card}
    notes += unused_pages(int(cards.get(b"ZNAXIS3", 1)))  # of a compressed file
    stored = _fits_planes(
        image, stream, int(cards.get(b"NAXIS3", 1) * cards.get(b"NAXIS4", 1)), cards[b"BITPIX"]
    )
    if image.mode == "I;16":
        stored = stored.astype(np.int16)
    zero = cards.get(b"BZERO", 0)
    scale = cards.get(b"BSCALE", 1)
    holes = stored == cards.get(b"BLANK", np.nan)
    if holes.any():
        notes.append(Note("its BLANK value becomes NaN, so the samples are floats", warning=True))
    elif (zero, scale) == (0, 1):
        return stored
    elif (zero, scale, image.mode) == (32768, 1, "I;16"):
        return (stored + zero).astype(np.uint16)
    return np.where(holes, np.nan, zero + scale * stored.astype(float))


def _fits_planes(image: Any, stream: IO[bytes], count: int, bits: float) -> Pixels:
    """As bands. Pillow knows only of the first, and the others follow it."""
    require_size(count * image.width * image.height)
    (tile,) = image.tile
    plane_bytes = image.width * image.height * int(abs(bits)) // 8
    planes = [np.asarray(image)]
    for number in range(1, count):
        plane: Any = Image.open(stream)
        plane.tile = [tile._replace(offset=tile.offset + number * plane_bytes)]
        planes.append(np.asarray(plane))
    return np.stack(planes, axis=-1)


_READERS = {"PPM": _netpbm, "PNG": _png, "SGI": _sgi, "FITS": _fits}
