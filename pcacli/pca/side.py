"""The symmetric matrix whose eigenvectors are sought, built on the shorter side of the table.

For the scaled table Z, that is the scatter Z'Z when rows outnumber columns, and else the Gram matrix ZZ'.
The second is the first of the transposed table, so the solvers need not know which they have.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcacli.pca.moments import Moments
from pcacli.pca.rows import Floats, Mapped, Rows, Transposed, joined, summed
from pcacli.pca.scaling import Scaling
from pcacli.system.memory import require_memory

TOO_LARGE = "keep few components with -k, or analyse fewer columns with --top"


@dataclass(eq=False)
class Side:
    rows: Rows  # centred, and scaled but for `weights`
    weights: Floats  # left to be applied to the few vectors rather than the many rows
    known: Floats | None = None  # the matrix, where the first pass formed it
    transposed: bool = False

    @classmethod
    def shorter(cls, rows: Rows, moments: Moments, scaling: Scaling) -> "Side":
        mean, weights = scaling.mean, scaling.weights
        if moments.count < len(mean):
            require_memory(8 * moments.count * len(mean), "a table this wide", TOO_LARGE)
            blocks = rows.fold(lambda block: [block], joined)
            return cls(Transposed(blocks, mean, weights), np.ones(moments.count), transposed=True)
        side = cls(Mapped(rows, lambda block: block - mean), weights)
        if moments.scatter.ndim == 2:
            offset = 0 if scaling.centred else moments.count * np.outer(moments.mean, moments.mean)
            side.known = side._weighted(moments.scatter + offset)
        return side

    @property
    def size(self) -> int:
        return len(self.weights)

    @cached_property
    def matrix(self) -> Floats:
        if self.known is not None:
            return self.known
        require_memory(6 * 8 * self.size**2, "a table this large in both directions", TOO_LARGE)
        height = min(4 * self.size, 2048)  # each block adds a whole matrix, so it must be worth one
        return self._weighted(self.rows.fold(lambda block: block.T @ block, summed, height))

    def times(self, vectors: Floats) -> Floats:
        """The matrix times each row of `vectors`, without forming it where passes are cheap."""
        if self.known is not None or "matrix" in vars(self) or not self.rows.at_hand:
            return vectors @ self.matrix
        weighted = vectors * self.weights
        return self.rows.fold(lambda block: (weighted @ block.T) @ block, summed, 64) * self.weights

    def rotated(self, vectors: Floats) -> tuple[Floats, Floats]:
        """V M and V M V', from the rows themselves: they keep the digits that forming M lost."""
        weighted = vectors * self.weights

        def products(block: Floats) -> Floats:
            scores = weighted @ block.T
            return np.hstack([scores @ block, scores @ scores.T])

        both = self.rows.fold(products, summed, len(vectors))
        return both[:, : self.size] * self.weights, both[:, self.size :]

    def components(self, vectors: Floats) -> Floats:
        """Eigenvectors of the matrix as unit vectors over the table's columns."""
        if not self.transposed:
            return vectors * (self.weights != 0)
        panels: list[Floats] = self.rows.fold(lambda block: [vectors @ block.T], joined)
        components = np.hstack(panels)
        components /= np.linalg.norm(components, axis=1, keepdims=True)
        return components

    def _weighted(self, scatter: Floats) -> Floats:
        scatter *= self.weights
        scatter *= self.weights[:, None]
        return scatter
