"""Results to JSON Lines, with each number in the fewest digits that read back exactly, and null for a gap."""

from collections.abc import Iterable, Sequence
from typing import IO, Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa
from numpy.typing import NDArray

from pcacli.data import arrow
from pcacli.data.lists import as_matrix, holds_numbers, lengths_of
from pcacli.data.result import Result
from pcacli.formats.format import RowWriter

_TYPES_OF_JSON = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_nested)


class _Cells(NamedTuple):
    """Some rows' values as JSON, still without their keys."""

    labels: list[list[bytes]]  # by column
    numbers: list[bytes]  # by row, with commas between them
    further: list[list[bytes]]


class Writer(RowWriter):
    holds_vectors = True

    def encode(self, result: Result) -> _Cells:
        labels = list(map(_as_json, result.labels))
        return _Cells(labels, _printed_rows(result.values), list(map(_as_json, result.further)))

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[_Cells]) -> None:
        keys = [key.replace(b"%", b"%%") for key in _as_json(arrow.strings(names))]
        template = b"{" + b",".join(key + b":%b" for key in keys) + b"}\n"
        for labels, numbers, further in encoded:
            at = len(labels)
            rows = zip(*labels, numbers, *further, strict=True)
            lines = [template % (*row[:at], *_split(row[at]), *row[at + 1 :]) for row in rows]
            stream.write(b"".join(lines))


def _printed_rows(values: NDArray[Any]) -> list[bytes]:
    text = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
    return text[len("[[") : -len("]]")].split(b"],[") if len(values) else []


def _split(numbers: bytes) -> list[bytes]:
    return numbers.split(b",") if numbers else []


def _as_json(column: pa.Array) -> list[bytes]:
    """What JSON has no type for, such as a date, is the text that it would be in a CSV file."""
    if pa.types.is_dictionary(column.type):
        column = arrow.decoded(column)
    if holds_numbers(column.type) and pa.types.is_floating(column.type.value_type):
        lengths = lengths_of(column)
        if len(lengths) and 0 < lengths.min() == lengths.max():  # in the digits of its own type of float
            return [b"[%b]" % row for row in _printed_rows(as_matrix(column, int(lengths[0])))]
    if any(has_type(column.type) for has_type in _TYPES_OF_JSON):
        values = column.to_pylist()
    else:
        texts = zip(arrow.as_text(column).to_pylist(), column.is_valid().to_pylist(), strict=True)
        values = [text if is_valid else None for text, is_valid in texts]
    # orjson leaves each result in a buffer of a kilobyte or more, and a copy does not.
    return [bytes(memoryview(orjson.dumps(value, default=str))) for value in values]
