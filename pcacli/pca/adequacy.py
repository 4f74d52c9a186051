"""Whether some columns share enough for components to sum them up."""

from typing import NamedTuple

import numpy as np

from pcacli.errors import PcaError
from pcacli.pca.arrays import Floats
from pcacli.pca.moments import Moments

_SINGULAR = 1e-11


class Adequacy(NamedTuple):
    """Kaiser, Meyer and Olkin's measure, and Bartlett's test of sphericity."""

    kmo: float
    kmo_by_column: Floats
    chisq: float
    df: int
    p: float

    @classmethod
    def of(cls, moments: Moments) -> Adequacy:
        """Of columns that all vary."""
        from scipy.special import chdtrc

        width = len(moments.mean)
        correlations = _to_unit_diagonal(moments.scatter)
        eigenvalues, vectors = np.linalg.eigh(correlations)
        if eigenvalues[0] < _SINGULAR * eigenvalues[-1]:
            hint = "leave out a column that is a sum or a copy of others, or a step that ties them"
            raise PcaError("--adequacy: the columns are tied by an exact rule, so it has no value", hint)
        partial = _to_unit_diagonal(vectors / eigenvalues @ vectors.T)
        off_diagonal = 1 - np.eye(width)
        shared = np.square(correlations * off_diagonal).sum(axis=0)
        both = shared + np.square(partial * off_diagonal).sum(axis=0)
        chisq = float(-(moments.count - 1 - (2 * width + 5) / 6) * np.log(eigenvalues).sum())
        df = width * (width - 1) // 2
        with np.errstate(invalid="ignore"):  # columns with no correlation at all have no measure
            return cls(
                float(shared.sum() / both.sum()), shared / both, chisq, df, float(chdtrc(df, max(chisq, 0)))
            )


def _to_unit_diagonal(matrix: Floats) -> Floats:
    roots = np.sqrt(matrix.diagonal())
    return matrix / roots / roots[:, None]
