"""The archive's bytes: a header with a checksum, then its parts."""

import struct
import zlib
from typing import Any, NamedTuple

import numpy as np

from pcacli.compress.archive import MAGIC, polish, tiles
from pcacli.compress.archive.basis import MOST_ROTATIONS, Rotations
from pcacli.compress.archive.channels import Channels
from pcacli.data.pixels.picture import CHANNELS, Colour, Shape, require_size
from pcacli.errors import PcaError
from pcacli.pca.arrays import cut

VERSION = 2  # only for a raster on a map, since it adds nothing else
MOST_CHANNELS = 4096
_HEADER = struct.Struct("<7sBIIHBB")  # magic, version, width, height, channels, depth, colour
_CHECKSUM = struct.Struct("<I")
_SCALES = struct.Struct("<dfH")  # unit, step, planes
_LENGTH = struct.Struct("<I")
# A depth or a colour is stored as its place in these.
_DEPTHS = (
    *("uint8", "uint16", "uint32", "uint64"),
    *("int8", "int16", "int32", "int64"),
    *("float16", "float32", "float64"),
)
_COLOURS: tuple[Colour, ...] = ("grey", "rgb", "cmyk", "bands")
_STRIP_TILES = 1 << 12


class Header(NamedTuple):
    shape: Shape
    dtype: np.dtype[Any]
    colour: Colour
    is_on_map: bool

    @property
    def coefficients(self) -> int:
        height, width, channels = self.shape
        return tiles.count(height) * tiles.count(width) * tiles.SIZE**2 * channels

    def strip_shape(self, planes: int, rows: slice) -> tuple[int, ...]:
        return planes, tiles.SIZE, tiles.SIZE, rows.stop - rows.start, tiles.count(self.shape[1])

    def strips(self) -> list[slice]:
        """Runs of rows of tiles, about a megapixel each. They are coded apart, and so on all cores."""
        down = tiles.count(self.shape[0])
        across = tiles.count(self.shape[1])
        return cut(down, max(_STRIP_TILES // across, 1))


class Archive(NamedTuple):
    """All that the file holds."""

    header: Header
    channels: Channels
    step: float
    rotations: list[Rotations]  # for each plane
    taps: list[polish.Taps]
    extras: list[bytes]  # alpha, holes and colour profile, each deflated or empty; then any place on the map
    strips: list[bytes]


def damaged() -> PcaError:
    return PcaError("the archive is cut short or damaged", "copy it again from its source")


def require_intact(holds: Any) -> None:
    if not holds:
        raise damaged()


class ByteReader:
    """Takes bytes from the front, and never more than there are."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = 0

    def take(self, size: int) -> bytes:
        require_intact(self._at + size <= len(self._data))
        self._at += size
        return self._data[self._at - size : self._at]

    def unpack(self, layout: struct.Struct) -> tuple[Any, ...]:
        return layout.unpack(self.take(layout.size))

    def part(self) -> bytes:
        (length,) = self.unpack(_LENGTH)
        return self.take(length)

    def rest(self) -> bytes:
        return self.take(len(self._data) - self._at)


def to_bytes(archive: Archive) -> bytes:
    height, width, channels = archive.header.shape
    depth = _DEPTHS.index(archive.header.dtype.name)
    colour = _COLOURS.index(archive.header.colour)
    head = _HEADER.pack(
        MAGIC, VERSION if archive.header.is_on_map else 1, width, height, channels, depth, colour
    )

    mean, axes, unit = archive.channels
    body = _SCALES.pack(unit, archive.step, len(axes))
    body += mean.astype("<f8").tobytes()
    body += axes.astype("<f4").tobytes()
    planes = zip(archive.taps, archive.rotations, strict=True)
    parts = [taps.tobytes() + rotations.tobytes() for taps, rotations in planes]
    parts += archive.extras + archive.strips
    body += b"".join(_LENGTH.pack(len(part)) + part for part in parts)
    return head + _CHECKSUM.pack(_checksum(head, body)) + body


def peek(data: bytes) -> Header:
    """From the first bytes alone."""
    magic, version, width, height, channels, depth, colour = ByteReader(data).unpack(_HEADER)
    require_intact(magic == MAGIC and version > 0)
    if version > VERSION:
        message = f"the archive has version {version}, newer than this pcacli's {VERSION}"
        raise PcaError(message, "upgrade pcacli")
    require_intact(width and height and 0 < channels <= MOST_CHANNELS)
    require_intact(depth < len(_DEPTHS) and colour < len(_COLOURS))
    require_intact(CHANNELS.get(_COLOURS[colour], channels) == channels)
    return Header(
        (height, width, channels), np.dtype(_DEPTHS[depth]), _COLOURS[colour], is_on_map=version > 1
    )


def from_bytes(data: bytes) -> Archive:
    header = peek(data)
    reader = ByteReader(_checked_body(data))
    require_size(header.coefficients)
    channels = header.shape[2]
    unit, step, planes = reader.unpack(_SCALES)
    mean = np.frombuffer(reader.take(8 * channels), "<f8")
    axes = np.frombuffer(reader.take(4 * channels * planes), "<f4").reshape(planes, channels)
    require_intact(planes <= channels and 0 < unit < 1e200 and 0 < step < 1e6)
    require_intact((np.abs(mean) < 1e200).all() and (np.abs(axes) <= 1.001).all())

    taps = []
    rotations = []
    for _ in range(planes):
        plane = ByteReader(reader.part())
        taps.append(np.frombuffer(plane.take(polish.COUNT), np.int8))
        triples = plane.rest()
        require_intact(len(triples) % 3 == 0 and len(triples) <= 3 * MOST_ROTATIONS)
        rotations.append(np.frombuffer(triples, np.uint8).reshape(-1, 3))
    extras = [reader.part() for _ in range(4 if header.is_on_map else 3)]
    strips = [reader.part() for _ in header.strips()]
    require_intact(not reader.rest())
    return Archive(header, Channels(mean, axes, unit), step, rotations, taps, extras, strips)


def _checked_body(data: bytes) -> bytes:
    reader = ByteReader(data)
    head = reader.take(_HEADER.size)
    (checksum,) = reader.unpack(_CHECKSUM)
    body = reader.rest()
    require_intact(checksum == _checksum(head, body))
    return body


def _checksum(head: bytes, body: bytes) -> int:
    return zlib.crc32(body, zlib.crc32(head))
