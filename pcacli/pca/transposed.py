"""The columns of a wide table, as rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pcacli.pca.arrays import Floats, Stored, Weights, cut, is_sparse, spans, weighed
from pcacli.pca.rows import Host, Merge, Summarise
from pcacli.pca.scaling import Scaling
from pcacli.pca.sparse import Centred, stacked

_SPARSE_PANEL = 1 << 20  # stored values
_SHORTEST_READ = 1024  # columns of a row that is on disk


@dataclass(frozen=True, eq=False)
class Transposed:
    """They come centred and scaled, a panel of several at a time."""

    blocks: Sequence[Stored]  # the table's own rows
    scaling: Scaling
    host: Host
    weights: Weights = None  # of those rows, with a mean of 1
    at_hand = True

    @cached_property
    def fill(self) -> float | None:
        if not any(map(is_sparse, self.blocks)):
            return None
        return sum(block.size for block in self.blocks) / (self.scaling.count * len(self.scaling.means))

    def fold[Part](self, summarise: Summarise[Part], merge: Merge[Part], height: int = 0) -> Part:
        if self.fill is not None:
            return merge(self.host.map(lambda panel: summarise(panel, None), self._sparse_panels))
        if not isinstance(self.blocks[0], np.ndarray):
            height = max(height, _SHORTEST_READ)
        columns = spans(len(self.scaling.means), self.scaling.count, height)
        return merge(self.host.map(lambda span: summarise(self._panel(span), None), columns))

    def holder(self, cells: int) -> Callable[[Stored], Any]:
        return lambda panel: panel

    def _panel(self, columns: slice) -> Floats:
        panel = np.concatenate([block[:, columns] for block in self.blocks], dtype=float)
        panel -= self.scaling.centre[columns]
        panel *= self.scaling.inverse_scales[columns]
        return weighed(panel, self.weights).T

    @cached_property
    def _sparse_panels(self) -> list[Centred]:
        scaling = self.scaling
        whole = Centred.of(stacked(self.blocks), scaling.centre, scaling.is_far)
        if self.weights is not None:
            whole = whole.rows_times(np.sqrt(self.weights))
        width = whole.shape[1]
        columns = Centred(whole.sparse.T.tocsr(), whole.across, whole.down)
        step = max(width * _SPARSE_PANEL // max(whole.sparse.nnz, 1), 1)
        del whole
        return [columns[span].rows_times(scaling.inverse_scales[span]) for span in cut(width, step)]
