"""NumPy's .npy. It is read, not mapped: a mapped file that shrinks kills the process."""

import math
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy
from numpy.typing import NDArray

from pcacli.data.block import Block
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.profile import Profile
from pcacli.data.names import numbered
from pcacli.data.result import Result
from pcacli.data.source import PendingBlock, Rereading, Selection, Source
from pcacli.data.typed_rows import TypedRows, label_dtype, require_real_table, row_spans
from pcacli.errors import PcaError, decoding
from pcacli.formats.format import Expectation, RowWriter
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Floats
from pcacli.system.inputs import Input
from pcacli.system.memory import require_proportion
from pcacli.system.spool import using_temporary_space

_NAME_BYTES = 200  # what a column costs, however few rows it has
_LEAST_RUN = 8192  # rows of a column-major file that are read at once, since each column is a read of its own


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    with decoding("the .npy file"), input.seekable() as stream:
        if npy.read_magic(stream) == (1, 0):
            shape, is_column_major, dtype = npy.read_array_header_1_0(stream)
        else:
            shape, is_column_major, dtype = npy.read_array_header_2_0(stream)
        require_real_table(shape, dtype)
        start = stream.tell()
        end = start + math.prod(shape) * dtype.itemsize
        if min(shape) < 0 or stream.seek(0, 2) < end:
            raise EOFError("it is cut short")
        stream.seek(end)
        if stream.read(len(npy.MAGIC_PREFIX)) == npy.MAGIC_PREFIX:
            hint = "save each in a file of its own, and add --combine"
            raise PcaError("it holds more than one array", hint)
    vector = None if expected.are_scores else expected.vector
    if vector and shape == (vector.length,):
        shape = (1, *shape)
    width = math.prod(shape[1:])
    if vector and width != vector.length and not options.transpose:
        message = f"its vectors have {shape[-1]:,} values, and the model's have {vector.length:,}"
        raise PcaError(message, "is it the right model?")
    names = vector.columns if vector and not options.transpose else None
    require_proportion(_NAME_BYTES * width, input.size)
    return _NpySource(
        name=input.name,
        form=".npy",
        options=options,
        rereading=Rereading.CHEAP,
        names=names or numbered(width),
        has_own_names=bool(names),
        profile=Profile.of_numbers(width),
        input=input,
        start=start,
        row_count=shape[0],
        dtype=dtype,
        is_column_major=is_column_major,
    )


@dataclass(eq=False, kw_only=True)
class _NpySource(Source):
    input: Input
    start: int  # the first value's byte
    row_count: int
    dtype: np.dtype[Any]
    is_column_major: bool

    def blocks(self, selection: Selection) -> Iterator[PendingBlock]:
        notation = self.notation(selection)
        spans = row_spans(self.row_count, len(self.names))
        if self.is_column_major:
            for rows in self._rows_from_columns(spans):
                yield partial(rows.block, selection, notation, self.row_count)
        else:
            for span in spans:
                yield partial(self._block, span, selection, notation)

    def label_type(self, column: int) -> pa.DataType:
        return pa.from_numpy_dtype(label_dtype(self.dtype))

    def _block(self, span: slice, selection: Selection, notation: Notation) -> Block:
        matrix = np.empty((span.stop - span.start, len(self.names)), self.dtype)
        self._read_into(matrix.reshape(1, -1), first=span.start * len(self.names), stride=0)
        return TypedRows(self, span, matrix, {}).block(selection, notation, self.row_count)

    def _rows_from_columns(self, spans: list[slice]) -> Iterator[TypedRows]:
        run = slice(0, 0)  # the rows that `columns` holds
        columns = np.empty((0, 0))
        for span in spans:
            if span.stop > run.stop:
                run = slice(span.start, min(max(span.stop, span.start + _LEAST_RUN), self.row_count))
                columns = self._columns(run)
            matrix = columns[:, span.start - run.start : span.stop - run.start].T
            yield TypedRows(self, span, matrix, {})

    def _columns(self, run: slice) -> NDArray[Any]:
        columns = np.empty((len(self.names), run.stop - run.start), self.dtype)
        is_whole = columns.shape[1] == self.row_count
        self._read_into(
            columns.reshape(1, -1) if is_whole else columns, first=run.start, stride=self.row_count
        )
        return columns

    def _read_into(self, parts: NDArray[Any], first: int, stride: int) -> None:
        """Fill each row of `parts`; in the file, they start `stride` values apart."""
        stream: Any
        with self.input.seekable() as stream:
            for number, part in enumerate(parts):
                stream.seek(self.start + (first + number * stride) * self.dtype.itemsize)
                stream.readinto(part.view(np.uint8))


class Writer(RowWriter):
    holds_labels = False

    @property
    def _dtype(self) -> np.dtype[Any]:
        return np.dtype(self.target.dtype or float)

    def encode(self, result: Result) -> Floats:
        return np.ascontiguousarray(result.values, self._dtype)

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[Floats]) -> None:
        rows = 0
        width = 0
        with tempfile.SpooledTemporaryFile(32 << 20) as body:  # the header needs the count of rows
            for values in encoded:
                rows += len(values)
                width = values.shape[1]
                with using_temporary_space():
                    body.write(values.tobytes())
            npy.write_array_header_1_0(
                stream, {"descr": self._dtype.str, "fortran_order": False, "shape": (rows, width)}
            )
            body.seek(0)
            shutil.copyfileobj(body, stream, 1 << 20)
