"""Keep values for later passes: in memory up to a budget, then in an unnamed temporary file."""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Lock
from typing import IO, Any, TypeVar
from weakref import finalize

from pcacli.errors import PcaError

Value = TypeVar("Value")


@contextmanager
def using_temporary_space() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"cannot write temporary data in {tempfile.gettempdir()}: {error.strerror}"
        raise PcaError(message, "set TMPDIR to a folder with more room") from error


class Spool:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._lock = Lock()
        self._file: IO[bytes] | None = None

    def put(self, value: Value, size: int) -> Callable[[], Value]:
        """Store a value of about `size` bytes, and return the function that gets it back."""
        with self._lock:
            if size <= self._budget:
                self._budget -= size
                return lambda: value
            with using_temporary_space():
                if self._file is None:
                    self._file = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the spool
                    finalize(self, self._file.raw.close)
                offset = self._file.seek(0, 2)
                pickle.dump(value, self._file, protocol=5)
                self._file.flush()
            return partial(self._get, self._file, offset)

    def _get(self, file: IO[bytes], offset: int) -> Any:
        with self._lock:
            file.seek(offset)
            return pickle.load(file)
