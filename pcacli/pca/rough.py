"""The leading components from products in float32, which take half the time.

Their error is measured on the diagonal, which is also known exactly. It decides whether the answer stands, is
made exact by one more pass, or is given up.
"""

import numpy as np

from pcacli.pca.arrays import Floats
from pcacli.pca.dense import eigenpairs
from pcacli.pca.krylov import Symmetric
from pcacli.pca.method import Keep
from pcacli.pca.side import Rough

# Errors, as shares of the last eigenvalue that matters.
_HARMLESS = 1e-7  # where the values themselves are float32, and hardly surer
_MENDABLE = 1e-4
_SPARE = 14  # vectors beyond those wanted, so that none of those is mixed with one outside


def leading(rough: Rough, exact: Symmetric, keep: Keep, total: float) -> tuple[Floats, Floats] | None:
    """The eigenpairs to keep, or None if only float64 products will do."""
    if not np.isfinite(rough.error):
        return None
    values, vectors, error = _eigenpairs(rough)
    k = keep.among(values, total)
    if k + _SPARE >= len(values) or error > _MENDABLE * values[k]:
        return None
    if not (rough.is_of_float32 and error <= _HARMLESS * values[k - 1]):
        values, vectors = _mended(values, vectors, k + _SPARE, exact)
        k = keep.among(values, total)
    return values[:k], np.ascontiguousarray(vectors[:k])


def _eigenpairs(rough: Rough) -> tuple[Floats, Floats, float]:
    """With their error. Those that will be mended anyway may be found in float32 too."""
    if rough.is_of_float32:
        return *eigenpairs(rough.matrix), rough.error
    from scipy.linalg import eigh

    values, vectors = eigh(
        rough.matrix.astype(np.float32), driver="evd", overwrite_a=True, check_finite=False
    )
    error = rough.error + float(np.finfo(np.float32).eps * values[-1])
    return values[::-1].astype(float), vectors.T[::-1].astype(float), error


def _mended(values: Floats, vectors: Floats, count: int, exact: Symmetric) -> tuple[Floats, Floats]:
    """The first `count` are turned among themselves, and then lose their traces of the others.

    That leaves the square of the error.
    """
    basis = np.linalg.qr(vectors[:count].T).Q.T
    images = exact.times(basis)
    mended, turn = eigenpairs(images @ basis.T)
    basis = turn @ basis
    residuals = turn @ images - mended[:, None] * basis
    others = vectors[count:]
    couplings = residuals @ others.T
    gaps = mended[:, None] - values[count:]
    leaks = np.divide(couplings, gaps, out=np.zeros_like(gaps), where=np.abs(gaps) > 10 * np.abs(couplings))
    basis = np.linalg.qr((basis + leaks @ others).T).Q.T
    return mended + (leaks * couplings).sum(axis=1), basis
