"""Spare a source from being parsed twice: one pass leaves its blocks in a spool for the others."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain

from pcacli.data.block import Block
from pcacli.data.cells.faults import catching, until_bad_cells
from pcacli.data.source import PendingBlock, Rereading, Selection, Source
from pcacli.pca.arrays import is_sparse
from pcacli.pca.moments import NARROW
from pcacli.system.spool import Spool

# Bytes kept in memory. A narrow table takes two passes, and a wide one many; a sparse one is quick to load.
_NARROW_BUDGET = 32 << 20
_WIDE_BUDGET = 256 << 20


class BlockCache:
    """Nothing is kept unless it is told to expect it.

    A fit begins with `expect_more_passes`, and takes that back by `expect_one_pass` if one will do.
    Whoever writes the output says `expect_last_pass`.
    """

    def __init__(self, source: Source, selection: Selection) -> None:
        self.spools = False  # whether the first pass is kept
        self.spooled_steps: tuple[object, ...] | None = None  # that the kept blocks have been through
        self.spooled_width = 0
        self._source = source
        self._selection = selection
        self._begun: Iterator[PendingBlock] | None = None
        self._spooled: dict[int, PendingBlock] = {}  # by their numbers, since threads finish in any order
        self._is_last_pass = False

    def expect_more_passes(self) -> None:
        self.spools = self._source.rereading != Rereading.CHEAP

    def expect_one_pass(self) -> None:
        """Should another follow after all, the source is read again. A pipe cannot be."""
        if self.spooled_steps is None and self._source.rereading != Rereading.IMPOSSIBLE:
            self.spools = False

    def expect_last_pass(self) -> None:
        """From now on, blocks leave the spool as they are read, which makes room for the output."""
        self._is_last_pass = True

    @cached_property
    def first_block(self) -> Block | None:
        """As read, and dense."""
        first = self.first_stored
        return first.dense_piece(first.pieces()[0]) if first and is_sparse(first.stored) else first

    @cached_property
    def first_stored(self) -> Block | None:
        """The next pass goes on from there, so that even a pipe loses nothing."""
        blocks = self._source.blocks(self._selection)
        first = next(until_bad_cells(map(catching, blocks)), None)
        if first is None:
            return None
        self._begun = chain([lambda: first], blocks)
        return first

    def from_source(self) -> Iterator[PendingBlock]:
        blocks = self._begun or self._source.blocks(self._selection)
        self._begun = None
        return blocks

    def from_spool(self) -> Iterator[PendingBlock]:
        if self._is_last_pass:
            return _drain(self._spooled)
        return (self._spooled[number] for number in range(len(self._spooled)))

    def give_up_spool(self) -> Iterator[PendingBlock]:
        """Its blocks, which are to be kept anew."""
        blocks = _drain(self._spooled)
        self._spooled = {}
        self.spooled_steps = None
        return blocks

    def keep(self, blocks: Iterator[PendingBlock], steps: tuple[object, ...]) -> Iterator[PendingBlock]:
        """The same blocks, each spooled as it is read. They have been through `steps`."""
        is_wide = len(self._selection.numbers) > NARROW and not self._source.is_sparse
        spool = Spool(_WIDE_BUDGET if is_wide else _NARROW_BUDGET)

        def read_and_keep(number: int, read: PendingBlock) -> Block:
            block = read()
            # A wide table's names would outweigh the few rows of a block.
            get = spool.put(replace(block, columns=()), self._size(block))
            self._spooled[number] = partial(_with_columns, get, block.columns)
            self.spooled_width = len(block.columns)
            return block

        for number, read in enumerate(blocks):
            yield partial(read_and_keep, number, read)
        self.spooled_steps = steps

    def _size(self, block: Block) -> int:
        is_view = not is_sparse(block.stored) and not block.stored.flags.owndata
        return 0 if is_view and self._source.rereading == Rereading.IN_MEMORY else block.nbytes


def _drain(spooled: dict[int, PendingBlock]) -> Iterator[PendingBlock]:
    return (spooled.pop(number) for number in range(len(spooled)))


def _with_columns(read: PendingBlock, columns: tuple[str, ...]) -> Block:
    return replace(read(), columns=columns)
