"""Between numpy and Arrow by way of buffers: Arrow's own converters import pandas, which takes 0.3 s."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def strings(texts: Sequence[str]) -> pa.Array:
    """What is not Unicode, as in some files' names, becomes a question mark."""
    encoded = [text.encode(errors="replace") for text in texts]
    return strings_ending_at(b"".join(encoded), np.cumsum(list(map(len, encoded))))


def strings_ending_at(data: bytes | NDArray[np.uint8], ends: NDArray[Any]) -> pa.Array:
    """With no copy. Each starts where the last one ends."""
    offsets = np.zeros(len(ends) + 1, np.int32)
    offsets[1:] = ends
    return pa.StringArray.from_buffers(len(ends), pa.py_buffer(offsets), pa.py_buffer(data))


def bits(mask: NDArray[Any]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))


def reader_of(content: bytes) -> pa.NativeFile:
    """Of a copy. Arrow's threads may let go of it while Python exits, and that aborts if it is Python's."""
    copy = pa.allocate_buffer(len(content))
    pa.FixedSizeBufferWriter(copy).write(content)
    return pa.BufferReader(copy)


def from_numpy(values: NDArray[Any], valid: NDArray[np.bool_] | None = None) -> pa.Array:
    data = bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    buffers = [None if valid is None else bits(valid), data]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_numpy(array: pa.Array, dtype: Any) -> NDArray[Any]:
    """The array's values, read-only; what stands under a null is undefined."""
    wanted = pa.from_numpy_dtype(dtype)
    if array.type != wanted:
        array = array.cast(wanted)
    _, data = array.buffers()
    return np.frombuffer(data or b"", dtype, array.offset + len(array))[array.offset :]


def content(texts: pa.Array) -> memoryview:
    """The bytes of all the strings, end to end."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32)
    return memoryview(data or b"")[bounds[texts.offset] : bounds[texts.offset + len(texts)]]


EMPTY, NEWLINE = strings(["", "\n"])


def as_text(array: pa.Array) -> pa.Array:
    """Any column as it would be written in a CSV file."""
    if array.type == pa.string() and not array.null_count:
        return array
    if getattr(array.type, "extension_name", "").startswith("pandas."):  # periods and intervals
        return pandas_text(array.to_pandas())
    if pa.types.is_dictionary(array.type):
        array = decoded(array)
    try:
        text = array.cast(pa.string())
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:  # lists, records and raw bytes
        text = strings(["" if value is None else str(value) for value in array.to_pylist()])
    return text.fill_null(EMPTY) if text.null_count else text


def decoded(array: pa.Array) -> pa.Array:
    """The values that a dictionary's codes stand for."""
    return array.dictionary.cast(_without_view(array.type.value_type)).take(array.indices)


def pandas_text(column: Any) -> pa.Array:
    """A Series or an Index as pandas prints it."""
    return pa.array(column.astype("string").to_numpy(object, na_value=""), pa.string())


def take(array: pa.Array, rows: NDArray[np.intp]) -> pa.Array:
    """The array's values in these rows, as text where Arrow cannot take from its type."""
    indices = from_numpy(rows)
    try:
        return array.take(indices)
    except pa.ArrowNotImplementedError:
        return as_text(array).take(indices)


def as_type(array: pa.Array, kind: pa.DataType) -> pa.Array:
    if array.type == kind:
        return array
    return as_text(array) if kind == pa.string() else array.cast(kind)


def _without_view(kind: pa.DataType) -> pa.DataType:
    """Polars' own type of text, which Arrow cannot yet take from."""
    return pa.string() if kind == pa.string_view() else kind
