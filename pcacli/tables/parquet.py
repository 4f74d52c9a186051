"""A Parquet file as a source of blocks."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pcacli.errors import decoding
from pcacli.settings import Reading
from pcacli.system.inputs import Input
from pcacli.system.memory import require_proportion
from pcacli.tables import arrow
from pcacli.tables.columnar import ArrowSource, batch_rows, described, is_number, text_columns
from pcacli.tables.names import ROW
from pcacli.tables.source import Source

_WHAT = "the Parquet file"
_BATCH_BYTES = 32 << 20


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


def open_parquet(input: Input, reading: Reading) -> Source:
    with decoding(_WHAT), input.seekable() as stream:
        file = _opened(stream)
        for group in range(file.num_row_groups):
            require_proportion(file.metadata.row_group(group).total_byte_size, input.size)
        schema, rows = file.schema_arrow, _rows_that_fit(file)
        texts = _batches_of(file, text_columns(schema), min(rows, 1 << 16))
        labels = _categories(file)
        index_name, index = _range_index(file)
        if index is not None:
            schema = schema.append(pa.field(index_name or ROW, pa.int64()))
            labels.append(index_name or ROW)
        fields = described(schema, texts, reading, labels)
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
    file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 18)
    schema = file.schema_arrow
    if any(
        (field.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas.") for field in schema
    ):
        import pandas as pd

        pa.array(pd.PeriodIndex([], freq="D").array)  # makes pandas' types known, or a period is a number
        return pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 18)
    return file


def _batches_of(file: pq.ParquetFile, columns: list[int], rows: int) -> Iterator[pa.RecordBatch]:
    names = file.schema_arrow.names
    if len(set(names)) < len(names):
        yield from (batch.select(columns) for batch in file.iter_batches(rows))
    else:
        wanted = [names[at] for at in columns]
        yield from (batch.select(wanted) for batch in file.iter_batches(rows, columns=wanted))


def _rows_that_fit(file: pq.ParquetFile) -> int:
    """A long text that is stored once may stand in every row."""
    others = [at for at, kind in enumerate(file.schema_arrow.types) if not is_number(kind)]
    first = next(_batches_of(file, others, 16), None) if others else None
    if first is None or not first.nbytes:
        return _BATCH_BYTES
    shared = sum(column.dictionary.nbytes for column in first.columns if pa.types.is_dictionary(column.type))
    return max(_BATCH_BYTES * len(first) // max(first.nbytes - shared, 1), 1)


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
