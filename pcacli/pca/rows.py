"""All that a fit knows of its data: rows that can be visited in blocks, as often as needed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from pcacli.system.threads import threaded

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Summary = TypeVar("Summary")
Pool = Callable[[Iterable[Summary]], Summary]

BLOCK_CELLS = 1 << 18  # with its temporaries, a block stays in the cache


class Rows(Protocol):
    @property
    def at_hand(self) -> bool:
        """Whether another pass is cheap: no text to parse again, no network to cross."""

    def fold(self, summarise: Callable[[Floats], Summary], pool: Pool[Summary], height: int = 0) -> Summary:
        """Summarise each block, of about `height` rows or more, and pool the summaries in order."""


@dataclass(frozen=True, eq=False)
class Matrix:
    """Rows that are all in one array, of any number type."""

    values: NDArray[Any]
    at_hand = True

    def fold(self, summarise: Callable[[Floats], Summary], pool: Pool[Summary], height: int = 0) -> Summary:
        parts = spans(len(self.values), self.values.shape[1], height)
        return pool(threaded(lambda span: summarise(np.asarray(self.values[span], float)), parts))


@dataclass(frozen=True, eq=False)
class Mapped:
    """Other rows, each block passed through a function."""

    rows: Rows
    change: Callable[[Floats], Floats]

    @property
    def at_hand(self) -> bool:
        return self.rows.at_hand

    def fold(self, summarise: Callable[[Floats], Summary], pool: Pool[Summary], height: int = 0) -> Summary:
        change = self.change  # a cluster gets the function, not the rows behind `self`
        return self.rows.fold(lambda block: summarise(change(block)), pool, height)


@dataclass(frozen=True, eq=False)
class Transposed:
    """The centred and weighted columns of a table in memory, as rows."""

    blocks: Sequence[Floats]
    mean: Floats
    weights: Floats
    at_hand = True

    def fold(self, summarise: Callable[[Floats], Summary], pool: Pool[Summary], height: int = 0) -> Summary:
        parts = spans(len(self.mean), sum(map(len, self.blocks)), height)
        return pool(threaded(lambda span: summarise(self._panel(span)), parts))

    def _panel(self, span: slice) -> Floats:
        panel = np.concatenate([block[:, span] for block in self.blocks])
        panel -= self.mean[span]
        panel *= self.weights[span]
        return panel.T


def spans(count: int, width: int, height: int = 0) -> list[slice]:
    """Cut `count` rows into blocks."""
    step = max(BLOCK_CELLS // max(width, 1), height, 16)
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def summed(arrays: Iterable[Floats]) -> Floats:
    """Add the arrays up in the first of them."""
    arrays = iter(arrays)
    total = next(arrays)
    for array in arrays:
        total += array
    return total


def joined(lists: Iterable[list[Summary]]) -> list[Summary]:
    return list(chain.from_iterable(lists))
