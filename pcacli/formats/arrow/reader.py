"""An Arrow file or stream as a source. It is read, not mapped: a mapped file that shrinks kills a process."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import pyarrow as pa
from pyarrow import ipc

from pcacli.data import arrow
from pcacli.data.arrow_source import batch_rows, text_columns
from pcacli.data.source import Source
from pcacli.data.vector_source import with_vectors
from pcacli.errors import decoding
from pcacli.formats.arrow.outline import FILE_MAGIC, count_rows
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

_WHAT = "the Arrow file"
_VIEWS = (pa.string_view(), pa.binary_view())
_TEXTS = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary(), *_VIEWS)


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    with decoding(_WHAT):
        with input.seekable() as stream:
            row_count = count_rows(stream, input.size)
            schema = _open(input, stream).schema
        columns = text_columns(schema)
        with closing(batch.select(columns) for batch in _batches(input)) as texts:
            fields = describe_stored(schema, row_count, texts, options)
    source = _ArrowFileSource(name=input.name, form="Arrow", input=input, **fields)
    return with_vectors(source, expected.wanted, None if expected.are_scores else expected.vector)


@dataclass(eq=False, kw_only=True)
class _ArrowFileSource(StoredSource):
    input: Input

    def stored_batches(self) -> Iterator[pa.RecordBatch]:
        return _batches(self.input)


def _batches(input: Input) -> Iterator[pa.RecordBatch]:
    with decoding(_WHAT), input.seekable() as stream:
        reader = _open(input, stream)
        most_rows = batch_rows(reader.schema)
        if isinstance(reader, ipc.RecordBatchFileReader):
            reader = map(reader.get_batch, range(reader.num_record_batches))
        for batch in filter(len, reader):
            batch.validate(full=True)  # Arrow trusts a file's offsets, and would crash on bad ones
            rows = min(most_rows, _rows_that_fit(batch))
            for start in range(0, len(batch), rows):
                yield batch.slice(start, rows)


def _open(input: Input, stream: IO[bytes]) -> Any:
    """Through a file of Arrow's own, for the reason that `reader_of` gives."""
    stream.seek(0)
    file = pa.OSFile(input.path) if input.is_plain_file else arrow.reader_of(stream.read())
    opener = ipc.open_file if input.start.startswith(FILE_MAGIC) else ipc.open_stream
    reader = opener(file)
    if learn_types_of_pandas(reader.schema):
        file.seek(0)
        return opener(file)
    return reader


def _rows_that_fit(batch: pa.RecordBatch) -> int:
    """In one block. A long text that is stored once may stand in every row."""
    row_bytes = 1
    for at, kind in enumerate(batch.schema.types):
        if kind in _VIEWS:
            _, views, *_ = batch[at].buffers()
            lengths = np.frombuffer(views, np.int32, 4 * len(batch))[::4]
            row_bytes += max(int(lengths.max()), 0)
        elif kind in _TEXTS or (pa.types.is_dictionary(kind) and kind.value_type in _TEXTS):
            row_bytes += longest_text(batch[at])
    return max(BATCH_BYTES // row_bytes, 1)
