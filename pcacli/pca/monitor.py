"""How unusual a row is: Hotelling's T² within the model's plane, and SPE off it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcacli.errors import PcaError, counted
from pcacli.pca.rows import Floats, Indices, Mask
from pcacli.pca.scaling import ROUNDING
from pcacli.pca.solution import Solution


class Verdicts(NamedTuple):
    t2: Floats  # NaN for an incomplete row
    spe: Floats
    outlier: Mask
    cause: Indices  # the column that adds most


@dataclass(frozen=True, eq=False)
class Monitor:
    model: Solution
    t2_limit: float
    spe_limit: float
    watches_constants: bool = True

    @classmethod
    def of(cls, model: Solution, level: float, training: bool) -> "Monitor":
        """Limits for the rows that the model was fitted on, or for new ones."""
        from scipy.special import betaincinv, gammaincinv

        scaling, k, dropped = model.scaling, model.k, model.dropped
        n, freedom = scaling.count, scaling.freedom
        if not training:
            beta = betaincinv(k / 2, (freedom - k + 1) / 2, level)
            t2_limit = (
                scaling.divisor * (n + scaling.centred) / n * beta / max(1 - beta, ROUNDING)
            )  # scaled F
        elif freedom > k:
            t2_limit = scaling.divisor * freedom / n * betaincinv(k / 2, (freedom - k) / 2, level)
        else:
            message = f"{n} rows are too few for a limit on {counted(k, 'component')}"
            raise PcaError(message, "add rows, or keep fewer components with -k")
        spe_limit = (
            1e4 * scaling.noise + 1e-18 * scaling.total_variance
        )  # all that is left where k is the rank
        if dropped.squares > 0:
            chi2 = 2 * gammaincinv(dropped.total**2 / dropped.squares / 2, level)
            unbiased = scaling.divisor / (n - 1)  # so that --ddof changes no verdict
            spe_limit = max(spe_limit, dropped.squares / dropped.total * unbiased * chi2)
        return cls(model, float(t2_limit), float(spe_limit))

    def judge(self, block: Floats) -> Verdicts:
        scaling, components = self.model.scaling, self.model.components
        scaled = block - scaling.mean
        scaled /= scaling.scale
        scores = scaled @ components.T
        pulls = scores / self.model.eigenvalues
        t2 = np.einsum("ij,ij->i", scores, pulls)
        residuals = scores @ components
        np.subtract(scaled, residuals, out=residuals)
        if self.model.k == block.shape[1]:
            residuals *= 0  # the plane is the whole space
        spe = np.einsum("ij,ij->i", residuals, residuals)
        if not self.model.dropped.total:
            residuals[spe <= self.spe_limit] = 0  # rounding is nobody's fault

        # Column j adds z_j (Mz)_j to T²/limit + SPE/limit; the common factor does not change which adds most.
        residuals += (pulls * (self.spe_limit / self.t2_limit)) @ components
        residuals *= scaled
        cause, outlier = residuals.argmax(axis=1), (t2 > self.t2_limit) | (spe > self.spe_limit)

        # A constant column has no spread to measure by, so any change in it counts.
        if self.watches_constants and len(constant := np.flatnonzero(scaling.constant)):
            moved = np.abs(scaled[:, constant]) > 4 * ROUNDING * np.abs(scaling.mean[constant])
            changed = moved.any(axis=1) & ~np.isnan(t2)
            cause, outlier = np.where(changed, constant[moved.argmax(axis=1)], cause), outlier | changed
        return Verdicts(t2, spe, outlier, cause)
