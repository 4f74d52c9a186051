"""A Parquet file as a source."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from pcacli.data.arrow_source import batch_rows, text_columns
from pcacli.data.source import Source
from pcacli.data.vector_source import with_vectors
from pcacli.errors import decoding
from pcacli.formats.columnar import (
    BATCH_BYTES,
    StoredSource,
    describe_stored,
    learn_types_of_pandas,
    longest_text,
)
from pcacli.formats.format import Expectation
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input
from pcacli.system.memory import require_proportion

_WHAT = "the Parquet file"
_FEW = 4  # columns, which threads would only wait for
_streamed_file = partial(pq.ParquetFile, pre_buffer=False, buffer_size=1 << 18)  # or whole columns are read


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    with decoding(_WHAT), input.seekable() as stream:
        file = _open(stream)
        schema = file.schema_arrow
        most_rows = _rows_that_fit(file, stream, input.size)
        texts = _batches_of(file, text_columns(schema), min(most_rows, 1 << 16))
        row_count = file.metadata.num_rows
        fields = describe_stored(schema, row_count, texts, options, _categories(file))
    source = _ParquetSource(
        name=input.name,
        form="Parquet",
        input=input,
        batch_rows=min(most_rows, batch_rows(fields["schema"])),
        **fields,
    )
    return with_vectors(source, expected.wanted, None if expected.are_scores else expected.vector)


@dataclass(eq=False, kw_only=True)
class _ParquetSource(StoredSource):
    input: Input
    batch_rows: int

    def stored_batches(self) -> Iterator[pa.RecordBatch]:
        with decoding(_WHAT), self.input.seekable() as stream:
            yield from _open(stream).iter_batches(self.batch_rows, use_threads=len(self.names) > _FEW)


def _open(stream: IO[bytes]) -> pq.ParquetFile:
    file = _streamed_file(stream)
    return _streamed_file(stream) if learn_types_of_pandas(file.schema_arrow) else file


def _batches_of(file: pq.ParquetFile, columns: list[int], rows: int) -> Iterator[pa.RecordBatch]:
    """Only these columns are read, unless repeated names keep them from being asked for."""
    names = file.schema_arrow.names
    if len(set(names)) < len(names):
        yield from (batch.select(columns) for batch in file.iter_batches(rows))
    else:
        wanted = [names[at] for at in columns]
        yield from (batch.select(wanted) for batch in file.iter_batches(rows, columns=wanted))


def _rows_that_fit(file: pq.ParquetFile, stream: IO[bytes], stored: int) -> int:
    """In one batch. A long text or list that is stored once may stand in every row."""
    leaves = [file.schema.column(at) for at in range(file.metadata.num_columns)]
    lists = [at for at, leaf in enumerate(leaves) if leaf.max_repetition_level]
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY" and leaf.path == leaf.name]
    coded = _streamed_file(stream, metadata=file.metadata, read_dictionary=texts)
    row_bytes = 1
    for number in range(file.num_row_groups):
        group = file.metadata.row_group(number)
        in_lists = 8 * sum(group.column(at).num_values for at in lists)
        require_proportion(group.total_byte_size, stored)
        require_proportion(in_lists, stored)
        first = next(coded.iter_batches(16, [number], texts), None) if texts else None
        in_texts = sum(map(longest_text, first.columns)) if first else 0
        row_bytes = max(row_bytes, in_texts + in_lists // max(group.num_rows, 1))
    return max(BATCH_BYTES // row_bytes, 1)


def _categories(file: pq.ParquetFile) -> list[str]:
    """Categories that are numbers come back as plain numbers; the schema as it was written still tells."""
    written = (file.metadata.metadata or {}).get(b"ARROW:schema")
    if not written:
        return []
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(written)))
    return [field.name for field in schema if pa.types.is_dictionary(field.type)]
