"""A .npy file as a source of blocks. It is read, not mapped: a mapped file that shrinks kills the process."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pcacli.data.array_source import TypedRows, label_dtype, require_real_table, row_spans
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.profile import Profile
from pcacli.data.names import numbered
from pcacli.data.source import Block, Piece, Selection, Source
from pcacli.errors import PcaError, decoding
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input
from pcacli.system.memory import require_proportion

_NAME_BYTES = 200  # what a column costs, however few rows it has
_LEAST_RUN = 8192  # rows of a column-major file that are read at once, since each column is a read of its own


@dataclass(eq=False, kw_only=True)
class NpySource(Source):
    input: Input
    start: int
    rows: int
    dtype: np.dtype[Any]
    is_column_major: bool

    def pieces(self, selection: Selection) -> Iterator[Piece]:
        notation = self.notation(selection.numbers)
        spans = row_spans(self.rows, len(self.names))
        if not self.is_column_major:
            yield from (partial(self._block, span, selection, notation) for span in spans)
            return
        run, columns = slice(0, 0), np.empty((0, 0))
        for span in spans:
            if span.stop > run.stop:
                run = slice(span.start, min(max(span.stop, span.start + _LEAST_RUN), self.rows))
                columns = self._columns(run)
            matrix = columns[:, span.start - run.start : span.stop - run.start].T
            yield partial(TypedRows(self, span, matrix, {}).block, selection, notation, self.rows)

    def label_type(self, column: int) -> pa.DataType:
        return pa.from_numpy_dtype(label_dtype(self.dtype))

    def _block(self, span: slice, selection: Selection, notation: Notation) -> Block:
        matrix = np.empty((span.stop - span.start, len(self.names)), self.dtype)
        self._fill(matrix.reshape(1, -1), span.start * len(self.names), 0)
        return TypedRows(self, span, matrix, {}).block(selection, notation, self.rows)

    def _columns(self, run: slice) -> NDArray[Any]:
        columns = np.empty((len(self.names), run.stop - run.start), self.dtype)
        is_whole = columns.shape[1] == self.rows
        self._fill(columns.reshape(1, -1) if is_whole else columns, run.start, self.rows)
        return columns

    def _fill(self, parts: NDArray[Any], first: int, stride: int) -> None:
        """Read each row of `parts`; they start `stride` values apart."""
        stream: Any
        with self.input.seekable() as stream:
            for number, part in enumerate(parts):
                stream.seek(self.start + (first + number * stride) * self.dtype.itemsize)
                stream.readinto(part.view(np.uint8))


def open_npy(input: Input, reading: ReadOptions) -> Source:
    with decoding("the .npy file"), input.seekable() as stream:
        format = np.lib.format
        is_first_version = format.read_magic(stream) == (1, 0)
        read_header = format.read_array_header_1_0 if is_first_version else format.read_array_header_2_0
        shape, is_column_major, dtype = read_header(stream)
        require_real_table(shape, dtype)
        start = stream.tell()
        end = start + math.prod(shape) * dtype.itemsize
        if min(shape) < 0 or stream.seek(0, 2) < end:
            raise EOFError("it is cut short")
        stream.seek(end)
        if stream.read(len(format.MAGIC_PREFIX)) == format.MAGIC_PREFIX:
            raise PcaError(
                "it holds more than one array", "save each in a file of its own, and add --combine"
            )
    width = math.prod(shape[1:])
    require_proportion(_NAME_BYTES * width, input.size)
    return NpySource(
        name=input.name,
        form=".npy",
        names=numbered(width),
        has_own_names=False,
        profile=Profile.of_numbers(width),
        reading=reading,
        is_raw=True,
        input=input,
        start=start,
        rows=shape[0],
        dtype=dtype,
        is_column_major=is_column_major,
    )
