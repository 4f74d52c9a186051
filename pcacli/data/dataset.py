"""A source's chosen columns, passed through some steps and visited on all cores."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Protocol, Self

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
from pcacli.pca.arrays import joined_weights
from pcacli.pca.moments import Moments
from pcacli.pca.rows import Merge, Summarise
from pcacli.system.progress import Progress, unwatched
from pcacli.system.threads import threaded

_USUAL_BLOCK_CELLS = 1 << 19


class Change(Protocol):
    """All that rows need to know of a `Step`."""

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
        return Dataset.of(part, self.roles, self.watch.for_part()).through(*self.steps)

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

        done = 0.0
        for part, progress in until_bad_cells(threaded(partial(catching, visit), self._blocks())):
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

    # With `host`, these two make it the solver's `Rows`.
    @property
    def at_hand(self) -> bool:
        return self.cache.spools or self.source.rereading <= Rereading.CHEAP

    def fold[Part](self, summarise: Summarise[Part], merge: Merge[Part], height: int = 0) -> Part:
        blocks_at_once = height * len(self.roles.analysed) // _USUAL_BLOCK_CELLS
        if blocks_at_once < 2:
            return self.gather(
                lambda block: summarise(block.fitted_values, block.fitted_weights), merge, "fitting"
            )

        def summarise_group(group: list[PendingBlock]) -> Part:
            blocks = [read() for read in group]
            values = [block.fitted_values for block in blocks]
            weights = joined_weights(values, [block.fitted_weights for block in blocks])
            return summarise(np.concatenate(values), weights)

        return merge(threaded(summarise_group, _in_groups(self._blocks(), blocks_at_once)))

    def _blocks(self) -> Iterator[PendingBlock]:
        """After the steps. A plain `reduce` takes `_first_pass` to fit, and then the spool to write."""
        cache = self.cache
        if cache.spooled_steps is None:
            return self._first_pass() if cache.spools else _after(self.steps, self._as_read())
        done = len(cache.spooled_steps)
        if self.steps[:done] == cache.spooled_steps:
            return _after(self.steps[done:], cache.from_spool())
        return _after(self.steps, self._as_read())  # the spool's have been through other steps

    def _as_read(self) -> Iterator[PendingBlock]:
        return self.watch.observe(self.cache.from_source())

    def _first_pass(self) -> Iterator[PendingBlock]:
        """Blocks are spooled after the steps, so that those are worked out once.

        A pipe's are spooled before them, since nothing else could give them back as they were read.
        """
        as_read = self._as_read()
        if self.source.rereading == Rereading.IMPOSSIBLE:
            return _after(self.steps, self.cache.keep(as_read, steps=()))
        return self.cache.keep(_after(self.steps, as_read), self.steps)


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
