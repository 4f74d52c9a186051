"""A Parquet file as a source."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pcacli.data import arrow
from pcacli.data.arrow_source import ArrowSource, batch_rows, describe, text_columns
from pcacli.data.names import ROW
from pcacli.data.source import Source
from pcacli.errors import decoding
from pcacli.formats.format import Expectation
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input
from pcacli.system.memory import require_proportion

_WHAT = "the Parquet file"
_BATCH_BYTES = 32 << 20
_streamed_file = partial(pq.ParquetFile, pre_buffer=False, buffer_size=1 << 18)  # or whole columns are read


class _RangeIndex(NamedTuple):
    """An evenly spaced index, which pandas keeps in the metadata alone."""

    name: str | None
    values: range


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    with decoding(_WHAT), input.seekable() as stream:
        file = _open(stream)
        schema = file.schema_arrow
        most_rows = _rows_that_fit(file, stream, input.size)
        texts = _batches_of(file, text_columns(schema), min(most_rows, 1 << 16))
        labels = _categories(file)
        index = _range_index(file)
        if index:
            schema = schema.append(pa.field(index.name or ROW, pa.int64()))
            labels.append(index.name or ROW)
        fields = describe(schema, texts, options, labels)
    source = _ParquetSource(
        name=input.name,
        form="Parquet",
        row_count=file.metadata.num_rows,
        input=input,
        batch_rows=min(most_rows, batch_rows(schema)),
        index=index,
        **fields,
    )
    if index and index.name:
        source.index_name = source.index_name or index.name
    elif index:
        source.row_counters = source.names[-1:]
    return source


@dataclass(eq=False, kw_only=True)
class _ParquetSource(ArrowSource):
    input: Input
    batch_rows: int
    index: _RangeIndex | None  # it becomes the last column

    def batches(self) -> Iterator[pa.RecordBatch]:
        with decoding(_WHAT), self.input.seekable() as stream:
            start = 0
            for batch in _open(stream).iter_batches(self.batch_rows):
                if self.index:
                    part = self.index.values[start : start + len(batch)]
                    numbers = np.arange(part.start, part.stop, part.step, dtype=np.int64)
                    batch = batch.append_column(self.schema.field(-1), arrow.from_numpy(numbers))
                start += len(batch)
                yield batch


def _open(stream: IO[bytes]) -> pq.ParquetFile:
    file = _streamed_file(stream)
    if not any(map(_has_type_of_pandas, file.schema_arrow)):
        return file
    import pandas as pd

    pa.array(pd.PeriodIndex([], freq="D").array)  # makes pandas' types known, or a period is a number
    return _streamed_file(stream)


def _has_type_of_pandas(field: pa.Field) -> bool:
    return (field.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas.")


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
        in_texts = sum(map(_longest, first.columns)) if first else 0
        row_bytes = max(row_bytes, in_texts + in_lists // max(group.num_rows, 1))
    return max(_BATCH_BYTES // row_bytes, 1)


def _longest(texts: pa.Array) -> int:
    """In bytes. Even a few rows come with all of their row group's dictionary."""
    if not pa.types.is_dictionary(texts.type):
        return texts.nbytes // len(texts)
    lengths = pc.binary_length(texts.dictionary.cast(pa.large_binary()))
    return pc.max(lengths).as_py() or 0


def _categories(file: pq.ParquetFile) -> list[str]:
    """Categories that are numbers come back as plain numbers; the schema as it was written still tells."""
    written = (file.metadata.metadata or {}).get(b"ARROW:schema")
    if not written:
        return []
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(written)))
    return [field.name for field in schema if pa.types.is_dictionary(field.type)]


def _range_index(file: pq.ParquetFile) -> _RangeIndex | None:
    """None if it is the plain 0, 1, 2, ... or no longer fits the rows."""
    for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["kind"] == "range":
            values = range(index["start"], index["stop"], index["step"])
            name = None if index["name"] is None else str(index["name"])
            is_plain = not name and values == range(len(values))
            if len(values) == file.metadata.num_rows and not is_plain:
                return _RangeIndex(name, values)
    return None
