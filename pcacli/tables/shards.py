"""Several tables with the same columns, in any order, as one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pcacli.core.rows import Indices
from pcacli.errors import Note, PcaError, counted, listing
from pcacli.tables.memory import no_table
from pcacli.tables.names import positions
from pcacli.tables.profile import Profile
from pcacli.tables.source import Block, Piece, Selection, Source


@dataclass(eq=False, kw_only=True)
class Shards(Source):
    shards: Sequence[tuple[Source, Indices]]  # each with the positions that our columns have in it

    def pieces(self, selection: Selection) -> Iterator[Piece]:
        for shard, order in self.shards:
            if shard.names:
                for piece in shard.pieces(Selection(order[selection.numbers], order[selection.labels])):
                    yield partial(_with_share, piece, 1 / len(self.shards))

    def parts(self) -> Sequence[Source]:
        return [
            replace(self, shards=[(part, order)]) for shard, order in self.shards for part in shard.parts()
        ]

    def each(self) -> Sequence[Source]:
        """The shards one by one, their columns in the common order."""
        return [replace(self, name=shard.name, shards=[(shard, order)]) for shard, order in self.shards]


def combined(shards: Sequence[Source]) -> Source:
    first = next((shard for shard in shards if shard.names), None)
    if first is None:
        return no_table(shards[0].name)
    orders = [_order(shard, first) for shard in shards]
    counts = sum(
        shard.profile.counts[:, order] for shard, order in zip(shards, orders, strict=True) if shard.names
    )
    empty = [shard.name for shard in shards if not shard.names]
    notes = [*dict.fromkeys(note for shard in shards for note in shard.notes)]
    profile = Profile(np.asarray(counts))
    if decimal := profile.shown_decimal(profile.numeric):
        for shard in shards:
            shard.usual_decimal = shard.usual_decimal or decimal
    return Shards(
        name=counted(len(shards), "file"),
        form=first.form,
        names=first.names,
        profile=profile,
        row_names=first.row_names,
        notes=notes + [Note(f"empty: {listing(empty)}")] * bool(empty),
        once_only=any(shard.once_only for shard in shards),
        shards=list(zip(shards, orders, strict=True)),
    )


def _order(shard: Source, first: Source) -> Indices:
    if not shard.names:
        return np.empty(0, np.intp)
    found = positions(first.names, shard.names)
    absent = [name for name, at in zip(first.names, found, strict=True) if at is None]
    extra = [shard.names[at] for at in sorted(set(range(len(shard.names))).difference(found))]
    if absent or extra:
        differences = [f"lacks {listing(absent)}"] * bool(absent) + [f"adds {listing(extra)}"] * bool(extra)
        message = f"beside {first.name}, it {' and '.join(differences)}"
        raise PcaError(message, "--combine needs the same columns in every file", file=shard.name)
    return np.array(found, np.intp)


def _with_share(piece: Piece, share: float) -> Block:
    block = piece()
    return replace(block, share=block.share * share)
