"""--recall: a sample of the rows each look for their neighbours among all the others."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from pcacli.data.block import Block, incomplete_rows
from pcacli.data.dataset import Change, Dataset
from pcacli.data.hashes import Hashes
from pcacli.data.sample import lots_of
from pcacli.errors import PcaError, counted
from pcacli.model.model import Model
from pcacli.pca.arrays import cut
from pcacli.pca.neighbours import Nearest, Points, merge_nearest, nearest_among, recall_of
from pcacli.pca.solution import Solution
from pcacli.report.explanation import Recall

MOST_COMPONENTS = 512  # that are tried unasked
_SIZES = 7
_PAIRS = 50_000_000  # of a query and a row: about a second's work for each k
_QUERIES = (250, 2000)
_CELLS_AT_ONCE = 1 << 20

type _Drawn = tuple[Hashes, Points]


def recall_for(rows: Dataset, model: Model, solution: Solution, k: int, neighbours: int) -> Recall:
    """For `k` components, and for the last few powers of two that the solution has."""
    powers = [size for size in 2 ** np.arange(1, 10) if size <= solution.k and size < len(model.columns)]
    ks = sorted({k, *map(int, powers[-_SIZES:])})
    as_read = rows.before(len(model.steps))
    search = _Search(rows.steps[len(as_read.steps) :], solution.first(ks[-1]), ks, neighbours)
    row_count = (rows.tally or model).row_count
    wanted = int(np.clip(_PAIRS // row_count, *_QUERIES))
    wanted = min(wanted, max((32 << 20) // len(model.inputs), 16))
    lots, queries = as_read.gather(partial(search.draw, wanted), partial(_lowest, wanted), "reading")
    truth, *found = as_read.gather(
        partial(search.nearest, lots, queries), partial(merge_nearest, neighbours), "searching"
    )
    if truth.cosines.shape[1] < neighbours or not len(lots) or np.isinf(truth.cosines).any():
        message = f"--recall {neighbours} needs more than {counted(neighbours, 'complete row')}"
        raise PcaError(message, "ask for fewer neighbours")
    return Recall(neighbours, len(lots), {k: recall_of(own, truth) for k, own in zip(ks, found, strict=True)})


@dataclass(frozen=True, eq=False)
class _Search:
    steps: Sequence[Change]
    solution: Solution
    ks: Sequence[int]
    neighbours: int

    def draw(self, count: int, block: Block) -> _Drawn:
        block = _complete(block)
        return self._points(block.take_rows(np.sort(np.argsort(lots_of(block))[:count])))

    def nearest(self, lots: Hashes, queries: Points, block: Block) -> list[Nearest]:
        own_lots, points = self._points(_complete(block))

        def each_span() -> Iterator[list[Nearest]]:
            for span in cut(len(own_lots), _CELLS_AT_ONCE // max(len(lots), 1)) or [slice(0)]:
                rows = Points(*(own[span] for own in points))
                yield nearest_among(rows, queries, lots[:, None] == own_lots[span], self.ks, self.neighbours)

        return merge_nearest(self.neighbours, each_span())

    def _points(self, block: Block) -> _Drawn:
        prepared = block
        for step in self.steps:
            prepared = step.apply(prepared)
        return lots_of(block), Points(block.values, self.solution.project(prepared.values))


def _complete(block: Block) -> Block:
    is_incomplete = incomplete_rows(block.stored)
    return block.take_rows(np.flatnonzero(~is_incomplete)) if is_incomplete.any() else block


def _lowest(count: int, parts: Iterable[_Drawn]) -> _Drawn:
    parts = iter(parts)
    lots, points = next(parts)
    for more_lots, more_points in parts:
        lots = np.concatenate([lots, more_lots])
        chosen = np.argsort(lots)[:count]
        lots = lots[chosen]
        points = Points(*(np.concatenate(pair)[chosen] for pair in zip(points, more_points, strict=True)))
    return lots, points
