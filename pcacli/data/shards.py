"""Several tables with the same columns, in any order, as one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.array_source import no_table
from pcacli.data.cells.decimal_mark import Convention, own_mark
from pcacli.data.cells.profile import Profile
from pcacli.data.names import positions
from pcacli.data.roles import repeats_by_order
from pcacli.data.source import Block, Piece, Selection, Source
from pcacli.errors import Note, PcaError, counted, listing, naming_file
from pcacli.options import ReadOptions
from pcacli.pca.rows import Indices

Shard = tuple[Source, Indices]  # with the positions that the common columns have in it


@dataclass(eq=False, kw_only=True)
class Shards(Source):
    shards: Sequence[Shard]  # those to read
    deciding: Mapping[str, Profile]  # for each decimal mark, of all the shards whose own cells decide it
    label_types: Sequence[pa.DataType] | None = None  # of the whole, where this is a part

    def pieces(self, selection: Selection) -> Iterator[Piece]:
        usual = self._shared_convention(selection.numbers)
        types = self.label_types or self._common_types(selection)
        for shard, order in self.shards:
            if shard.names:
                with naming_file(shard.name):
                    for piece in replace(shard, usual=usual).pieces(_within(selection, order)):
                        yield partial(_as_part, piece, types, 1 / len(self.shards))

    def parts(self, selection: Selection) -> Sequence[Source]:
        whole = replace(self, label_types=self._common_types(selection))
        return [
            replace(whole, shards=[(part, order)])
            for shard, order in self.shards
            if shard.names
            for part in shard.parts(_within(selection, order))
        ]

    def each(self) -> Sequence[Source]:
        """The shards one by one, their columns in the common order."""
        return [replace(self, name=shard.name, shards=[(shard, order)]) for shard, order in self.shards]

    def label_type(self, column: int) -> pa.DataType:
        """One that holds every shard's labels unchanged. As a number, 007 would become 7."""
        types = {shard.label_type(order[column]) for shard, order in self.shards if shard.names}
        types.discard(pa.null())
        if len(types) == 1:
            return types.pop()
        are_whole = types and all(map(pa.types.is_integer, types)) and pa.uint64() not in types
        return pa.int64() if are_whole else pa.string()

    def convention(self, columns: Indices) -> Convention | None:
        shared = self._shared_convention(columns)
        return shared if shared and shared.mark else None

    def _common_types(self, selection: Selection) -> list[pa.DataType]:
        return [self.label_type(column) for column in selection.labels]

    def _shared_convention(self, columns: Indices) -> Convention | None:
        """By the shards that decide; or else by the model; or else by all the cells together."""
        marks = [mark for mark, own in self.deciding.items() if own_mark(own, columns, True) == mark]
        if self.reading.decimal or not (marks or self.usual):
            return super().convention(columns)
        if len(marks) == 1:
            return Convention.of(marks[0], self.deciding[marks[0]], columns, self.names)
        return Convention(None) if marks else self.usual


def combined(sources: Sequence[Source], reading: ReadOptions) -> Source:
    tables = [source for source in sources if source.names]
    if not tables:
        return no_table(sources[0].name)
    first = tables[0]
    lacked = [name for name in first.positional if any(name not in table.names for table in tables)]
    names = tuple(name for name in first.names if name not in lacked) if lacked else first.names
    shards = [(source, _order(source, names, first.name)) for source in sources]
    filled = [(source, order) for source, order in shards if source.names]

    notes = [note for source in sources for note in source.notes]
    if empty := [source.name for source in sources if not source.names]:
        notes.append(Note(f"empty: {listing(empty)}"))
    for source, order in filled[1:]:
        with naming_file(source.name):
            notes += repeats_by_order(source, order, names, first.name)
    row_names = {name for source, order in filled for name in _row_names(source, order, names)}
    marks = [own_mark(source.profile, order, source.between_commas) for source, order in filled]
    return Shards(
        name=counted(len(sources), "file"),
        form=first.form,
        names=names,
        has_own_names=all(table.has_own_names for table in tables),
        repeated=first.repeated,
        index_name=first.index_name,
        profile=_pooled(filled),
        reading=reading,
        row_names=tuple(name for name in names if name in row_names),
        notes=list(dict.fromkeys(notes)),
        between_commas=all(table.between_commas for table in tables),
        is_raw=all(table.is_raw for table in tables),
        once_only=any(source.once_only for source in sources),
        shards=shards,
        deciding={
            mark: _pooled([shard for shard, own in zip(filled, marks, strict=True) if own == mark])
            for mark in ".,"
            if mark in marks
        },
    )


def _order(shard: Source, names: Sequence[str], first_file: str) -> Indices:
    if not shard.names:
        return np.empty(0, np.intp)
    found = positions(names, shard.names)
    differences = []
    if absent := [name for name, at in zip(names, found, strict=True) if at is None]:
        differences.append(f"lacks {listing(absent)}")
    others = [shard.names[at] for at in sorted(set(range(len(shard.names))).difference(found))]
    if extra := [name for name in others if name not in shard.positional]:
        differences.append(f"adds {listing(extra)}")
    if differences:
        message = f"beside {first_file}, it {' and '.join(differences)}"
        raise PcaError(message, "--combine needs the same columns in every file", file=shard.name)
    return np.array(found, np.intp)


def _row_names(shard: Source, order: Indices, names: Sequence[str]) -> list[str]:
    """The shard's own, by their common names."""
    if not shard.row_names:
        return []
    return [name for name, at in zip(names, order, strict=True) if shard.names[at] in shard.row_names]


def _pooled(shards: Sequence[Shard]) -> Profile:
    return Profile(np.asarray(sum(shard.profile.counts[:, order] for shard, order in shards)))


def _within(selection: Selection, order: Indices) -> Selection:
    return Selection(order[selection.numbers], order[selection.labels])


def _as_part(piece: Piece, types: Sequence[pa.DataType], share: float) -> Block:
    block = piece()
    labels = tuple(map(arrow.as_type, block.labels, types))
    return replace(block, labels=labels, share=block.share * share)
