"""A pipe whose rows someone waits for: what has come is handed on, rather than waiting for more."""

import io
import select
import time
from collections.abc import Callable

_FIRST_PATIENCE = 0.25  # seconds. Until a pipe has kept its reader waiting so long, it is read as a file is
_PATIENCE = 0.05


class Pace:
    """How a pipe keeps up."""

    def __init__(self) -> None:
        self.is_slow = False  # whether it has ever paused
        self.has_paused = False  # at the end of the last read
        self._waited = 0.0

    def wait_for(self, stream: io.RawIOBase) -> bool:
        """Whether there is more to read before patience runs out."""
        left = (_PATIENCE if self.is_slow else _FIRST_PATIENCE) - self._waited
        start = time.monotonic()
        ready, _, _ = select.select([stream], [], [], max(left, 0))
        self._waited += time.monotonic() - start
        if not ready:
            self.is_slow = True
            self.has_paused = True
            self._waited = 0
        return bool(ready)


class LiveReader(io.BufferedIOBase):
    """Gives fewer bytes than were asked for where the pipe pauses, though not before a line has ended."""

    def __init__(self, raw: io.RawIOBase, pace: Pace, is_replaying: Callable[[], bool]) -> None:
        self._raw = raw
        self._pace = pace
        self._is_replaying = is_replaying

    def fileno(self) -> int:
        return self._raw.fileno()

    def read(self, size: int | None = -1) -> bytes:
        assert size is not None and size >= 0
        piece = bytearray(size)
        count = 0
        has_line = False
        self._pace.has_paused = False
        while count < size and (more := self._raw.readinto(memoryview(piece)[count:])):
            has_line = has_line or any(piece.find(end, count, count + more) >= 0 for end in b"\n\r")
            count += more
            if has_line and not self._is_replaying() and not self._pace.wait_for(self._raw):
                break
        return bytes(memoryview(piece)[:count])
