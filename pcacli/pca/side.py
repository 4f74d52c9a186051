"""The symmetric matrix whose eigenvectors are sought, built on the shorter side of the table.

For the scaled table Z, that is the scatter Z'Z when rows outnumber columns, and else the Gram matrix ZZ'.
The second is the first of the transposed table, so the solvers need not know which they have.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from pcacli.pca.arrays import Floats, Weights, joined, joined_weights, summed, weighed
from pcacli.pca.moments import Moments
from pcacli.pca.rows import Mapped, Rows, Transposed
from pcacli.pca.scaling import Scaling

_FLOAT_BYTES = 8
_COSTLY = 1e10  # operations
_COPIES_TO_SOLVE = 6  # of the matrix, in the dense solver


@dataclass(eq=False)
class Side:
    """The matrix, formed only where multiplying by the rows would not be cheaper."""

    rows: Rows  # centred
    inverse_scales: Floats  # still to be applied: to the few vectors, which is cheaper than to the many rows
    is_transposed: bool = False
    _matrix: Floats | None = None

    @classmethod
    def shorter(cls, rows: Rows, moments: Moments, scaling: Scaling) -> Side:
        centre = scaling.centre
        if moments.count < len(centre):
            rows.host.require_memory(_FLOAT_BYTES * moments.count * len(centre), "a table this wide")
            blocks, weights = zip(*rows.fold(lambda *block: [block], joined), strict=True)
            columns = Transposed(
                blocks, centre, scaling.inverse_scales, rows.host, _all_weights(blocks, weights)
            )
            return cls(columns, np.ones(moments.count), is_transposed=True)
        side = cls(Mapped(rows, partial(_centred, centre, moments.weight_unit)), scaling.inverse_scales)
        if moments.has_cross_products:
            scatter = moments.scatter.copy()
            if not scaling.method.centred:
                scatter += moments.count * np.outer(moments.mean, moments.mean)
            side._matrix = side._scale_in_place(scatter)
        return side

    @property
    def size(self) -> int:
        return len(self.inverse_scales)

    @property
    def is_formed(self) -> bool:
        """Whether the matrix is in memory already."""
        return self._matrix is not None

    def is_costly_to_form(self, scaling: Scaling) -> bool:
        return not self.is_formed and scaling.count * len(scaling.means) * self.size > _COSTLY

    def matrix(self) -> Floats:
        """Formed by one pass, unless it is there already."""
        if self._matrix is None:
            self.require_room_to_solve()
            height = min(4 * self.size, 2048)  # each block adds a whole matrix, so it must be worth one
            scatter = self.rows.fold(lambda values, _: values.T @ values, summed, height)
            self._matrix = self._scale_in_place(scatter)
        return self._matrix

    def require_room_to_solve(self) -> None:
        size = _COPIES_TO_SOLVE * _FLOAT_BYTES * self.size**2
        self.rows.host.require_memory(size, "a table this large in both directions")

    def times(self, vectors: Floats) -> Floats:
        """The matrix times each row of `vectors`, without forming it where passes are cheap."""
        if self.is_formed or not self.rows.at_hand:
            return vectors @ self.matrix()
        scaled = vectors * self.inverse_scales
        products = self.rows.fold(lambda values, _: (scaled @ values.T) @ values, summed, height=64)
        return products * self.inverse_scales

    def rotated(self, vectors: Floats) -> tuple[Floats, Floats]:
        """V M and V M V', from the rows themselves: they keep the digits that forming M lost."""
        scaled = vectors * self.inverse_scales

        def products(values: Floats, _: Weights) -> Floats:
            scores = scaled @ values.T
            return np.hstack([scores @ values, scores @ scores.T])

        both = self.rows.fold(products, summed, height=len(vectors))
        return both[:, : self.size] * self.inverse_scales, both[:, self.size :]

    def components(self, vectors: Floats) -> Floats:
        """Eigenvectors of the matrix as unit vectors over the table's columns."""
        if not self.is_transposed:
            return np.where(self.inverse_scales == 0, 0, vectors)
        panels: list[Floats] = self.rows.fold(lambda columns, _: [vectors @ columns.T], joined)
        components = np.hstack(panels)
        components /= np.linalg.norm(components, axis=1, keepdims=True)
        return components

    def _scale_in_place(self, scatter: Floats) -> Floats:
        scatter *= self.inverse_scales
        scatter *= self.inverse_scales[:, None]
        return scatter


def _centred(centre: Floats, unit: float, values: Floats, weights: Weights) -> tuple[Floats, None]:
    """With the weights worked into them."""
    return weighed(values - centre, weights, unit), None


def _all_weights(blocks: Sequence[Floats], weights: Sequence[Weights]) -> Weights:
    whole = joined_weights(blocks, weights)
    return None if whole is None else whole / whole.mean()
