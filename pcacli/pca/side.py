"""The symmetric matrix whose eigenvectors are sought, built on the shorter side of the table.

For the scaled table Z, that is the scatter Z'Z when rows outnumber columns, and else the Gram matrix ZZ'.
The second is the first of the transposed table, so the solvers need not know which they have.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from pcacli.pca.arrays import (
    Floats,
    Stored,
    Weights,
    joined,
    joined_weights,
    summed,
    weighed,
)
from pcacli.pca.moments import Moments, is_worth_rough, rough_products, with_exact_diagonal
from pcacli.pca.rows import Mapped, Rows
from pcacli.pca.scaling import Scaling
from pcacli.pca.sparse import FAIRLY_FULL, Centred, less_centre, pieces
from pcacli.pca.transposed import Transposed

_FLOAT_BYTES = 8
_COSTLY = 1e10  # operations
_COPIES_TO_SOLVE = 6  # of the matrix, in the dense solver
_DENSE_PASS = 150  # a pass costs as much as forming the matrix of so many columns would
_LARGEST_OF_SPARSE = 8000


class Rough(NamedTuple):
    """The matrix from float32 products, with the exact diagonal."""

    matrix: Floats
    error: float  # typical of an entry, and so of an eigenvalue
    is_of_float32: bool


@dataclass(eq=False)
class Side:
    """The matrix, formed only where multiplying by the rows would not be cheaper."""

    rows: Rows  # centred
    inverse_scales: Floats  # still to be applied: to the few vectors, which is cheaper than to the many rows
    is_transposed: bool = False
    moments: Moments | None = None  # of the rows, unless they are transposed
    _matrix: Floats | None = None

    @classmethod
    def shorter(cls, rows: Rows, moments: Moments, scaling: Scaling) -> Side:
        width = len(scaling.means)
        if moments.count < width:
            hold = rows.holder(moments.count * width)
            blocks, weights = zip(*rows.fold(lambda values, own: [(hold(values), own)], joined), strict=True)
            columns = Transposed(blocks, scaling, rows.host, _all_weights(blocks, weights))
            return cls(columns, np.ones(moments.count), is_transposed=True)
        side = cls(
            Mapped(rows, partial(_centred, scaling, moments.weight_unit)),
            scaling.inverse_scales,
            moments=moments,
        )
        if moments.has_cross_products and moments.excess is None:
            side._matrix = side._measured_matrix(scaling)
        return side

    @property
    def size(self) -> int:
        return len(self.inverse_scales)

    @property
    def is_formed(self) -> bool:
        """Whether the matrix is in memory already."""
        return self._matrix is not None

    @property
    def is_too_large_to_form(self) -> bool:
        """Beside sparse rows, which may take a small part of its memory."""
        return self.rows.fill is not None and self.size > _LARGEST_OF_SPARSE

    def is_costly_to_form(self, scaling: Scaling) -> bool:
        return not self.is_formed and scaling.count * len(scaling.means) * self.size > _COSTLY

    def is_quicker_formed(self, k: int) -> bool:
        """Than by as many passes as it takes to find `k` components."""
        if self.is_too_large_to_form:
            return False
        if not self.rows.at_hand:
            return True
        fill = self.rows.fill
        work_of_pass = _DENSE_PASS if fill is None else _DENSE_PASS * min(fill / FAIRLY_FULL, 1)
        return self.size < work_of_pass * (4 + k / 3)

    def matrix(self) -> Floats:
        """Formed by one pass, unless it is there already."""
        if self._matrix is None:
            self.require_room_to_solve()
            self._matrix = self._form(_exact_products)
        return self._matrix

    def rough(self, scaling: Scaling, k: int) -> Rough | None:
        """The matrix by float32 products: where the moments have it so, or where that saves time on `k`."""
        moments = self.moments
        if moments is None or self.is_formed:
            return None
        if moments.excess is not None:
            matrix = self._measured_matrix(scaling)
            excess = moments.excess * self.inverse_scales**2
        elif is_worth_rough(scaling.count, self.size, k, moments.is_of_float32) and self.is_quicker_formed(k):
            self.require_room_to_solve()
            matrix = self._form(rough_products)
            excess = with_exact_diagonal(matrix, scaling.variances * scaling.divisor)
        else:
            return None
        return Rough(matrix, float(np.sqrt(np.mean(np.square(excess)))), moments.is_of_float32)

    def settle_for(self, rough: Rough) -> None:
        """Once the components are found: limits need no more digits."""
        self._matrix = rough.matrix

    def require_room_to_solve(self) -> None:
        size = _COPIES_TO_SOLVE * _FLOAT_BYTES * self.size**2
        self.rows.host.require_memory(size, "a table this large in both directions")

    def times(self, vectors: Floats) -> Floats:
        """The matrix times each row of `vectors`, by a pass unless it is formed."""
        if self.is_formed:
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
        assert isinstance(self.rows, Transposed)
        components = np.empty((len(vectors), len(self.rows.scaling.means)))

        def put_side_by_side(panels: Iterable[Floats]) -> Floats:
            start = 0
            for panel in panels:
                components[:, start : start + panel.shape[1]] = panel
                start += panel.shape[1]
            return components

        self.rows.fold(lambda columns, _: vectors @ columns.T, put_side_by_side)
        components /= np.sqrt(np.einsum("ij,ij->i", components, components))[:, None]
        return components

    def _measured_matrix(self, scaling: Scaling) -> Floats:
        assert self.moments
        scatter = self.moments.scatter.copy()
        if not scaling.method.centred:
            scatter += self.moments.count * np.outer(self.moments.mean, self.moments.mean)
        return self._scale_in_place(scatter)

    def _form(self, products: Callable[[Floats], Floats]) -> Floats:
        height = min(4 * self.size, 2048)  # each block adds a whole matrix, so it must be worth one
        scatter = self.rows.fold(lambda values, _: _scatter_of(values, products), summed, height)
        return self._scale_in_place(scatter)

    def _scale_in_place(self, scatter: Floats) -> Floats:
        scatter *= self.inverse_scales
        scatter *= self.inverse_scales[:, None]
        return scatter


def _centred(scaling: Scaling, unit: float, values: Stored, weights: Weights) -> tuple[Stored, None]:
    """With the weights worked into them."""
    centred = less_centre(values, scaling.centre, scaling.is_far)
    if isinstance(centred, np.ndarray):
        return weighed(centred, weights, unit), None
    if weights is None and unit == 1:
        return centred, None
    return centred.rows_times(np.sqrt(unit * (centred.down if weights is None else weights))), None


def _exact_products(centred: Floats) -> Floats:
    return centred.T @ centred


def _scatter_of(centred: Floats | Centred, products: Callable[[Floats], Floats]) -> Floats:
    if isinstance(centred, np.ndarray):
        return products(centred)
    count, width = centred.shape
    runs = pieces(count, min(width, 2048)) or [slice(0, 0)]
    return summed(products(centred[span].dense()) for span in runs)


def _all_weights(blocks: Sequence[Stored], weights: Sequence[Weights]) -> Weights:
    whole = joined_weights(blocks, weights)
    return None if whole is None else whole / whole.mean()
