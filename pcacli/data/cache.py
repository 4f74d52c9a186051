"""Spare a source from being parsed twice: the first pass leaves its blocks in a spool for the others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import Protocol

from pcacli.data.block import Block
from pcacli.data.source import PendingBlock, Rereading, Selection, Source
from pcacli.pca.moments import NARROW
from pcacli.system.spool import Spool

# Bytes kept in memory. A narrow table takes two passes, and a wide one many.
_NARROW_BUDGET = 32 << 20
_WIDE_BUDGET = 256 << 20


class Change(Protocol):
    """All that rows need to know of a step."""

    def apply(self, block: Block) -> Block: ...

    def columns_after(self, columns: tuple[str, ...]) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class _Spooled:
    steps: tuple[Change, ...]  # that the blocks have been through
    blocks: dict[int, PendingBlock]  # by their numbers, since threads finish in any order


class BlockCache:
    """Gives a source's blocks after any steps, from the spool where that has them."""

    def __init__(self, source: Source, selection: Selection) -> None:
        self.spools = False  # whether the next pass over the source is to be kept
        self._source = source
        self._selection = selection
        self._begun: Iterator[PendingBlock] | None = None
        self._spooled: _Spooled | None = None
        self._is_last_pass = False

    @cached_property
    def first_block(self) -> Block | None:
        """As read. The next pass goes on from there, so that even a pipe loses nothing."""
        blocks = self._source.blocks(self._selection)
        read = next(blocks, None)
        if read is None:
            return None
        first = read()
        self._begun = chain([lambda: first], blocks)
        return first

    def expect_more_passes(self) -> None:
        self.spools = self._source.rereading != Rereading.CHEAP

    def expect_one_pass(self) -> None:
        """Should another follow after all, the source is read again. A pipe cannot be."""
        if self._spooled is None and self._source.rereading != Rereading.IMPOSSIBLE:
            self.spools = False

    def expect_last_pass(self) -> None:
        """From now on, blocks leave the spool as they are read, which makes room for the output."""
        self._is_last_pass = True

    def blocks(self, steps: tuple[Change, ...]) -> Iterator[PendingBlock]:
        spooled = self._spooled
        if spooled and steps[: len(spooled.steps)] == spooled.steps:
            blocks = self._from_spool(spooled)
            done = spooled.steps
        elif self.spools and spooled is None:
            # Spooled after the steps, these are worked out only once.
            # A pipe's blocks are kept as read, since nothing else could give them back so.
            done = () if self._source.rereading == Rereading.IMPOSSIBLE else steps
            blocks = self._into_spool(done)
        else:
            blocks = self._from_source()
            done = ()
        return (partial(_read_and_apply, read, steps[len(done) :]) for read in blocks)

    def _from_source(self) -> Iterator[PendingBlock]:
        blocks = self._begun or self._source.blocks(self._selection)
        self._begun = None
        return blocks

    def _from_spool(self, spooled: _Spooled) -> Iterator[PendingBlock]:
        for number in range(len(spooled.blocks)):
            yield spooled.blocks.pop(number) if self._is_last_pass else spooled.blocks[number]

    def _into_spool(self, steps: tuple[Change, ...]) -> Iterator[PendingBlock]:
        spool = Spool(_NARROW_BUDGET if len(self._selection.numbers) <= NARROW else _WIDE_BUDGET)
        spooled = _Spooled(steps, {})

        def read_and_keep(number: int, read: PendingBlock) -> Block:
            block = _read_and_apply(read, steps)
            # A wide table's names would outweigh the few rows of a block.
            get = spool.put(replace(block, columns=()), self._size(block))
            spooled.blocks[number] = partial(_with_columns, get, block.columns)
            return block

        for number, read in enumerate(self._from_source()):
            yield partial(read_and_keep, number, read)
        self._spooled = spooled

    def _size(self, block: Block) -> int:
        is_view_of_source = self._source.rereading == Rereading.IN_MEMORY and not block.values.flags.owndata
        return 0 if is_view_of_source else block.nbytes


def _read_and_apply(read: PendingBlock, steps: tuple[Change, ...]) -> Block:
    block = read()
    for step in steps:
        block = step.apply(block)
    return block


def _with_columns(read: PendingBlock, columns: tuple[str, ...]) -> Block:
    return replace(read(), columns=columns)
