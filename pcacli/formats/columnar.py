"""What the readers of Parquet and Arrow files share: what pandas adds to both, and a batch's size."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.arrow_source import ArrowSource, describe
from pcacli.data.names import ROW
from pcacli.options import ReadOptions

BATCH_BYTES = 32 << 20


class _RangeIndex(NamedTuple):
    """An evenly spaced index, which pandas keeps in the metadata alone."""

    name: str | None
    values: range


@dataclass(eq=False, kw_only=True)
class StoredSource(ArrowSource):
    """It takes its fields from `describe_stored`."""

    is_binary = True

    index: _RangeIndex | None  # it becomes the last column

    @abstractmethod
    def stored_batches(self) -> Iterator[pa.RecordBatch]: ...

    def batches(self) -> Iterator[pa.RecordBatch]:
        start = 0
        for batch in self.stored_batches():
            if self.index:
                part = self.index.values[start : start + len(batch)]
                numbers = np.arange(part.start, part.stop, part.step, dtype=np.int64)
                batch = batch.append_column(self.schema.field(-1), arrow.from_numpy(numbers))
            start += len(batch)
            yield batch


def describe_stored(
    schema: pa.Schema,
    row_count: int,
    texts: Iterable[pa.RecordBatch],
    options: ReadOptions,
    labels: Sequence[str] = (),
) -> dict[str, Any]:
    """As `describe`, with a column for an index that is not stored as one."""
    index = _range_index(schema, row_count)
    if index:
        schema = schema.append(pa.field(index.name or ROW, pa.int64()))
        labels = [*labels, index.name or ROW]
    fields = describe(schema, texts, options, labels)
    if index and index.name:
        fields["index_name"] = fields["index_name"] or index.name
    elif index:
        fields["optional_labels"] = fields["names"][-1:]
    return {**fields, "row_count": row_count, "index": index}


def learn_types_of_pandas(schema: pa.Schema) -> bool:
    """Whether it has any that were not known. The file must then be opened again, or a period is a number."""
    if not any(map(_has_type_of_pandas, schema)):
        return False
    import pandas as pd

    pa.array(pd.PeriodIndex([], freq="D").array)
    return True


def longest_text(texts: pa.Array) -> int:
    """In bytes. Even a few rows come with all of their dictionary."""
    if not pa.types.is_dictionary(texts.type):
        return texts.nbytes // len(texts)
    lengths = pc.binary_length(texts.dictionary.cast(pa.large_binary()))
    return pc.max(lengths).as_py() or 0


def _has_type_of_pandas(field: pa.Field) -> bool:
    return (field.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas.")


def _range_index(schema: pa.Schema, row_count: int) -> _RangeIndex | None:
    """None if it is the plain 0, 1, 2, ... or no longer fits the rows."""
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["kind"] == "range":
            values = range(index["start"], index["stop"], index["step"])
            name = None if index["name"] is None else str(index["name"])
            is_plain = not name and values == range(len(values))
            if len(values) == row_count and not is_plain:
                return _RangeIndex(name, values)
    return None
