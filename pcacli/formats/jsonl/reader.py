"""JSON Lines as a source. Any line may bring a new key or type, so a first pass only finds the columns."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from pcacli.data.array_source import no_table
from pcacli.data.arrow_source import ArrowSource, batch_rows, describe, text_columns
from pcacli.data.source import Rereading, Source
from pcacli.formats.format import Expectation
from pcacli.formats.jsonl import by_python
from pcacli.formats.jsonl.chunks import chunks
from pcacli.formats.jsonl.tables import parts
from pcacli.formats.unread.known import JSON_DOCUMENT
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input

# Columns as pandas and R write them, or a list of rows under some key.
_WHOLE_TABLE = re.compile(
    rb'^[^:]*:\s*(\[|\{\s*"[^"]*"\s*:[^{}]*(\}\s*,\s*"[^"]*"\s*:\s*\{|\Z))|:\s*\[\s*[\[{]'
)


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    if _is_one_document(input):
        raise JSON_DOCUMENT.error()
    schema, row_count = _survey(input)
    if not schema:
        return no_table(input.name)
    text_schema = pa.schema([schema.field(at) for at in text_columns(schema)])
    with closing(_batches(input, text_schema)) as texts:
        fields = describe(schema, texts, options)
    return _JsonLinesSource(
        name=input.name,
        form="JSON Lines",
        rereading=Rereading.IMPOSSIBLE if input.is_pipe else Rereading.COSTLY,
        row_count=row_count,
        input=input,
        **fields,
    )


@dataclass(eq=False, kw_only=True)
class _JsonLinesSource(ArrowSource):
    input: Input

    def batches(self) -> Iterator[pa.RecordBatch]:
        return _batches(self.input, self.schema)


def _is_one_document(input: Input) -> bool:
    """Whether a whole table stands on one line, where it would pass for one row."""
    is_named_as_lines = ".jsonl" in input.name.lower() or ".ndjson" in input.name.lower()
    if b"\n" in input.start.strip() or is_named_as_lines or not _WHOLE_TABLE.search(input.start):
        return False
    with closing(chunks(input)) as all_chunks:
        text = b"".join(chunk.text for chunk in islice(all_chunks, 2))
    return b"\n" not in text.strip()


def _survey(input: Input) -> tuple[pa.Schema, int]:
    """The columns in the order of their first mention, and the count of rows."""
    types: dict[str, pa.DataType] = {}
    row_count = 0
    size = 0
    for part in parts(input):
        for name, column in part.columns.items():
            types[name] = _common_type(types.get(name, column.type), column.type)
        row_count += part.row_count
        size += part.size
        by_python.require_shared_keys(row_count, len(types), size)
    objects = {name[:at] for name in types for at, character in enumerate(name) if character == "."}
    # An object may be null throughout a chunk, where it passes for an empty column.
    fields = [(name, kind) for name, kind in types.items() if kind != pa.null() or name not in objects]
    return pa.schema(fields), row_count


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == second:
        return first
    schemas = [pa.schema([("", first)]), pa.schema([("", second)])]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowInvalid, pa.ArrowTypeError:
        return pa.string()


def _batches(input: Input, schema: pa.Schema) -> Generator[pa.RecordBatch]:
    most_rows = batch_rows(schema)
    for part in parts(input):
        for start in range(0, part.row_count, most_rows):
            rows = min(most_rows, part.row_count - start)
            columns = [_rows_as(part.columns.get(field.name), start, rows, field.type) for field in schema]
            yield pa.RecordBatch.from_arrays(columns, schema=schema)


def _rows_as(column: pa.ChunkedArray | None, start: int, rows: int, kind: pa.DataType) -> pa.Array:
    if column is None:
        return pa.nulls(rows, kind)
    values = column.slice(start, rows).combine_chunks()
    if values.type == kind:
        return values
    return by_python.as_text(values.to_pylist()) if kind == pa.string() else values.cast(kind, safe=False)
