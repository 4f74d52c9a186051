"""JSON Lines as a source. Any line may bring a new key or type, so a first pass only finds the columns."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa

from pcacli.data.array_source import no_table
from pcacli.data.arrow_source import ArrowSource, batch_rows, describe, text_columns
from pcacli.data.lists import holds_numbers
from pcacli.data.names import positions
from pcacli.data.source import Rereading, Source
from pcacli.data.vector_source import with_vectors
from pcacli.errors import Note, listing
from pcacli.formats.format import Expectation
from pcacli.formats.jsonl import by_python
from pcacli.formats.jsonl.chunks import chunks
from pcacli.formats.jsonl.tables import Part, parts
from pcacli.formats.unread.known import JSON_DOCUMENT
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Indices
from pcacli.system.inputs import Input

# Columns as pandas and R write them, or a list of rows under some key.
_WHOLE_TABLE = re.compile(
    rb'^[^:]*:\s*(\[|\{\s*"[^"]*"\s*:[^{}]*(\}\s*,\s*"[^"]*"\s*:\s*\{|\Z))|:\s*\[\s*[\[{]'
)


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    if _is_one_document(input):
        raise JSON_DOCUMENT.error()
    schema, row_count, is_whole, blanks = _survey(input, expected)
    if not schema:
        return no_table(input.name)
    text_schema = pa.schema([schema.field(at) for at in text_columns(schema)])
    with closing(_batches(input, text_schema, row_count)) as texts:
        fields = describe(schema, texts, options)
    source = _JsonLinesSource(
        name=input.name,
        form="JSON Lines",
        rereading=Rereading.IMPOSSIBLE if input.is_pipe else Rereading.COSTLY,
        is_live=not is_whole,
        is_slow=not is_whole,
        row_count=row_count,
        input=input,
        blanks=blanks,
        **fields,
    )
    return with_vectors(source, expected.wanted, None if expected.are_scores else expected.vector)


@dataclass(eq=False, kw_only=True)
class _JsonLinesSource(ArrowSource):
    input: Input
    blanks: Indices  # for each blank line, the number of rows above it

    def lines_of(self, rows: slice) -> Indices | None:
        numbers = np.arange(rows.start, rows.stop)
        return numbers + 1 + self.blanks.searchsorted(numbers, side="right")

    def batches(self) -> Iterator[pa.RecordBatch]:
        return _batches(self.input, self.schema, self.row_count)

    def last_batches(self) -> Iterator[pa.RecordBatch]:
        return self._as_they_come() if self.is_live else self.batches()

    def _as_they_come(self) -> Iterator[pa.RecordBatch]:
        known = set(self.schema.names)
        for part in parts(self.input, last_time=True):
            given = {name: own for name, own in part.columns.items() if own.null_count < len(own)}
            if new := [name for name in given if name not in known]:
                self.notes.append(
                    Note(f"not in the first rows, and so not carried: {listing(new)}", warning=True)
                )
                known.update(new)
            schema = pa.schema([(own.name, given.get(own.name, own).type) for own in self.schema])
            yield from _batches_of(part, schema)


def _is_one_document(input: Input) -> bool:
    """Whether a whole table stands on one line, where it would pass for one row."""
    is_named_as_lines = ".jsonl" in input.name.lower() or ".ndjson" in input.name.lower()
    if (
        b"\n" in input.start.strip()
        or is_named_as_lines
        or input.is_live
        or not _WHOLE_TABLE.search(input.start)
    ):
        return False
    with closing(chunks(input)) as all_chunks:
        text = b"".join(chunk.text for chunk in islice(all_chunks, 2))
    return b"\n" not in text.strip()


def _survey(input: Input, expected: Expectation) -> tuple[pa.Schema, int, bool, Indices]:
    """The columns by their first mention, the count of rows, whether those are all, and the blank lines.

    A live pipe's may end at a pause.
    """
    is_whole = True
    types: dict[str, pa.DataType] = {}
    row_count = 0
    size = 0
    last_line = 0
    blanks = [np.empty(0, np.intp)]
    for part in parts(input):
        for name, column in part.columns.items():
            types[name] = _common_type(types.get(name, column.type), column.type)
        blanks_before = np.diff(part.lines, prepend=last_line) - 1
        blanks.append(np.repeat(row_count + np.arange(part.row_count), blanks_before))
        last_line = part.lines[-1]
        row_count += part.row_count
        size += part.size
        by_python.require_shared_keys(row_count, len(types), size)
        if input.pace.has_paused and _has_all(types, expected):
            is_whole = False
            break
    objects = {name[:at] for name in types for at, character in enumerate(name) if character == "."}
    # An object may be null throughout a chunk, where it passes for an empty column.
    fields = [(name, kind) for name, kind in types.items() if kind != pa.null() or name not in objects]
    return pa.schema(fields), row_count, is_whole, np.concatenate(blanks)


def _has_all(types: dict[str, pa.DataType], expected: Expectation) -> bool:
    if expected.vector and holds_numbers(types.get(expected.vector.name, pa.null())):
        return True
    return None not in positions(expected.names, list(types))


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == second:
        return first
    schemas = [pa.schema([("", first)]), pa.schema([("", second)])]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowInvalid, pa.ArrowTypeError:
        return pa.string()


def _batches(input: Input, schema: pa.Schema, row_count: int) -> Generator[pa.RecordBatch]:
    """Of the rows that were surveyed."""
    for part in parts(input):
        yield from _batches_of(part._replace(lines=part.lines[:row_count]), schema)
        row_count -= part.row_count
        if row_count <= 0:
            return


def _batches_of(part: Part, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    most_rows = batch_rows(schema)
    for start in range(0, part.row_count, most_rows):
        rows = min(most_rows, part.row_count - start)
        columns = [_rows_as(part.columns.get(field.name), start, rows, field.type) for field in schema]
        yield pa.RecordBatch.from_arrays(columns, schema=schema)


def _rows_as(column: pa.ChunkedArray | None, start: int, rows: int, kind: pa.DataType) -> pa.Array:
    if column is None or column.null_count == len(column):
        return pa.nulls(rows, kind)
    values = column.slice(start, rows).combine_chunks()
    if values.type == kind:
        return values
    return by_python.as_text(values.to_pylist()) if kind == pa.string() else values.cast(kind, safe=False)
