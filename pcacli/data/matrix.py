"""A bare array as the solver's rows, for work that needs no labels and no steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcacli.data.host import LocalHost
from pcacli.pca.arrays import Stored, spans
from pcacli.pca.rows import Merge, Summarise


@dataclass(frozen=True, eq=False)
class Matrix:
    """Of any type of number: it becomes float64 a block at a time."""

    values: NDArray[Any]
    host = LocalHost()
    at_hand = True
    fill = None

    def fold[Part](self, summarise: Summarise[Part], merge: Merge[Part], height: int = 0) -> Part:
        def summarise_span(span: slice) -> Part:
            return summarise(np.asarray(self.values[span], float), None)

        count, width = self.values.shape
        return merge(self.host.map(summarise_span, spans(count, width, height)))

    def holder(self, cells: int) -> Callable[[Stored], Any]:
        self.host.require_memory(8 * cells, "a table this wide")
        return lambda block: block
