"""What the steps that choose columns share."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from pcacli.data.block import Block
from pcacli.pca.arrays import Indices, is_sparse
from pcacli.steps.step import Step


@dataclass(frozen=True, eq=False)
class KeepColumns(Step):
    """Keep these columns only. They go by name, since new data need not have the others."""

    mixes_columns = False
    keeps_zeros = True

    columns: tuple[str, ...]

    def apply(self, block: Block) -> Block:
        if len(block.columns) == len(self.columns):
            return block
        positions = _positions(self.columns, block.columns)
        stored = block.stored
        values = stored[:, positions] if is_sparse(stored) else stored.take(positions, axis=1)
        return replace(block, stored=values, columns=self.columns)

    def columns_after(self, columns: tuple[str, ...]) -> tuple[str, ...]:
        kept = set(self.columns)
        return tuple(name for name in columns if name in kept)


@lru_cache(4)  # each block asks again, and a wide table has many names
def _positions(wanted: tuple[str, ...], columns: tuple[str, ...]) -> Indices:
    kept = set(wanted)
    return np.flatnonzero([name in kept for name in columns])
