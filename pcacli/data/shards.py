"""Several tables with the same columns, in any order, as one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.array_source import no_table
from pcacli.data.block import Block
from pcacli.data.cells.decimal_mark import Convention, own_mark
from pcacli.data.cells.profile import Profile
from pcacli.data.names import ROW, positions
from pcacli.data.roles import check_repeated_names
from pcacli.data.source import FIRST_ROWS, PendingBlock, Rereading, Selection, Source
from pcacli.data.vector import Vector
from pcacli.errors import Note, PcaError, counted, listing, naming_file
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Indices


class Shard(NamedTuple):
    """One of the tables that are combined."""

    source: Source
    order: Indices  # the positions that the common columns have in it

    def select(self, common: Selection) -> Selection:
        return common._replace(numbers=self.order[common.numbers], labels=self.order[common.labels])


@dataclass(eq=False, kw_only=True)
class ShardSource(Source):
    """The rows of one shard after another."""

    has_lines = True  # each shard answers for itself

    shards: Sequence[Shard]  # those to read
    deciding: Mapping[str, Profile]  # for each decimal mark, of all the shards whose own cells decide it
    label_types: Sequence[pa.DataType] | None = None  # of the whole, where this is a part

    def blocks(self, selection: Selection) -> Iterator[PendingBlock]:
        usual = self._shared_convention(selection.numbers)
        types = self.label_types or self._common_types(selection)
        for shard in _not_empty(self.shards):
            source = replace(shard.source, usual_convention=usual)
            with naming_file(source.name):
                for read in source.blocks(shard.select(selection)):
                    yield partial(_read_as_part, read, types, 1 / len(self.shards))

    def parts(self, selection: Selection) -> Sequence[Source]:
        types = self._common_types(selection)
        return [
            replace(self, label_types=types, shards=[Shard(part, shard.order)])
            for shard in _not_empty(self.shards)
            for part in shard.source.parts(shard.select(selection))
        ]

    def each_input(self) -> Sequence[Source]:
        return [replace(self, name=shard.source.name, shards=[shard]) for shard in self.shards]

    def first_texts(self, columns: Sequence[int]) -> list[list[str]]:
        """Of the first shards, since any one may have next to no rows."""
        texts: list[list[str]] = [[] for _ in columns]
        for source, order in _not_empty(self.shards):
            for so_far, more in zip(texts, source.first_texts(order[list(columns)].tolist()), strict=True):
                so_far += more
            if max(map(len, texts)) >= FIRST_ROWS:
                break
        return texts

    def label_type(self, column: int) -> pa.DataType:
        """One that holds every shard's labels unchanged. As a number, 007 would become 7."""
        types = {source.label_type(order[column]) for source, order in _not_empty(self.shards)}
        types.discard(pa.null())
        if len(types) == 1:
            return types.pop()
        if types and all(map(pa.types.is_integer, types)) and pa.uint64() not in types:
            return pa.int64()
        return pa.string()

    def convention(self, columns: Indices) -> Convention | None:
        shared = self._shared_convention(columns)
        return shared if shared and shared.mark else None

    def _common_types(self, selection: Selection) -> list[pa.DataType]:
        return [self.label_type(column) for column in selection.labels]

    def _shared_convention(self, columns: Indices) -> Convention | None:
        """By the shards that decide; or else by the model; or else by all the cells together."""
        if self.options.decimal:
            return super().convention(columns)
        marks = [mark for mark, own in self.deciding.items() if own_mark(own, columns, True) == mark]
        if len(marks) == 1:
            return Convention.of(marks[0], self.deciding[marks[0]], columns, self.names)
        if marks:
            return Convention(None)
        return self.usual_convention or super().convention(columns)


