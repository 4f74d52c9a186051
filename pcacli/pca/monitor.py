"""How unusual a row is: Hotelling's T² within the components' plane, and SPE off it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pcacli.pca.arrays import Floats, Indices, Mask, minus, spans
from pcacli.pca.limits import spe_of_rounding
from pcacli.pca.scaling import ROUNDING
from pcacli.pca.solution import Solution


class Judged(NamedTuple):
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

    def judge(self, values: Floats) -> Judged:
        solution = self.solution
        scaled, scores, residuals = self._split(values)
        pulls = scores / solution.eigenvalues
        t2 = np.einsum("ij,ij->i", scores, pulls)
        spe = np.einsum("ij,ij->i", residuals, residuals)
        if not solution.dropped.total:
            residuals[spe <= self._rounding] = 0  # that is nobody's fault
        outlier = (t2 > self.t2_limit) | (spe > self.spe_limit)

        # Column j adds z_j (Mz)_j to T²/limit + SPE/limit; the common factor does not change which adds most.
        contributions = residuals
        contributions += (pulls * (self.spe_limit / self.t2_limit)) @ solution.components
        contributions *= scaled
        judged = Judged(t2, spe, outlier, contributions.argmax(axis=1))
        return self._with_changed_constants(judged, values) if self.watches_constants else judged

    def judge_many(self, values: Floats) -> Judged:
        """A block at a time."""
        parts = [self.judge(values[span]) for span in spans(*values.shape) or [slice(0)]]
        return Judged(*map(np.concatenate, zip(*parts, strict=True)))

    def unexplained(self, values: Floats) -> Floats:
        """Each cell's squared distance from what the rest of its row foretells, in that guess's variances."""
        solution = self.solution
        components = solution.components
        _, scores, residuals = self._split(values)
        noise = max(solution.dropped.total / max(values.shape[1] - solution.k, 1), self._rounding)
        surprises = residuals / noise + (scores / solution.eigenvalues) @ components
        off_the_plane = np.maximum(1 - np.square(components).sum(axis=0), 0) * self._has_residuals
        precisions = off_the_plane / noise + (1 / solution.eigenvalues) @ np.square(components)
        return np.square(surprises) / np.maximum(precisions, np.finfo(float).tiny)

    @cached_property
    def _rounding(self) -> float:
        return spe_of_rounding(self.solution)

    @property
    def _has_residuals(self) -> bool:
        return self.solution.k < len(self.solution.scaling.means)

    def _split(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """The scaled rows, their scores, and what those leave of them."""
        solution = self.solution
        scaled = minus(values, solution.scaling.centre)
        scaled /= solution.scaling.scales
        scores = scaled @ solution.components.T
        residuals = scores @ solution.components
        np.subtract(scaled, residuals, out=residuals)
        if not self._has_residuals:
            residuals *= 0  # gaps stay gaps
        return scaled, scores, residuals

    def _with_changed_constants(self, judged: Judged, values: Floats) -> Judged:
        """A constant column has no spread to measure by, so any change in it counts."""
        scaling = self.solution.scaling
        constant = np.flatnonzero(scaling.constant)
        if not len(constant):
            return judged
        now = values[:, constant]
        before = scaling.centre[constant]
        moved = np.abs(now - before) > 4 * ROUNDING * np.abs(before)
        moved &= ~_is_float32_rounding(now, before)
        changed = moved.any(axis=1) & ~np.isnan(judged.t2)
        cause = np.where(changed, constant[moved.argmax(axis=1)], judged.cause)
        return judged._replace(outlier=judged.outlier | changed, cause=cause)


def _is_float32_rounding(values: Floats, constants: Floats) -> Mask:
    """Whether one of the two is the other as a float32 would hold it. Whole numbers are not rounded so."""
    is_rounded = (values == constants.astype(np.float32)) | (constants == values.astype(np.float32))
    return is_rounded & ((values != np.rint(values)) | (constants != np.rint(constants)))
