"""Arrow's batches as a source, whether they come from a file or from a table in memory."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pcacli.data.block import Block
from pcacli.data.cells.kinds import Kind
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.profile import Profile, kind_counts
from pcacli.data.names import ROW, repeated_among, unique
from pcacli.data.source import PendingBlock, Rereading, Selection, Source
from pcacli.data.typed_rows import TypedRows
from pcacli.errors import Note, naming_file
from pcacli.options import ReadOptions
from pcacli.pca.arrays import BLOCK_CELLS, Indices

_LEAST_ROWS = 1024  # each batch costs something for each column
_STORED_AS_TEXT = ("string", "large_string", "string_view", "binary", "large_binary", "binary_view")
_MAY_READ_AS_NUMBERS = (*_STORED_AS_TEXT, "decimal", "duration", "null")


@dataclass(eq=False, kw_only=True)
class ArrowSource(Source):
    """A format that Arrow reads need only give its batches, and take its fields from `describe`."""

    is_binary: ClassVar[bool] = False

    schema: pa.Schema
    row_count: int

    @abstractmethod
    def batches(self) -> Iterable[pa.RecordBatch]: ...

    def last_batches(self) -> Iterable[pa.RecordBatch]:
        """For the blocks. A live source need not give them twice, nor in the schema's types."""
        return self.batches()

    def blocks(self, selection: Selection) -> Iterator[PendingBlock]:
        with naming_file(self.name):
            notation = self.notation(selection)
            numeric = _stored_as_numbers(self.schema, selection)
            start = 0
            for batch in filter(len, self.last_batches()):
                if self.is_live:
                    numeric = _stored_as_numbers(batch.schema, selection)
                yield partial(self._block, batch, start, numeric, selection, notation)
                start += len(batch)

    def lines_of(self, rows: slice) -> Indices | None:
        """None where they are the rows' own numbers."""
        return None

    def label_type(self, column: int) -> pa.DataType:
        return self.schema.field(int(column)).type

    def _block(
        self, batch: pa.RecordBatch, start: int, numeric: list[int], selection: Selection, notation: Notation
    ) -> Block:
        others = {at: batch[at] for at in set(range(batch.num_columns)).difference(numeric)}
        matrix = _as_matrix(batch.select(numeric)) if numeric else np.empty((len(batch), 0))
        span = slice(start, start + len(batch))
        rows = TypedRows(self, span, matrix, others, self.lines_of(span))
        return rows.block(selection, notation, self.row_count)


@dataclass(eq=False, kw_only=True)
class _TableSource(ArrowSource):
    table: pa.Table

    def batches(self) -> Iterable[pa.RecordBatch]:
        return self.table.to_batches(batch_rows(self.schema))


def table_source(name: str, form: str, table: pa.Table, options: ReadOptions) -> ArrowSource:
    """Of a table in memory. `name` and `form` are for messages, as in 'read: t.arrow (Arrow)'."""
    texts = table.select(text_columns(table.schema)).to_batches(1 << 16)
    return _TableSource(
        name=name,
        form=form,
        rereading=Rereading.IN_MEMORY,
        table=table,
        row_count=len(table),
        **describe(table.schema, texts, options),
    )


def describe(
    schema: pa.Schema, texts: Iterable[pa.RecordBatch], options: ReadOptions, labels: Collection[str] = ()
) -> dict[str, Any]:
    """The fields of a source with this schema. `texts` hold its `text_columns`, and `labels` are known."""
    notes: list[Note] = []
    given = [ROW if name == "__index_level_0__" else name.strip() for name in schema.names]
    names = unique(given, notes)
    index, categories = _marked_by_pandas(schema)
    known_labels = {*labels, *index, *categories}
    marked = []
    naming_rows = []
    for name, field in zip(names, schema, strict=True):
        if field.name in known_labels or pa.types.is_dictionary(field.type):
            marked.append(name)
        if field.name in index and not _is_row_count(field):
            naming_rows.append(name)
    return {
        "options": options,
        "notes": notes,
        "names": names,
        "repeated": repeated_among(given, names),
        "marked_labels": tuple(marked),
        "index_name": naming_rows[0] if naming_rows else None,
        "profile": _profile(schema, texts, options.na),
        "schema": schema,
    }


def text_columns(schema: pa.Schema) -> list[int]:
    """Those whose role depends on what they hold."""
    others = ((at, kind) for at, kind in enumerate(schema.types) if not _is_number(kind))
    return [at for at, kind in others if str(kind).startswith(_MAY_READ_AS_NUMBERS)]


def batch_rows(schema: pa.Schema) -> int:
    return max(2 * BLOCK_CELLS // max(len(schema), 1), _LEAST_ROWS)


def _stored_as_numbers(schema: pa.Schema, selection: Selection) -> list[int]:
    """Labels keep their own types: a float64 would round a long id."""
    types = schema.types
    return [at for at in sorted(selection.numbers.tolist()) if _is_number(types[at])]


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind)


def _marked_by_pandas(schema: pa.Schema) -> tuple[list[str], list[str]]:
    """The columns of the index, and the categories."""
    metadata = schema.pandas_metadata or {}
    index = [name for name in metadata.get("index_columns", []) if isinstance(name, str)]
    columns = metadata.get("columns", [])
    categories = [column.get("field_name") for column in columns if column["pandas_type"] == "categorical"]
    return index, categories


def _is_row_count(field: pa.Field) -> bool:
    """An unnamed index of whole numbers is most often what a filter has left of 0, 1, 2, ..."""
    return field.name.startswith("__index_level") and pa.types.is_integer(field.type)


def _profile(schema: pa.Schema, texts: Iterable[pa.RecordBatch], na: Sequence[str]) -> Profile:
    """Text is read until it has shown words and no number. Dates, lists and the like count as words."""
    profile = Profile.of_numbers(len(schema))
    others = [at for at, kind in enumerate(schema.types) if not _is_number(kind)]
    columns = text_columns(schema)
    profile.counts[:, others] = 0
    profile.counts[Kind.WORD, sorted(set(others) - set(columns))] = 1
    undecided = dict(enumerate(columns))  # by their positions in a batch of `texts`
    if not undecided:
        return profile
    for batch in texts:
        for at, column in list(undecided.items()):
            counts = profile.counts[:, column]
            counts += kind_counts(batch[at], na)
            if counts[Kind.WORD] and not counts[Kind.NEARLY :].any():
                del undecided[at]
        if not undecided:
            break
    return profile


def _as_matrix(batch: pa.RecordBatch) -> NDArray[Any]:
    if pa.float16() in batch.schema.types:  # a tensor cannot mix it with other types
        columns = [column.cast(pa.float64(), safe=False) for column in batch.columns]
        batch = pa.RecordBatch.from_arrays(columns, batch.schema.names)
    return np.asarray(batch.to_tensor(null_to_nan=True, row_major=False))
