"""Streams that cannot seek: standard input and output, pipes and devices."""

import io
import select
import tempfile
from contextlib import suppress
from typing import IO, Any
from weakref import finalize

from pcacli.system.live import LiveReader, Pace
from pcacli.system.spool import using_temporary_space


class ReaderGone(Exception):
    """The program that read the output has closed it, as `head` does."""


class RecordedPipe:
    """An input, with a record of what has been read from it."""

    def __init__(self, source: int | str, is_live: bool = False) -> None:
        self.pace = Pace() if is_live else None
        self.stream = io.FileIO(source, closefd=isinstance(source, str))
        self.record = tempfile.SpooledTemporaryFile(16 << 20)  # noqa: SIM115 - lives as long as the pipe
        self.is_whole = False  # whether the record has it all, so that readers can seek
        finalize(self, self.stream.close)
        finalize(self, self.record.close)
        with suppress(ImportError, AttributeError, OSError):
            import fcntl

            fcntl.fcntl(self.stream, fcntl.F_SETPIPE_SZ, 1 << 20)  # the writer need not wait for each 64 kB

    def reader(self, last_time: bool) -> IO[bytes]:
        replay = _Replay(self, recording=not last_time)
        reader: Any = (
            LiveReader(replay, self.pace, replay.is_replaying) if self.pace else io.BufferedReader(replay)
        )
        return reader

    def record_all(self) -> int:
        """Gives its size."""
        with self.reader(last_time=False) as stream:
            while stream.read(1 << 20):
                pass
        self.is_whole = True
        return self.record.tell()


class _Replay(io.RawIOBase):
    def __init__(self, pipe: RecordedPipe, recording: bool) -> None:
        self._pipe = pipe
        self._recording = recording
        self._recorded = pipe.record.seek(0, io.SEEK_END)
        pipe.record.seek(0)

    def is_replaying(self) -> bool:
        return self._pipe.record.tell() < self._recorded

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._pipe.is_whole

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if not self._pipe.is_whole:
            return super().seek(offset, whence)
        return self._pipe.record.seek(offset, whence)

    def fileno(self) -> int:
        return self._pipe.stream.fileno()

    def readinto(self, buffer: Any) -> int:
        replayed = self._pipe.record.readinto(buffer)
        if replayed or self._pipe.is_whole:
            return replayed
        while (count := self._pipe.stream.readinto(buffer)) is None:  # non-blocking, and empty for now
            select.select([self], [], [])
        if self._recording:
            with using_temporary_space():
                self._pipe.record.write(memoryview(buffer)[:count])
        return count


class OutputPipe(io.FileIO):
    """Once the reader has gone, what is written is dropped, so that the work can still finish."""

    def __init__(self, target: int | str, stop_with_reader: bool = False) -> None:
        is_named = isinstance(target, str)
        super().__init__(target, "ab" if is_named else "wb", closefd=is_named)
        self._stop_with_reader = stop_with_reader

    def write(self, data: Any) -> int:
        try:
            while (count := super().write(data)) is None:  # non-blocking, and full for now
                select.select([], [self], [])
        except BrokenPipeError:
            if self._stop_with_reader:
                self._stop_with_reader = False  # closing flushes, and need not fail again
                raise ReaderGone from None
            return memoryview(data).nbytes
        return count
