"""Matrices in a temporary file, from which any rows or columns can be read."""

import tempfile
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any
from weakref import finalize

import numpy as np
from numpy.typing import NDArray

from pcacli.system.spool import using_temporary_space

_FLOAT_BYTES = 8


class Shelf:
    """The file is read, not mapped: what is mapped counts as the process's memory."""

    def __init__(self) -> None:
        with using_temporary_space():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the shelf
        self._lock = Lock()
        finalize(self, self._file.raw.close)

    def put(self, values: NDArray[Any]) -> Shelved:
        values = np.ascontiguousarray(values, float)
        with self._lock, using_temporary_space():
            start = self._file.seek(0, 2)
            self._file.write(values.data)
            self._file.flush()
        return Shelved(self, start, (len(values), values.shape[1]))

    def read_into(self, parts: NDArray[np.float64], start: int, stride: int) -> None:
        """Fill each row of `parts`; in the file, they start `stride` bytes apart."""
        with self._lock:
            for number, part in enumerate(parts):
                self._file.raw.seek(start + number * stride)
                self._file.raw.readinto(part.data)


@dataclass(frozen=True)
class Shelved:
    """A matrix of float64. A run of its rows is another, while `[positions]` and `[:, columns]` are read."""

    shelf: Shelf
    start: int
    shape: tuple[int, int]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: slice | NDArray[np.intp] | tuple[slice, slice]) -> Any:
        count, width = self.shape
        row_bytes = _FLOAT_BYTES * width
        if isinstance(key, slice):
            rows = range(count)[key]
            return replace(self, start=self.start + rows.start * row_bytes, shape=(len(rows), width))
        if not isinstance(key, tuple):
            return np.array([self[row : row + 1][:, :][0] for row in key]).reshape(-1, width)
        columns = range(width)[key[1]]
        values = np.empty((count, len(columns)))
        parts = values.reshape(1, -1) if len(columns) == width else values
        self.shelf.read_into(parts, self.start + _FLOAT_BYTES * columns.start, row_bytes)
        return values

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[np.float64]:
        return self[:, :]