def combine(sources: Sequence[Source], options: ReadOptions) -> Source:
    """The first table gives the columns and their order."""
    tables = [source for source in sources if source.names]
    if not tables:
        return no_table(sources[0].name)
    first = tables[0]
    names = _common_names(tables)
    shards = [Shard(source, _order(source, names, first.name)) for source in sources]
    filled = _not_empty(shards)
    marked = {name for shard in filled for name in _marked_labels(shard, names)}
    return ShardSource(
        name=counted(len(sources), "file"),
        form=first.form,
        options=replace(options, transpose=first.options.transpose),
        rereading=max(Rereading.CHEAP, *(source.rereading for source in sources)),
        notes=_notes(shards, names),
        names=names,
        has_own_names=all(table.has_own_names for table in tables),
        repeated=first.repeated,
        marked_labels=tuple(name for name in names if name in marked),
        has_set_roles=first.has_set_roles,
        vectors=_common_vectors(tables),
        set_aside=first.set_aside,
        is_sparse=any(table.is_sparse for table in tables),
        index_name=first.index_name,
        annotations=[[row[at] for at in filled[0].order] for row in first.annotations],
        profile=_joint_profile(filled),
        between_commas=all(table.between_commas for table in tables),
        shards=shards,
        deciding=_profiles_by_mark(filled),
    )


def _not_empty(shards: Sequence[Shard]) -> list[Shard]:
    return [shard for shard in shards if shard.source.names]


def _common_names(tables: Sequence[Source]) -> tuple[str, ...]:
    first = tables[0]
    lacked = [name for name in first.optional_labels if any(name not in table.names for table in tables)]
    return tuple(name for name in first.names if name not in lacked)


def _common_vectors(tables: Sequence[Source]) -> tuple[Vector, ...]:
    """The first table's, in the widest type that any has."""
    types = [vector.dtype for table in tables for vector in table.vectors]
    return tuple(replace(vector, dtype=max(types)) for vector in tables[0].vectors)


def _order(source: Source, names: Sequence[str], first_file: str) -> Indices:
    if not source.names:
        return np.empty(0, np.intp)
    found = positions(names, source.names)
    differences = []
    if absent := [name for name, position in zip(names, found, strict=True) if position is None]:
        differences.append(f"lacks {listing(absent)}")
    unmatched = sorted(set(range(len(source.names))).difference(found))
    others = [source.names[position] for position in unmatched]
    if extra := [name for name in others if name not in source.optional_labels]:
        differences.append(f"adds {listing(extra)}")
    if differences:
        message = f"beside {first_file}, it {' and '.join(differences)}"
        raise PcaError(message, "--combine needs the same columns in every file", file=source.name)
    return np.array(found, np.intp)


def _notes(shards: Sequence[Shard], names: Sequence[str]) -> list[Note]:
    notes = [note for source, _ in shards for note in source.notes]
    if empty := [source.name for source, _ in shards if not source.names]:
        notes.append(Note(f"empty: {listing(empty)}"))
    first, *others = _not_empty(shards)
    optional = dict.fromkeys(name for source, _ in shards for name in source.optional_labels)
    if lacked := [name for name in optional if name not in names and name != ROW]:
        notes.append(Note(f"not in every file, and so not carried: {listing(lacked)}", warning=True))
    for source, order in others:
        with naming_file(source.name):
            notes += check_repeated_names(source, order, names, first.source.name)
    return list(dict.fromkeys(notes))


def _marked_labels(shard: Shard, names: Sequence[str]) -> list[str]:
    """The shard's own, by their common names."""
    source, order = shard
    if not source.marked_labels:
        return []
    own_names = (source.names[position] for position in order)
    return [name for name, own in zip(names, own_names, strict=True) if own in source.marked_labels]


def _joint_profile(shards: Sequence[Shard]) -> Profile:
    return Profile(np.asarray(sum(source.profile.counts[:, order] for source, order in shards)))


def _profiles_by_mark(shards: Sequence[Shard]) -> dict[str, Profile]:
    deciding: dict[str, list[Shard]] = {}
    for shard in shards:
        if mark := own_mark(shard.source.profile, shard.order, shard.source.between_commas):
            deciding.setdefault(mark, []).append(shard)
    return {mark: _joint_profile(alike) for mark, alike in deciding.items()}


def _read_as_part(read: PendingBlock, types: Sequence[pa.DataType], share: float) -> Block:
    block = read()
    labels = tuple(map(arrow.as_type, block.labels, types, strict=True))
    return replace(block, labels=labels, progress=block.progress * share)
