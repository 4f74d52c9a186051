"""The archive's bytes: a header with a checksum, then its parts."""

import struct
import zlib
from typing import Any, NamedTuple

import numpy as np

from pcacli.compress.archive import polish, tiles
from pcacli.compress.archive.basis import MOST_ROTATIONS, Rotations
from pcacli.compress.archive.channels import Channels
from pcacli.data.pixels.picture import CHANNELS, require_size
from pcacli.errors import PcaError
from pcacli.formats.picture.format import ARCHIVE

VERSION = 1
MOST_CHANNELS = 4096
_HEADER = struct.Struct("<7sBIIHBBI")  # magic, version, width, height, channels, depth, colour, checksum
_DEPTHS = (
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "int8",
    "int16",
    "int32",
    "int64",
    "float16",
    "float32",
    "float64",
)
_COLOURS = ("grey", "rgb", "cmyk", "bands")
_STRIP_TILES = 1 << 12


class Header(NamedTuple):
    shape: tuple[int, int, int]
    dtype: np.dtype[Any]
    colour: str

    @property
    def coefficients(self) -> int:
        return tiles.count(self.shape[0]) * tiles.count(self.shape[1]) * tiles.SIZE**2 * self.shape[2]

    def strip_shape(self, planes: int, rows: slice) -> tuple[int, ...]:
        return planes, tiles.SIZE, tiles.SIZE, rows.stop - rows.start, tiles.count(self.shape[1])

    def strips(self) -> list[slice]:
        """Runs of rows of tiles, about a megapixel each. They are coded apart, and so on all cores."""
        down, across = tiles.count(self.shape[0]), tiles.count(self.shape[1])
        rows = max(_STRIP_TILES // across, 1)
        return [slice(start, min(start + rows, down)) for start in range(0, down, rows)]


class Archive(NamedTuple):
    header: Header
    channels: Channels
    step: float
    rotations: list[Rotations]  # for each plane
    taps: list[polish.Taps]
    extras: list[bytes]  # alpha, holes and colour profile, each deflated or empty
    strips: list[bytes]


class Reader:
    """Takes bytes from the front, and never more than there are."""

    def __init__(self, data: bytes, at: int = 0) -> None:
        self._data, self._at = data, at

    def take(self, size: int) -> bytes:
        self.require(self._at + size <= len(self._data))
        self._at += size
        return self._data[self._at - size : self._at]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def part(self) -> bytes:
        return self.take(*self.unpack("<I"))

    def rest(self) -> bytes:
        return self.take(len(self._data) - self._at)

    @classmethod
    def require(cls, holds: Any) -> None:
        if not holds:
            raise cls.damaged()

    @staticmethod
    def damaged() -> PcaError:
        return PcaError("the archive is cut short or damaged", "copy it again from its source")


def to_bytes(archive: Archive) -> bytes:
    (height, width, channels), dtype, colour = archive.header
    mean, axes, unit = archive.channels
    planes = zip(archive.taps, archive.rotations, strict=True)
    parts = [*(taps.tobytes() + turns.tobytes() for taps, turns in planes), *archive.extras, *archive.strips]
    body = (
        struct.pack("<dfH", unit, archive.step, len(axes))
        + mean.astype("<f8").tobytes()
        + axes.astype("<f4").tobytes()
    )
    body += b"".join(struct.pack("<I", len(part)) + part for part in parts)
    head = _HEADER.pack(
        ARCHIVE, VERSION, width, height, channels, _DEPTHS.index(dtype.name), _COLOURS.index(colour), 0
    )[:-4]
    return head + struct.pack("<I", zlib.crc32(body, zlib.crc32(head))) + body


def peek(data: bytes) -> Header:
    magic, version, width, height, channels, depth, colour, _ = Reader(data).unpack(_HEADER.format)
    Reader.require(magic == ARCHIVE and version > 0)
    if version > VERSION:
        raise PcaError(
            f"the archive has version {version}, newer than this pcacli's {VERSION}", "upgrade pcacli"
        )
    Reader.require(
        width and height and 0 < channels <= MOST_CHANNELS and depth < len(_DEPTHS) and colour < len(_COLOURS)
    )
    Reader.require(CHANNELS.get(_COLOURS[colour], channels) == channels)
    return Header((height, width, channels), np.dtype(_DEPTHS[depth]), _COLOURS[colour])


def from_bytes(data: bytes) -> Archive:
    header, reader = peek(data), Reader(data, _HEADER.size - 4)
    reader.require(
        reader.unpack("<I")[0] == zlib.crc32(data[_HEADER.size :], zlib.crc32(data[: _HEADER.size - 4]))
    )
    require_size(header.coefficients)
    channels = header.shape[2]
    unit, step, planes = reader.unpack("<dfH")
    mean = np.frombuffer(reader.take(8 * channels), "<f8")
    axes = np.frombuffer(reader.take(4 * channels * planes), "<f4").reshape(planes, channels)
    reader.require(planes <= channels and 0 < unit < 1e200 and 0 < step < 1e6)
    reader.require((np.abs(mean) < 1e200).all() and (np.abs(axes) <= 1.001).all())
    parts = [Reader(reader.part()) for _ in range(planes)]
    taps = [np.frombuffer(part.take(polish.COUNT), np.int8) for part in parts]
    turns = [part.rest() for part in parts]
    reader.require(all(len(part) % 3 == 0 and len(part) <= 3 * MOST_ROTATIONS for part in turns))
    extras, strips = [reader.part() for _ in range(3)], [reader.part() for _ in header.strips()]
    reader.require(not reader.rest())
    rotations = [np.frombuffer(part, np.uint8).reshape(-1, 3) for part in turns]
    return Archive(header, Channels(mean, axes, unit), step, rotations, taps, extras, strips)
