"""A source's chosen columns, passed through some steps and visited on all cores."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice, takewhile
from typing import Any, Protocol, Self

import numpy as np

from pcacli.data.block import Block
from pcacli.data.cache import BlockCache
from pcacli.data.cells.faults import catching, until_bad_cells
from pcacli.data.host import LocalHost
from pcacli.data.roles import Roles
from pcacli.data.source import PendingBlock, Rereading, Source
from pcacli.data.suspects.watch import Watch
from pcacli.data.tally import Tally
from pcacli.errors import Note
from pcacli.pca.arrays import Stored, is_sparse, joined_weights
from pcacli.pca.moments import Moments
from pcacli.pca.rows import Merge, Summarise
from pcacli.pca.sparse import stacked
from pcacli.system.progress import Progress, unwatched
from pcacli.system.shelf import Shelf
from pcacli.system.threads import threaded, threaded_live

_USUAL_BLOCK_CELLS = 1 << 19
_VERY_WIDE = 1 << 19  # columns, of which a watch keeps so much that blocks must take turns
_MOST_HELD_CELLS = 1 << 25  # of a wide table; more wait on disk


class Change(Protocol):
    """All that rows need to know of a `Step`."""

    @property
    def keeps_zeros(self) -> bool: ...

    def apply(self, block: Block) -> Block: ...

    def columns_after(self, columns: tuple[str, ...]) -> tuple[str, ...]: ...


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows that can be visited again and again. `through` is the one way in which rows are prepared."""

    source: Source
    roles: Roles
    cache: BlockCache  # shared with all that is made from this by `through`
    watch: Watch  # shared likewise
    columns: tuple[str, ...]  # as they leave the last step
    steps: tuple[Change, ...] = ()
    takes_sparse: bool = False  # whether its visitors do. Others get such rows dense, a few at a time
    progress: Progress = unwatched
    notes: list[Note] = field(default_factory=list)  # what was decided about these rows; shared likewise
    tally: Tally | None = None  # where a fit has counted them already
    moments: Moments | None = None  # and measured those that it took
    host = LocalHost()

    @classmethod
    def of(cls, source: Source, roles: Roles, watch: Watch, progress: Progress = unwatched) -> Dataset:
        """The rows as they are read."""
        return cls(
            source, roles, BlockCache(source, roles.selection), watch, roles.analysed, progress=progress
        )

    def through(self, *steps: Change) -> Self:
        """The same rows after these steps. Nothing is done until they are visited."""
        columns = self.columns
        for step in steps:
            columns = step.columns_after(columns)
        return replace(self, steps=self.steps + steps, columns=columns)

    def over(self, part: Source) -> Dataset:
        """The same columns and steps, for some of the rows, on the machine that visits them."""
        rows = Dataset.of(part, self.roles, self.watch.for_part()).through(*self.steps)
        return replace(rows, takes_sparse=self.takes_sparse)

    def as_sparse(self) -> Self:
        """For visitors that take a block's `stored` values."""
        return replace(self, takes_sparse=True)

    def before(self, count: int) -> Self:
        """Without the last so many steps. `columns` stays that of the last."""
        return replace(self, steps=self.steps[: len(self.steps) - count])

    @property
    def first_block(self) -> Block | None:
        """After the steps. It costs no pass."""
        block = self.cache.first_block
        return None if block is None else _applied(self.steps, lambda: block)

    def end_watch(self) -> None:
        """After a whole pass. Only the first has anything to refuse or to tell."""
        self.notes.extend(self.watch.conclude(self.roles.analysed))

    def map[Part](self, work: Callable[[Block], Part], stage: str) -> Iterator[Part]:
        """What `work` makes of each block, in order. `stage` is for the progress bar."""

        def visit(read: PendingBlock) -> tuple[Part, float]:
            block = read()
            return work(block), block.progress

        if self.source.is_live:  # where a fault must not wait for others to keep it company
            outcomes = threaded_live(visit, self._blocks())
        else:
            is_heavy = len(self.roles.analysed) > _VERY_WIDE and not self.watch.is_over
            outcomes = until_bad_cells(
                (map if is_heavy else threaded)(partial(catching, visit), self._blocks())
            )
        done = 0.0
        for part, progress in outcomes:
            done += progress
            self.progress(stage, done)
            self.watch.catch_up()
            yield part
        self.end_watch()

    def map_counting[Part](
        self, work: Callable[[Block], tuple[Part, Tally]], total: Tally, stage: str
    ) -> Iterator[Part]:
        """Like `map`, where each part comes with a tally to add to `total`."""
        for part, tally in self.map(work, stage):
            total.add(tally)
            yield part

    def count(self, tally_of: Callable[[Block], Tally], stage: str) -> Tally:
        """A pass for the tally alone."""
        total = Tally()
        for _ in self.map_counting(lambda block: (None, tally_of(block)), total, stage):
            pass
        return total

    def gather[Part](self, work: Callable[[Block], Part], merge: Merge[Part], stage: str) -> Part:
        """Like `map`, with the parts merged into one."""
        return merge(self.map(work, stage))

    # With `host`, these make it the solver's `Rows`.
    @property
    def at_hand(self) -> bool:
        return self.cache.spools or self.source.rereading <= Rereading.CHEAP

    @property
    def fill(self) -> float | None:
        first = self._first_sparse
        if first is None:
            return None
        stored = first.stored.nnz if is_sparse(first.stored) else np.count_nonzero(first.stored)
        return stored / (len(first) * len(first.columns))

    def holder(self, cells: int) -> Callable[[Stored], Any]:
        if not self._stays_sparse and cells > _MOST_HELD_CELLS:
            if self.at_hand and self.source.rereading != Rereading.IN_MEMORY:
                return Shelf().put
            self.host.require_memory(8 * cells, "a table this wide")
        return lambda block: block

    def fold[Part](self, summarise: Summarise[Part], merge: Merge[Part], height: int = 0) -> Part:
        blocks_at_once = height * len(self.roles.analysed) // _USUAL_BLOCK_CELLS
        if height and self.source.is_sparse:
            blocks_at_once = 1 + 3 * height // 2 // len(self._first_sparse or self.first_block or [0])
        if blocks_at_once < 2:
            return self.gather(
                lambda block: summarise(block.fitted_values, block.fitted_weights), merge, "fitting"
            )

        def summarise_group(group: list[PendingBlock]) -> Part:
            blocks = [read() for read in group]
            values = [block.fitted_values for block in blocks]
            weights = joined_weights(values, [block.fitted_weights for block in blocks])
            return summarise(stacked(values), weights)

        return merge(threaded(summarise_group, _in_groups(self._blocks(), blocks_at_once)))

    @property
    def _stays_sparse(self) -> bool:
        return self.source.is_sparse and self.takes_sparse and all(step.keeps_zeros for step in self.steps)

    @cached_property
    def _first_sparse(self) -> Block | None:
        """After the steps, if rows can reach the visitors as sparse."""
        if not self._stays_sparse:
            return None
        first = self.cache.first_stored
        return _applied(self.steps, lambda: first) if first else None

    def _blocks(self) -> Iterator[PendingBlock]:
        """After the steps. Sparse rows stay so for as long as the steps and the visitors allow."""
        if not self.source.is_sparse:
            return self._spooled_after(self.steps)
        keeping_zeros = tuple(takewhile(lambda step: step.keeps_zeros, self.steps))
        blocks = self._spooled_after(keeping_zeros)
        if self._stays_sparse:
            return blocks
        return _after(self.steps[len(keeping_zeros) :], _dense_pieces(blocks))

    def _spooled_after(self, steps: tuple[Change, ...]) -> Iterator[PendingBlock]:
        """A plain `reduce` takes `_first_pass` to fit, and then the spool to write."""
        cache = self.cache
        if cache.spooled_steps is None:
            return self._first_pass(steps) if cache.spools else _after(steps, self._as_read())
        done = len(cache.spooled_steps)
        if steps[:done] != cache.spooled_steps:
            return _after(steps, self._as_read())  # the spool's have been through other steps
        has_shrunk = steps[done:] and 2 * len(self.columns) < cache.spooled_width  # as by --top
        if has_shrunk and self.source.rereading != Rereading.IMPOSSIBLE:
            return cache.keep(_after(steps[done:], cache.give_up_spool()), steps)
        return _after(steps[done:], cache.from_spool())

    def _as_read(self) -> Iterator[PendingBlock]:
        return self.watch.observe(self.cache.from_source())

    def _first_pass(self, steps: tuple[Change, ...]) -> Iterator[PendingBlock]:
        """Blocks are spooled after the steps, so that those are worked out once.

        A pipe's are spooled before them, since nothing else could give them back as they were read.
        """
        as_read = self._as_read()
        if self.source.rereading == Rereading.IMPOSSIBLE:
            return _after(steps, self.cache.keep(as_read, steps=()))
        return self.cache.keep(_after(steps, as_read), steps)


def _dense_pieces(blocks: Iterator[PendingBlock]) -> Iterator[PendingBlock]:
    for read in blocks:
        block = read()
        yield from (partial(block.dense_piece, rows) for rows in block.pieces())


def _after(steps: tuple[Change, ...], blocks: Iterator[PendingBlock]) -> Iterator[PendingBlock]:
    return (partial(_applied, steps, read) for read in blocks)


def _applied(steps: tuple[Change, ...], read: PendingBlock) -> Block:
    block = read()
    for step in steps:
        block = step.apply(block)
    return block


def _in_groups(blocks: Iterable[PendingBlock], size: int) -> Iterator[list[PendingBlock]]:
    blocks = iter(blocks)
    while group := list(islice(blocks, size)):
        yield group
