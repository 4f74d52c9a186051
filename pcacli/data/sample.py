"""A random sample of rows that merges: each row draws a lot, and the lowest lots stay."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcacli.data.block import Block, incomplete_rows
from pcacli.data.hashes import Hashes, scrambled
from pcacli.pca.arrays import Floats, Mask, Stored, dense, rows_at

_MOST_ROWS = 20_000
_MOST_CELLS = 1 << 22
_LEAST_ROWS = 16
_SPREADING = np.uint64(0x9E3779B97F4A7C15)


class SampledRows(NamedTuple):
    """As the steps leave them."""

    lots: Hashes
    values: Stored  # dense and of float64, once they have been drawn
    gaps: Mask  # the cells that were missing, filled or not
    weights: Floats

    def up_to(self, highest_lot: int) -> SampledRows:
        rows = np.flatnonzero(self.lots <= highest_lot)
        values = rows_at(self.values, rows)
        gaps = self.gaps[rows] if any(self.gaps.strides) else np.broadcast_to(False, values.shape)
        return SampledRows(self.lots[rows], values, gaps, self.weights[rows])

    def usable(self) -> Floats:
        """The rows that a fit takes and a check judges."""
        is_usable = self._is_usable()
        return self.values if is_usable.all() else self.values[is_usable]

    def usable_weights(self) -> Floats:
        return self.weights[self._is_usable()]

    def _is_usable(self) -> Mask:
        return ~incomplete_rows(self.values) & ~self.gaps.all(axis=1)

    def columns(self) -> Floats:
        """A row for each column, with NaN in its gaps."""
        return np.where(self.gaps, np.nan, self.values).T if self.gaps.any() else self.values.T


@dataclass(eq=False)
class Sample:
    """The same rows, however the table is cut into blocks."""

    _parts: list[SampledRows]
    _size: int
    _highest_lot: int = 2**64 - 1

    @classmethod
    def of(cls, block: Block) -> Sample:
        """It copies nothing yet: once the sample is full, few of a block's rows get in."""
        if block.weights is not None:  # an incomplete row still tells of its other columns
            is_wanted = (block.weights > 0) | incomplete_rows(block.stored)
            block = block if is_wanted.all() else block.take_rows(np.flatnonzero(is_wanted))
        values = block.stored
        weights = np.broadcast_to(1.0, len(block)) if block.weights is None else block.weights
        width = values.shape[1]
        gaps = np.broadcast_to(False, values.shape) if block.gaps is None else block.gaps
        size = int(np.clip(_MOST_CELLS // width, _LEAST_ROWS, _MOST_ROWS))
        return cls([SampledRows(lots_of(block), values, gaps, weights)], size)

    def add(self, later: Sample) -> None:
        self._parts += [part.up_to(self._highest_lot) for part in later._parts]
        held = self._raise_the_bar()
        if held > 2 * self._size:
            self._drop_losers()

    def rows(self) -> SampledRows:
        """They share no memory with the blocks."""
        if self._raise_the_bar() > self._size:
            self._drop_losers()
        parts = [part._replace(values=dense(part.values)) for part in self._parts]
        self._parts = [SampledRows(*map(np.concatenate, zip(*parts, strict=True)))]
        return self._parts[0]

    def _raise_the_bar(self) -> int:
        """It returns the number of rows that are held."""
        lots = np.concatenate([part.lots for part in self._parts])
        if len(lots) > self._size:
            self._highest_lot = int(np.partition(lots, self._size - 1)[self._size - 1])
        return len(lots)

    def _drop_losers(self) -> None:
        for at, part in enumerate(self._parts):  # one at a time, so that there are never two of all
            self._parts[at] = part.up_to(self._highest_lot)
        self._parts = [part for part in self._parts if len(part.lots)]


def lots_of(block: Block) -> Hashes:
    """Shards have the same lines, and a repeated row has the same values, so a lot is drawn by both."""
    lines = block.lines
    numbers = np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines
    lots = numbers.astype(np.uint64)
    for column in (len(block.columns) // 2, len(block.columns) - 1):
        values = dense(block.stored[:, column : column + 1])[:, 0]
        if block.gaps is not None:
            values = np.where(block.gaps[:, column], 0, values)
        lots *= _SPREADING
        lots += values.view(np.uint64)
    return scrambled(lots)
