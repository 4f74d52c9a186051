"""One way to read a file, a pipe or a compressed stream, more than once if need be."""

import io
import os
import re
import stat
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any
from weakref import finalize

from pcacli.errors import blaming, decoding
from pcacli.system.spool import using_temporary_space

_COMPRESSION = re.compile(rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh\d[1\x17])|(?P<xz>\xfd7zXZ)|(?P<zst>\(\xb5/\xfd)")
_START_BYTES = 1024


class Input:
    """A named source of bytes. `start` is its first kilobyte, decompressed."""

    def __init__(self, path: str, content: bytes | None = None) -> None:
        """With `content`, the path is only a name for it."""
        self.name = "standard input" if path == "-" else path
        self.path = os.path.abspath(path)
        self.size = 0  # unknown for a pipe
        self._pipe: _Pipe | None = None
        self._compression: str | None = None
        self._content = content
        if content is not None:
            self.size = len(content)
        elif path != "-" and stat.S_ISREG((status := os.stat(path)).st_mode):
            self.size = status.st_size
        else:
            self._pipe = _Pipe(sys.stdin.fileno() if path == "-" else path)
        self.start = self._read(_START_BYTES)
        if content is None and (compression := _COMPRESSION.match(self.start)):
            self._compression = compression.lastgroup
            self.start = self._read(_START_BYTES)

    @property
    def is_pipe(self) -> bool:
        return self._pipe is not None

    @property
    def is_plain_file(self) -> bool:
        return not (self._pipe or self._compression) and self._content is None

    def pieces(self, size: int, start: int = 0, last_time: bool = False) -> Generator[bytes, None, None]:
        """The content from `start`. A pipe is recorded for the next reader, unless this is the last."""
        with self._open(last_time) as stream:
            if self.is_plain_file:
                stream.seek(start)
            else:
                stream.read(start)
            while piece := stream.read(size):
                yield piece

    def seekable(self) -> IO[bytes]:
        return open(self.path, "rb") if self.is_plain_file else io.BytesIO(self._read(-1))

    def _read(self, size: int) -> bytes:
        with self._open(last_time=False) as stream:
            return stream.read(size)

    @contextmanager
    def _open(self, last_time: bool) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            if self._content is not None:
                stream: IO[bytes] = io.BytesIO(self._content)
            elif self._pipe:
                stream = stack.enter_context(self._pipe.reader(last_time))
            else:
                stream = stack.enter_context(open(self.path, "rb"))
            if self._compression:
                from xopen import xopen

                stack.enter_context(blaming(self.name))
                stack.enter_context(decoding("the compressed data", "the file is cut short or damaged"))
                stream = stack.enter_context(xopen(stream, "rb", threads=0, format=self._compression))
            yield stream


class _Pipe:
    """A stream that cannot seek, with a record of what has been read from it."""

    def __init__(self, source: int | str) -> None:
        self.stream = io.FileIO(source, closefd=isinstance(source, str))
        self.record = tempfile.SpooledTemporaryFile(16 << 20)  # noqa: SIM115 - lives as long as the pipe
        finalize(self, self.stream.close)
        finalize(self, self.record.close)
        with suppress(ImportError, AttributeError, OSError):
            import fcntl

            fcntl.fcntl(self.stream, fcntl.F_SETPIPE_SZ, 1 << 20)  # the writer need not wait for each 64 kB

    def reader(self, last_time: bool) -> IO[bytes]:
        return io.BufferedReader(_Replay(self, recording=not last_time))


class _Replay(io.RawIOBase):
    def __init__(self, pipe: _Pipe, recording: bool) -> None:
        self._pipe, self._recording = pipe, recording
        pipe.record.seek(0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._pipe.record.readinto(buffer):
            return count
        count = self._pipe.stream.readinto(buffer) or 0
        if self._recording:
            with using_temporary_space():
                self._pipe.record.write(memoryview(buffer)[:count])
        return count
