"""The leading eigenvalues of a large matrix by block Lanczos, run until they have converged.

Each product with the matrix is a pass over the table. A block of vectors needs about 6, where scipy's
`eigsh`, which goes a vector at a time, needs over 30.
"""

from typing import NamedTuple, Protocol

import numpy as np

from pcacli.pca.arrays import Floats
from pcacli.pca.dense import FAINT, eigenpairs
from pcacli.pca.method import Keep

_BLOCK = 16
_RESIDUAL = 1e-10  # relative to each eigenvalue; the eigenvalue's own error is about the square of this
_MOST_VECTORS = 3000


class Symmetric(Protocol):
    """A matrix, known by its products."""

    @property
    def size(self) -> int: ...

    def times(self, vectors: Floats) -> Floats: ...


class Leading(NamedTuple):
    values: Floats
    vectors: Floats
    ceiling: float  # of the next eigenvalue: its estimate so far, plus that one's residual


def leading(side: Symmetric, keep: Keep, total: float, residual: float = _RESIDUAL) -> Leading | None:
    """The eigenpairs to keep, or None where the dense solver is the quicker or surer way."""
    limit = min(side.size // 3, _MOST_VECTORS) // _BLOCK * _BLOCK
    if limit < 2 * keep.least + 6 * _BLOCK:
        return None
    basis = np.empty((limit, side.size))
    projected = np.zeros((limit, limit))  # the matrix in that basis
    start = np.random.default_rng(0).standard_normal((_BLOCK, side.size))
    vectors = _orthonormalise(start, basis[:0])
    next_look = keep.least + _BLOCK
    for end in range(_BLOCK, limit + 1, _BLOCK):
        newest = slice(end - _BLOCK, end)
        basis[newest] = vectors
        images = side.times(vectors)
        projected[newest, :end] = images @ basis[:end].T
        outside = images - projected[newest, :end] @ basis[:end]
        if end >= min(next_look, limit):
            next_look = end * 9 // 8
            values, mixes = eigenpairs(projected[:end, :end])
            k = keep.among(values, total)
            errors = np.linalg.norm(mixes[: k + 1, newest] @ outside, axis=1)
            ceilings = values[: k + 1] + errors
            is_last_found = k < end and keep.above_floors(ceilings, total) <= k
            if is_last_found and _have_converged(values[:k], errors[:k], residual):
                if not _can_be_trusted(values[:k], total):
                    return None
                return Leading(values[:k], mixes[:k] @ basis[:end], float(ceilings[k]))
            if k > end >= 4 * _BLOCK and _is_out_of_reach(values, keep.share * total, limit // 2):
                return None
        vectors = _orthonormalise(outside, basis[:end])
    return None


def _orthonormalise(vectors: Floats, basis: Floats) -> Floats:
    """Rows orthogonal to each other and to the basis. Twice, since they may be only rounding noise."""
    for _ in range(2):
        outside = vectors - (vectors @ basis.T) @ basis
        vectors = np.linalg.qr(outside.T).Q.T
    return vectors


def _have_converged(values: Floats, errors: Floats, relative: float) -> bool:
    allowed = relative * values + 1e-15 * values[0]
    return bool((errors <= allowed).all())


def _is_out_of_reach(values: Floats, wanted: float, most: int) -> bool:
    """Whether `most` eigenvalues look like falling short: the unseen ones are at best like the middle one."""
    seen = len(values) // 2
    return bool(values[:seen].sum() + (most - seen) * values[seen] < wanted)


def _can_be_trusted(values: Floats, total: float) -> bool:
    # An eigenvalue that fills a whole block may have further copies, which Lanczos cannot see.
    fills_block = (values[_BLOCK - 1 :] > values[: 1 - _BLOCK] * (1 - 1e-6)).any()
    faintest = min(values[-1], total - values.sum())
    return not fills_block and faintest > 100 * FAINT * values[0]
