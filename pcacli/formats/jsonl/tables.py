"""Each chunk as a flat table.

Arrow parses a chunk that has the keys and types of those before it, and Python any other. Arrow is never
left to infer types: it would turn texts into timestamps and long ids into floats.
"""

import re
from collections import Counter
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json as arrow_json

from pcacli.data import arrow
from pcacli.errors import PcaError, naming_file
from pcacli.formats.jsonl import by_python
from pcacli.formats.jsonl.chunks import Chunk, chunks
from pcacli.pca.arrays import Indices
from pcacli.system.inputs import Input

_BLOCK_BYTES = 1 << 20  # for each of Arrow's threads
_LONG_INTEGER = re.compile(rb":\s*-?\d{16,}\s*[,}]")
_EXACT_IN_FLOAT = 2**53


class Part(NamedTuple):
    """A chunk's columns. A key `b` within `a` is the column `a.b`."""

    columns: dict[str, pa.ChunkedArray]
    lines: Indices  # of its rows
    size: int  # of its text

    @property
    def row_count(self) -> int:
        return len(self.lines)


def parts(input: Input, last_time: bool = False) -> Generator[Part]:
    known = pa.schema([])
    width = 0
    with naming_file(input.name):
        for chunk in chunks(input, last_time):
            lines, are_objects = _lines_of_rows(chunk)
            row_count = len(lines)
            if not row_count:
                continue
            by_python.require_shared_keys(row_count, width, len(chunk.text))
            table = _by_arrow(chunk, known, row_count) if known and are_objects else None
            if table is None:
                table = by_python.parse(chunk)
                known = _widened(known, table.schema)
            columns = _flattened(table)
            width = max(width, len(columns), len(known))
            yield Part(columns, lines, len(chunk.text))


def _lines_of_rows(chunk: Chunk) -> tuple[Indices, bool]:
    """And whether each starts as an object does. Some versions of Arrow take `null` for a row."""
    text = chunk.text
    later_starts = np.frombuffer(text, np.uint8)[chunk.line_ends[:-1] + 1]
    if text.startswith(b"{") and (later_starts == ord("{")).all():
        return chunk.line + np.arange(len(chunk.line_ends)), True
    rows = {line: row for line, row in enumerate(map(bytes.lstrip, text.split(b"\n")), chunk.line) if row}
    return np.array(list(rows), np.intp), all(row.startswith(b"{") for row in rows.values())


def _by_arrow(chunk: Chunk, schema: pa.Schema, row_count: int) -> pa.Table | None:
    """None if it cannot be trusted with this chunk."""
    block_size = max(_BLOCK_BYTES, 4 * len(chunk.text) // row_count)
    try:
        table = arrow_json.read_json(
            arrow.reader_of(chunk.text),
            arrow_json.ReadOptions(block_size=block_size),
            arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
        table.validate(full=True)
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return None
    has_huge_floats = any(map(_is_past_exact, _flattened(table).values()))
    if len(table) != row_count or (has_huge_floats and _LONG_INTEGER.search(chunk.text)):
        return None
    return table


def _is_past_exact(column: pa.ChunkedArray) -> bool:
    return column.type == pa.float64() and (pc.max(pc.abs(column)).as_py() or 0) >= _EXACT_IN_FLOAT


def _widened(known: pa.Schema, latest: pa.Schema) -> pa.Schema:
    try:
        return pa.unify_schemas([known, latest], promote_options="permissive")
    except pa.ArrowInvalid, pa.ArrowTypeError:
        return latest


def _flattened(table: pa.Table) -> dict[str, pa.ChunkedArray]:
    pairs = [
        pair for named in zip(table.column_names, table.columns, strict=True) for pair in _leaves(*named)
    ]
    columns = dict(pairs)
    if len(columns) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise PcaError(f"'{name}' is both a key and a path through nested keys", "rename one of them")
    return columns


def _leaves(name: str, column: pa.ChunkedArray) -> Iterator[tuple[str, pa.ChunkedArray]]:
    if not pa.types.is_struct(column.type):
        yield name, column
        return
    for field, child in zip(column.type, column.flatten(), strict=True):
        yield from _leaves(name if field.name == by_python.OWN_VALUE else f"{name}.{field.name}", child)
