"""A Parquet file as a source of blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pcacli.core.rows import BLOCK_CELLS
from pcacli.errors import Note, blaming, decoding
from pcacli.settings import Reading
from pcacli.system.inputs import Input
from pcacli.tables.memory import MemorySource, profile_with
from pcacli.tables.names import ROW, unique
from pcacli.tables.source import Block, Piece, Selection, Source

_WHAT = "the Parquet file"
_LEAST_ROWS = 1024  # each batch costs something for each column


@dataclass(eq=False, kw_only=True)
class ParquetSource(Source):
    input: Input
    reading: Reading
    rows: int

    def pieces(self, selection: Selection) -> Iterator[Piece]:
        line = 1
        with blaming(self.name):
            for batch in _batches(self.input):
                yield partial(self._block, batch, selection, line)
                line += len(batch)

    def _block(self, batch: pa.RecordBatch, selection: Selection, line: int) -> Block:
        # Labels keep their own types: a float64 would round a long id.
        numeric = sorted(set(selection.numbers.tolist()) - set(_not_numeric(batch.schema)))
        others = {at: batch[at] for at in set(range(batch.num_columns)).difference(numeric)}
        tensor = batch.select(numeric).to_tensor(null_to_nan=True, row_major=False) if numeric else None
        part = MemorySource(
            name=self.name,
            form=self.form,
            names=self.names,
            profile=self.profile,
            matrix=np.empty((len(batch), 0)) if tensor is None else np.asarray(tensor),
            others=others,
            reading=self.reading,
            first_line=line,
        )
        return replace(part.block(slice(0, len(batch)), selection), share=len(batch) / self.rows)


def open_parquet(input: Input, reading: Reading) -> Source:
    with decoding(_WHAT), input.seekable() as stream:
        file = pq.ParquetFile(stream)
        schema, notes = file.schema_arrow, list[Note]()
        texts = _not_numeric(schema)
        asked = [schema.names[at] for at in texts]
        first = next(file.iter_batches(1 << 16, columns=asked), None) if texts else None
    names = unique([ROW if name == "__index_level_0__" else name.strip() for name in schema.names], notes)
    index = [name for name in (schema.pandas_metadata or {}).get("index_columns", []) if name in schema.names]
    return ParquetSource(
        name=input.name,
        form="Parquet",
        names=names,
        profile=profile_with(
            len(names), dict(zip(texts, first.columns if first else [], strict=False)), reading.na
        ),
        row_names=tuple(names[schema.names.index(name)] for name in index),
        notes=notes,
        input=input,
        reading=reading,
        rows=file.metadata.num_rows,
    )


def _batches(input: Input) -> Iterator[pa.RecordBatch]:
    with decoding(_WHAT), input.seekable() as stream:
        file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 18)
        yield from file.iter_batches(max(2 * BLOCK_CELLS // len(file.schema_arrow), _LEAST_ROWS))


def _not_numeric(schema: pa.Schema) -> list[int]:
    return [
        at
        for at, kind in enumerate(schema.types)
        if not (pa.types.is_integer(kind) or pa.types.is_floating(kind))
    ]
