"""A Parquet file as a source of blocks."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pcacli.data import arrow
from pcacli.data.arrow_source import ArrowSource, batch_rows, described, text_columns
from pcacli.data.names import ROW
from pcacli.data.source import Source
from pcacli.errors import decoding
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input
from pcacli.system.memory import require_proportion

_WHAT = "the Parquet file"
_BATCH_BYTES = 32 << 20
_streamed_file = partial(pq.ParquetFile, pre_buffer=False, buffer_size=1 << 18)  # or whole columns are read


@dataclass(eq=False, kw_only=True)
class ParquetSource(ArrowSource):
    input: Input
    batch_rows: int
    index: range | None  # the last column, where pandas kept it in the metadata alone

    def batches(self) -> Iterator[pa.RecordBatch]:
        with decoding(_WHAT), self.input.seekable() as stream:
            start = 0
            for batch in _opened(stream).iter_batches(self.batch_rows):
                if self.index is not None:
                    part = self.index[start : start + len(batch)]
                    numbers = np.arange(part.start, part.stop, part.step, dtype=np.int64)
                    batch = batch.append_column(self.schema.field(-1), arrow.from_numpy(numbers))
                start += len(batch)
                yield batch


def open_parquet(input: Input, reading: ReadOptions) -> Source:
    with decoding(_WHAT), input.seekable() as stream:
        file = _opened(stream)
        schema, rows = file.schema_arrow, _rows_that_fit(file, stream, input.size)
        texts = _batches_of(file, text_columns(schema), min(rows, 1 << 16))
        labels = _categories(file)
        index_name, index = _range_index(file)
        if index is not None:
            schema = schema.append(pa.field(index_name or ROW, pa.int64()))
            labels.append(index_name or ROW)
        fields = described(schema, texts, reading, labels)
        fields["index_name"] = fields["index_name"] or index_name
    return ParquetSource(
        name=input.name,
        form="Parquet",
        positional=fields["names"][-1:] if index is not None and not index_name else (),
        rows=file.metadata.num_rows,
        input=input,
        batch_rows=min(rows, batch_rows(schema)),
        index=index,
        **fields,
    )


def _opened(stream: IO[bytes]) -> pq.ParquetFile:
    file = _streamed_file(stream)
    schema = file.schema_arrow
    if any(
        (field.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas.") for field in schema
    ):
        import pandas as pd

        pa.array(pd.PeriodIndex([], freq="D").array)  # makes pandas' types known, or a period is a number
        return _streamed_file(stream)
    return file


def _batches_of(file: pq.ParquetFile, columns: list[int], rows: int) -> Iterator[pa.RecordBatch]:
    names = file.schema_arrow.names
    if len(set(names)) < len(names):
        yield from (batch.select(columns) for batch in file.iter_batches(rows))
    else:
        wanted = [names[at] for at in columns]
        yield from (batch.select(wanted) for batch in file.iter_batches(rows, columns=wanted))


def _rows_that_fit(file: pq.ParquetFile, stream: IO[bytes], stored: int) -> int:
    """A long text or list that is stored once may stand in every row."""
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
    return pc.max(pc.binary_length(texts.dictionary.cast(pa.large_binary()))).as_py() or 0


def _categories(file: pq.ParquetFile) -> list[str]:
    """Categories that are numbers come back as plain numbers; the schema as it was written still tells."""
    written = (file.metadata.metadata or {}).get(b"ARROW:schema")
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(written))) if written else []
    return [field.name for field in schema if pa.types.is_dictionary(field.type)]


def _range_index(file: pq.ParquetFile) -> tuple[str | None, range | None]:
    """Its name and values, unless it is the plain 0, 1, 2, ... or no longer fits the rows."""
    for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["kind"] == "range":
            values = range(index["start"], index["stop"], index["step"])
            name = None if index["name"] is None else str(index["name"])
            if len(values) == file.metadata.num_rows and (name or values != range(len(values))):
                return name, values
    return None, None
