"""Keep values for later passes: in memory up to a budget, then in unnamed temporary files."""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Lock
from typing import Any
from weakref import finalize

from pcacli.errors import PcaError
from pcacli.system import quotas

_SEGMENT_BYTES = 16 << 20


@contextmanager
def using_temporary_space() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"cannot write temporary data in {tempfile.gettempdir()}: {error.strerror}"
        raise PcaError(message, "set TMPDIR to a folder with more room") from error


class Spool:
    """Space is given back as the getters are dropped, so a last pass makes room for its own output."""

    def __init__(self, budget: int) -> None:
        self._budget = min(budget, quotas.memory() / 4)
        self._written = 0
        self._lock = Lock()
        self._segment: _Segment | None = None

    def put[Value](self, value: Value, size: int) -> Callable[[], Value]:
        """Store a value of about `size` bytes, and return the function that gets it back."""
        with self._lock:
            if size <= self._budget:
                self._budget -= size
                return lambda: value
            with using_temporary_space():
                # Segments grow with the whole, so that there are never many open files.
                if self._segment is None or self._segment.size > max(_SEGMENT_BYTES, self._written // 8):
                    self._segment = _Segment()
                self._written += size
                return partial(self._segment.get, self._segment.append(value))


class _Segment:
    """One temporary file, which goes when the last of its values' getters does."""

    def __init__(self) -> None:
        self.size = 0
        self._lock = Lock()
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the segment
        finalize(self, self._file.raw.close)

    def append(self, value: Any) -> int:
        with self._lock:
            offset = self._file.seek(self.size)
            pickle.dump(value, self._file, protocol=5)
            self._file.flush()
            self.size = self._file.tell()
        return offset

    def get(self, offset: int) -> Any:
        with self._lock:
            self._file.seek(offset)
            return pickle.load(self._file)
