"""The leading eigenvalues of a large matrix by block Lanczos, run until they have converged."""

import numpy as np

from pcacli.pca.dense import FAINT, eigenpairs
from pcacli.pca.method import Keep
from pcacli.pca.rows import Floats
from pcacli.pca.side import Side

_BLOCK = 16
_RESIDUAL = 1e-10  # relative to each eigenvalue; the eigenvalue's own error is about the square of this
_MOST_VECTORS = 3000


def leading(side: Side, keep: Keep, total: float) -> tuple[Floats, Floats] | None:
    """The eigenpairs to keep, or None where the dense solver is the quicker or surer way."""
    limit = min(side.size // 3, _MOST_VECTORS) // _BLOCK * _BLOCK
    if limit < 2 * keep.count + 6 * _BLOCK:
        return None
    basis, projected = np.empty((limit, side.size)), np.zeros((limit, limit))
    block = _orthonormal(np.random.default_rng(0).standard_normal((_BLOCK, side.size)), basis[:0])
    next_look = keep.count + _BLOCK
    for end in range(_BLOCK, limit + 1, _BLOCK):
        newest = slice(end - _BLOCK, end)
        basis[newest] = block
        images = side.times(block)
        projected[newest, :end] = images @ basis[:end].T
        outside = images - projected[newest, :end] @ basis[:end]
        if end >= min(next_look, limit):
            next_look = end * 9 // 8
            values, mixes = eigenpairs(projected[:end, :end])
            k = keep.among(values, total)
            if k <= end:
                residuals = np.linalg.norm(mixes[:k, newest] @ outside, axis=1)
                if (residuals <= _RESIDUAL * values[:k] + 1e-15 * values[0]).all():
                    return (values[:k], mixes[:k] @ basis[:end]) if _trustworthy(values[:k], total) else None
            elif end >= 4 * _BLOCK and _out_of_reach(values, keep.share * total, limit // 2):
                return None
        block = _orthonormal(outside, basis[:end])
    return None


def _orthonormal(block: Floats, basis: Floats) -> Floats:
    """Rows orthogonal to each other and to the basis, even where the block is only rounding noise."""
    for _ in range(2):
        block = np.linalg.qr((block - (block @ basis.T) @ basis).T)[0].T
    return block


def _out_of_reach(values: Floats, wanted: float, most: int) -> bool:
    """Whether `most` eigenvalues look like falling short: the unseen ones are at best like the middle one."""
    seen = len(values) // 2
    return bool(values[:seen].sum() + (most - seen) * values[seen] < wanted)


def _trustworthy(values: Floats, total: float) -> bool:
    # An eigenvalue that fills a whole block may have further copies, which Lanczos cannot see.
    fills_block = (values[_BLOCK - 1 :] > values[: 1 - _BLOCK] * (1 - 1e-6)).any()
    return not fills_block and min(values[-1], total - values.sum()) > 100 * FAINT * values[0]
