"""How unusual a row is: Hotelling's T² within the components' plane, and SPE off it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcacli.pca.arrays import Floats, Indices, Mask
from pcacli.pca.scaling import ROUNDING
from pcacli.pca.solution import Solution


class Verdicts(NamedTuple):
    """One of each for each row."""

    t2: Floats  # NaN for an incomplete row
    spe: Floats
    outlier: Mask
    cause: Indices  # the column that adds most


@dataclass(frozen=True, eq=False)
class Monitor:
    """Judges rows by a solution and two limits."""

    solution: Solution
    t2_limit: float
    spe_limit: float
    watches_constants: bool  # whether any change in a column that was constant makes an outlier

    def judge(self, values: Floats) -> Verdicts:
        solution = self.solution
        scaled = values - solution.scaling.centre
        scaled /= solution.scaling.scales
        scores = scaled @ solution.components.T
        pulls = scores / solution.eigenvalues
        t2 = np.einsum("ij,ij->i", scores, pulls)

        residuals = scores @ solution.components
        np.subtract(scaled, residuals, out=residuals)
        if solution.k == values.shape[1]:
            residuals *= 0  # the plane is the whole space; gaps stay gaps
        spe = np.einsum("ij,ij->i", residuals, residuals)
        if not solution.dropped.total:
            residuals[spe <= self.spe_limit] = 0  # rounding is nobody's fault
        outlier = (t2 > self.t2_limit) | (spe > self.spe_limit)

        # Column j adds z_j (Mz)_j to T²/limit + SPE/limit; the common factor does not change which adds most.
        contributions = residuals
        contributions += (pulls * (self.spe_limit / self.t2_limit)) @ solution.components
        contributions *= scaled
        verdicts = Verdicts(t2, spe, outlier, contributions.argmax(axis=1))
        return self._with_changed_constants(verdicts, scaled) if self.watches_constants else verdicts

    def _with_changed_constants(self, verdicts: Verdicts, scaled: Floats) -> Verdicts:
        """A constant column has no spread to measure by, so any change in it counts."""
        scaling = self.solution.scaling
        constant = np.flatnonzero(scaling.constant)
        if not len(constant):
            return verdicts
        moved = np.abs(scaled[:, constant]) > 4 * ROUNDING * np.abs(scaling.centre[constant])
        changed = moved.any(axis=1) & ~np.isnan(verdicts.t2)
        cause = np.where(changed, constant[moved.argmax(axis=1)], verdicts.cause)
        return verdicts._replace(outlier=verdicts.outlier | changed, cause=cause)
