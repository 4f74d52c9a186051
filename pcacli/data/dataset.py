"""A source's chosen columns, visited on all cores. Text is parsed once; later passes read the spool."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import TypeVar

import numpy as np

from pcacli.data.roles import Roles
from pcacli.data.source import Block, Piece, Source
from pcacli.errors import PcaError
from pcacli.options import Transform
from pcacli.pca.moments import NARROW
from pcacli.pca.rows import Floats, Pool
from pcacli.run.job import Progress, unwatched
from pcacli.steps.snv import transformed
from pcacli.system.spool import Spool
from pcacli.system.threads import threaded

Result = TypeVar("Result")

_NARROW_BUDGET, _WIDE_BUDGET = 32 << 20, 256 << 20  # wide tables take many passes, narrow ones two
_PIECE_CELLS = 1 << 19


@dataclass(eq=False)
class Dataset:
    source: Source
    roles: Roles
    transform: Transform | None = None
    spooled: bool = False
    progress: Progress = unwatched
    _kept: Iterable[Piece] | None = field(default=None, init=False)

    @property
    def at_hand(self) -> bool:
        return self.spooled or self.source.in_memory or self.source.is_raw

    def map(self, work: Callable[[Block], Result], stage: str) -> Iterator[Result]:
        """The result for each block, in order."""

        def visit(piece: Piece) -> tuple[Result, float, Piece | None]:
            block = piece()
            return work(block), block.share, spool.put(block, self._size(block)) if spool else None

        is_first = self.spooled and self._kept is None
        budget = _NARROW_BUDGET if len(self.roles.numbers) <= NARROW else _WIDE_BUDGET
        spool = Spool(budget) if is_first else None
        kept, done = [], 0.0
        for result, share, piece in threaded(visit, self._pieces()):
            self.progress(stage, done := done + share)
            kept += [piece] if piece else []
            yield result
        if is_first:
            self._kept = kept

    def gather(self, work: Callable[[Block], Result], pool: Pool[Result], stage: str) -> Result:
        return pool(self.map(work, stage))

    def fold(self, summarise: Callable[[Floats], Result], pool: Pool[Result], height: int = 0) -> Result:
        group = height * len(self.roles.numbers) // _PIECE_CELLS
        if group < 2:
            return self.gather(lambda block: summarise(block.values), pool, "fitting")
        groups = _grouped(self._pieces(), group)
        return pool(
            threaded(lambda pieces: summarise(np.concatenate([read().values for read in pieces])), groups)
        )

    def expect_last_pass(self) -> None:
        """From now on, blocks leave the spool as they are read."""
        if self._kept is not None:
            waiting = deque(self._kept)
            self._kept = (waiting.popleft() for _ in range(len(waiting)))

    def first_block(self) -> Block:
        return next(iter(self._pieces()))()

    def _pieces(self) -> Iterable[Piece]:
        if self._kept is not None:
            return self._kept
        pieces = self.source.pieces(self.roles.selection)
        return (partial(self._transformed, piece) for piece in pieces) if self.transform else pieces

    def _transformed(self, piece: Piece) -> Block:
        block = piece()
        if self.transform == "log1p" and (block.values <= -1).any():
            row, column = np.argwhere(block.values <= -1)[0]
            message = f"{block.values[row, column]:g} is not above -1, so it has no log(1+x)"
            hint = "leave out --transform log1p, or the column with --exclude"
            raise PcaError(
                message, hint, file=block.file, line=int(block.lines[row]), column=self.roles.numbers[column]
            )
        return replace(block, values=transformed(block.values, self.transform))

    def _size(self, block: Block) -> int:
        if self.source.in_memory and not block.values.flags.owndata:
            return 0
        return (
            block.values.nbytes
            + sum(label.get_total_buffer_size() for label in block.labels)
            + 8 * len(block.lines)
        )


def _grouped(pieces: Iterable[Piece], size: int) -> Iterator[list[Piece]]:
    pieces = iter(pieces)
    while group := list(islice(pieces, size)):
        yield group
