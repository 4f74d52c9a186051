"""Sparse rows. Centring would fill in their zeros, so it is folded into their products instead."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcacli.pca.arrays import Floats, Mask, Sparse, Stored, cut, is_sparse, minus

FAR = 100  # a mean of so many spreads costs a product two digits, unless it is subtracted first
FAIRLY_FULL = 0.25
_PIECE_CELLS = 1 << 22


def pieces(count: int, width: int) -> list[slice]:
    """Runs of rows that are small enough to be made dense."""
    return cut(count, max(_PIECE_CELLS // max(width, 1), 1))


def with_numbers(values: Stored, numbers: NDArray[Any]) -> Stored:
    """Other numbers in the places of those that are stored: in dense rows, that is all."""
    if isinstance(values, np.ndarray):
        return numbers
    return type(values)((numbers, values.indices, values.indptr), shape=values.shape)


def rows_times(values: Stored, factors: Floats) -> Stored:
    """Each row times its own factor."""
    if isinstance(values, np.ndarray):
        return values * factors[:, None]
    return with_numbers(values, values.data * np.repeat(factors, np.diff(values.indptr)))


def stacked(blocks: Sequence[Stored]) -> Stored:
    """End to end, and sparse if any is."""
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.concatenate(blocks)
    from scipy import sparse

    return sparse.vstack(list(map(sparse.csr_array, blocks)), "csr")


def plain_moments(values: Sparse, weights: Floats) -> tuple[Floats, Floats, Mask]:
    """Each column's mean and sum of squares about it, and where the latter has lost too many digits."""
    means = weights @ values / weights.sum()
    about_zero = weights @ with_numbers(values, np.square(values.data))
    squares = about_zero - weights.sum() * np.square(means)
    return means, squares, FAR**2 * squares < about_zero


def less_centre(values: Stored, centre: Floats, is_far: Mask) -> Floats | Centred:
    """Rows that are fairly full are multiplied sooner dense, and take little more room."""
    if not is_sparse(values):
        return minus(values, centre)
    if values.nnz < FAIRLY_FULL * values.shape[0] * values.shape[1]:
        return Centred.of(values, centre, is_far)
    filled = values.toarray()
    return minus(filled, centre, out=filled)


@dataclass(frozen=True, eq=False)
class Centred:
    """The matrix `sparse - outer(down, across)`, which is only ever multiplied, or made dense in pieces."""

    sparse: Sparse
    down: Floats
    across: Floats
    __array_ufunc__ = None  # so that numpy leaves `vectors @ self` to this class

    @classmethod
    def of(cls, values: Sparse, centre: Floats, is_far: Mask) -> Centred:
        """A column whose mean `is_far` from 0 has next to no zeros, so it loses none by being centred now."""
        ones = np.ones(values.shape[0])
        if is_far.any():
            like = type(values)
            values = values - like(ones[:, None]) @ like(np.where(is_far, centre, 0)[None])
        return cls(values, ones, np.where(is_far, 0, centre))

    @property
    def shape(self) -> tuple[int, int]:
        return self.sparse.shape

    @property
    def T(self) -> Centred:
        return Centred(self.sparse.T, self.across, self.down)

    def __rmatmul__(self, vectors: Floats) -> Floats:
        products = vectors @ self.sparse
        products -= np.outer(self.across, vectors @ self.down).T  # in the order that scipy leaves them in
        return products

    def __getitem__(self, rows: slice) -> Centred:
        if rows.stop - rows.start == self.shape[0]:
            return self
        return Centred(self.sparse[rows], self.down[rows], self.across)

    def rows_times(self, factors: Floats) -> Centred:
        return Centred(rows_times(self.sparse.tocsr(), factors), self.down * factors, self.across)

    def dense(self) -> Floats:
        values = self.sparse.toarray()
        values -= self.across if (self.down == 1).all() else np.outer(self.down, self.across)
        return values
