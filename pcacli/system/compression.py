"""gzip, bzip2, xz and zstd, as streams."""

import io
import os
import re
from typing import IO, Any

SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
ZIP_SUFFIX = ".zip"  # only read, and so not among those
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_MAGIC = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh\d[1\x17])|(?P<xz>\xfd7zXZ)"
    rb"|(?P<zst>\(\xb5/\xfd|[\x50-\x5f]\*M\x18)"  # zstd may start with a skippable frame, as pzstd's does
)


def compression_of(start: bytes) -> str | None:
    """By a file's first bytes."""
    magic = _MAGIC.match(start)
    return magic.lastgroup if magic else None


def split_suffix(path: str | None) -> tuple[str, str | None]:
    """A name's suffix and its compression, in lower case: '.csv' and 'gz'."""
    stem, suffix = os.path.splitext((path or "").lower())
    if suffix in SUFFIXES:
        return os.path.splitext(stem)[1], suffix[1:]
    return suffix, None


def packing(stream: IO[bytes], compression: str) -> IO[bytes]:
    from xopen import xopen

    return xopen(stream, "wb", threads=0, format=compression)


def unpacking(stream: IO[bytes], compression: str) -> IO[bytes]:
    if compression == "bz2":
        from bz2 import BZ2Decompressor

        return io.BufferedReader(_EveryStream(stream, BZ2Decompressor))
    if compression == "xz":
        from lzma import LZMADecompressor

        return io.BufferedReader(_EveryStream(stream, LZMADecompressor))
    from xopen import xopen

    return xopen(stream, "rb", threads=0, format=compression)


class _EveryStream(io.RawIOBase):
    """Python's bz2 and lzma files stop in silence at a later stream that is padded or damaged."""

    def __init__(self, packed: IO[bytes], new_decompressor: Any) -> None:
        self._packed = packed
        self._new_decompressor = new_decompressor
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            packed = b""
            if self._decompressor.eof:
                packed = self._next_stream()
                if not packed:
                    return 0
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input:
                packed = self._packed.read(1 << 16)
                if not packed:
                    raise EOFError("it ends within a stream")
            if content := self._decompressor.decompress(packed, len(buffer)):
                buffer[: len(content)] = content
                return len(content)

    def _next_stream(self) -> bytes:
        """Its first bytes, after any padding of zeros."""
        start: bytes = self._decompressor.unused_data.lstrip(b"\0")
        while not start:
            more = self._packed.read(1 << 16)
            if not more:
                break
            start = more.lstrip(b"\0")
        return start
