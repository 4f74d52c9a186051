"""A table of Arrow's with its vectors opened out, a column for each place. The other columns are labels."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pcacli.data.array_source import no_table
from pcacli.data.arrow_source import ArrowSource
from pcacli.data.block import Block
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.profile import Profile
from pcacli.data.lists import as_matrix, holds_numbers, lengths_of, stored_type
from pcacli.data.names import names_picked
from pcacli.data.source import PendingBlock, Rereading, Selection, Source
from pcacli.data.typed_rows import TypedRows
from pcacli.data.vector import Vector, is_place_in
from pcacli.errors import PcaError, listing, naming_file, quoted
from pcacli.pca.arrays import cut
from pcacli.pca.moments import NARROW

_BLOCK_CELLS = 1 << 22  # each block costs a square matrix
_LONG = 16  # lists of so many floats were meant as vectors, even where their lengths differ


def with_vectors(source: ArrowSource, wanted: Sequence[str], known: Vector | None) -> Source:
    """The source itself if it has none to analyse. `wanted` are the columns of a model, or their vector.

    A vector that is `known` from a model or another shard is one even where all its cells are null.
    """
    lists = [at for at, kind in enumerate(source.schema.types) if holds_numbers(kind)]
    if wanted:
        lists = [at for at in lists if _is_among(source.names[at], wanted)]
    if (lists or known) and not source.row_count:
        return no_table(source.name)
    vectors = _vectors_among(source, lists, are_wanted=bool(wanted)) if lists else {}
    if known and known.name in source.names:
        at = source.names.index(known.name)
        if at in lists or source.schema.types[at] == pa.null():
            vectors.setdefault(at, known)
    elif known and wanted and wanted[0] not in source.names and (others := _lists_in(source)):
        raise PcaError(
            f"the model's vector is '{known.name}', and here there is {listing(others)}", "rename it"
        )
    if not vectors:
        return source
    if not wanted:
        vectors = _chosen(vectors, source)
    return _opened_out(source, vectors) if vectors else source


@dataclass(eq=False, kw_only=True)
class _VectorSource(Source):
    table: ArrowSource
    stored_at: Mapping[int, Vector]  # by their positions in that
    others_at: Mapping[int, int]  # the position there of each other column here

    def blocks(self, selection: Selection) -> Iterator[PendingBlock]:
        with naming_file(self.name):
            notation = self.notation(selection)
            start = 0
            for batch in self.table.last_batches():
                for span in cut(len(batch), max(min(_BLOCK_CELLS // len(self.names), 1 << 16), 16)):
                    yield partial(self._block, batch[span], start + span.start, selection, notation)
                start += len(batch)

    def label_type(self, column: int) -> pa.DataType:
        if column in self.others_at:
            return self.table.label_type(self.others_at[column])
        return pa.string()

    def _block(self, batch: pa.RecordBatch, start: int, selection: Selection, notation: Notation) -> Block:
        matrices = [self._matrix(batch[at], vector, start) for at, vector in self.stored_at.items()]
        matrix = matrices[0] if len(matrices) == 1 else np.hstack(matrices)
        others = {here: batch[there] for here, there in self.others_at.items()}
        rows = TypedRows(self, slice(start, start + len(batch)), matrix, others)
        return rows.block(selection, notation, self.table.row_count)

    def _matrix(self, lists: pa.Array, vector: Vector, start: int) -> NDArray[Any]:
        if lists.null_count == len(lists):
            return np.full((len(lists), vector.length), np.nan, np.float32)
        if not holds_numbers(lists.type):  # only a live source can have kept this from its schema
            message = "from here on, some of its cells are no lists of numbers"
            raise PcaError(message, file=self.name, line=start + 1, column=vector.name)
        lengths = lengths_of(lists)
        is_wrong = (lengths != vector.length) & (lengths != 0)
        if is_wrong.any():
            row = int(is_wrong.argmax())
            raise PcaError(
                f"this vector has {lengths[row]:,} values, and others have {vector.length:,}",
                "mend or remove the row; to carry the column instead, name it in --label",
                file=self.name,
                line=start + row + 1,
                column=vector.name,
            )
        return as_matrix(lists, vector.length)


def _lists_in(source: ArrowSource) -> list[str]:
    return [name for name, kind in zip(source.names, source.schema.types, strict=True) if holds_numbers(kind)]


def _is_among(name: str, wanted: Sequence[str]) -> bool:
    return any(column == name or is_place_in(name, column) for column in wanted)


def _vectors_among(source: ArrowSource, lists: list[int], are_wanted: bool) -> dict[int, Vector]:
    """By the first rows that have any values. Tags and tokens, which vary in number, are no vector."""
    lengths: dict[int, Counter[int]] = {at: Counter() for at in lists}
    for batch in source.batches():
        for at, seen in lengths.items():
            seen.update(filter(None, lengths_of(batch[at]).tolist()))
        if all(lengths.values()):
            break
    vectors = {}
    for at, seen in lengths.items():
        kind = stored_type(source.schema.types[at])
        are_floats = pa.types.is_floating(kind.value_type)
        for length, count in seen.most_common(1):
            if are_wanted or count > 0.9 * seen.total() or (are_floats and max(seen) >= _LONG):
                dtype: Any = f"float{kind.value_type.bit_width if are_floats else 32}"
                vectors[at] = Vector(source.names[at], length, dtype, pa.types.is_fixed_size_list(kind))
    return vectors


def _chosen(vectors: dict[int, Vector], source: Source) -> dict[int, Vector]:
    options = source.options
    names = (*source.names, *(column for vector in vectors.values() for column in vector.columns))
    set_aside = names_picked(options.label, names, "--label") | names_picked(
        options.exclude, names, "--exclude"
    )
    vectors = {at: vector for at, vector in vectors.items() if vector.name not in set_aside}
    if options.columns:
        picked = list(names_picked(options.columns, names, "--columns"))
        return {at: vector for at, vector in vectors.items() if _is_among(vector.name, picked)}
    if len(vectors) > 1:
        found = [vector.name for vector in vectors.values()]
        longest = max(vectors.values(), key=lambda vector: vector.length)
        hint = f"pick one, as in --columns {quoted(longest.name)}"
        raise PcaError(f"there are several columns of vectors: {listing(found)}", hint)
    return vectors


def _rereading(source: ArrowSource, width: int) -> Rereading:
    """Stored vectors are decoded once more as soon as they would be spooled, and need no room."""
    return (
        min(source.rereading, Rereading.CHEAP) if source.is_binary and width <= NARROW else source.rereading
    )


def _opened_out(source: ArrowSource, vectors: dict[int, Vector]) -> Source:
    names: list[str] = []
    others_at = {}
    for at, name in enumerate(source.names):
        if at not in vectors:
            others_at[len(names)] = at
        names += vectors[at].columns if at in vectors else [name]
    if len(set(names)) < len(names):
        [(name, _)] = Counter(names).most_common(1)
        raise PcaError(f"'{name}' is both a column and a place in a vector", "rename one of them")
    profile = Profile.of_numbers(len(names))
    profile.counts[:, list(others_at)] = source.profile.counts[:, list(others_at.values())]
    return _VectorSource(
        name=source.name,
        form=source.form,
        options=source.options,
        rereading=_rereading(source, len(names)),
        is_live=source.is_live,
        is_slow=source.is_slow,
        notes=source.notes,
        names=tuple(names),
        repeated=source.repeated,
        marked_labels=tuple(names[at] for at in others_at),
        has_set_roles=True,
        vectors=tuple(vectors.values()),
        index_name=source.index_name,
        optional_labels=source.optional_labels,
        profile=profile,
        table=source,
        stored_at=vectors,
        others_at=others_at,
    )
