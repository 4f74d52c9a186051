"""How each column is centred and scaled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcacli.errors import PcaError
from pcacli.options import FitOptions, Scale
from pcacli.pca.moments import Moments
from pcacli.pca.rows import Floats, Mask

ROUNDING = 4 * float(np.finfo(float).eps)  # relative to a value's size, a smaller difference is noise
_TINY = 1e-150


@dataclass(frozen=True, eq=False)
class Scaling:
    method: Scale
    centred: bool
    ddof: int
    count: int  # rows in the fit
    mean: Floats  # zeros when not centred
    scale: Floats  # 1 for a constant column
    variances: Floats  # of the scaled columns; 0 for a constant one

    @classmethod
    def of(cls, moments: Moments, how: FitOptions) -> "Scaling":
        method, ddof = how.scale or "std", 1 if how.ddof is None else how.ddof
        mean, squares = moments.mean, moments.squares
        with np.errstate(over="ignore"):
            if how.no_center:
                mean, squares = np.zeros_like(mean), squares + moments.count * mean**2
            if not np.isfinite(squares.sum()):
                raise PcaError("the values are too large to square", "rescale them, or use --transform log1p")
        if ((mean != 0) & (np.abs(mean) < _TINY) & (squares < _TINY**2)).any():
            raise PcaError("a column's values are too small to square", "rescale them")
        spread = np.sqrt(squares / (moments.count - ddof))
        varies = spread > ROUNDING * np.abs(mean)
        scale = np.where(varies, spread ** {"std": 1, "pareto": 0.5, "none": 0}[method], 1)
        return cls(
            method, not how.no_center, ddof, moments.count, mean, scale, varies * (spread / scale) ** 2
        )

    @property
    def divisor(self) -> int:
        return self.count - self.ddof

    @property
    def freedom(self) -> int:
        return self.count - self.centred

    @property
    def constant(self) -> Mask:
        return self.variances == 0

    @cached_property
    def weights(self) -> Floats:
        """What to multiply centred columns by. A constant column's rounding errors get no say."""
        return ~self.constant / self.scale

    @cached_property
    def total_variance(self) -> float:
        return float(self.variances.sum())

    @cached_property
    def greatest_rank(self) -> int:
        return min(self.freedom, int(np.count_nonzero(self.variances)))

    @property
    def noise(self) -> float:
        """The variance that rounding alone can give. It grows with the values before centring."""
        return float(ROUNDING**2 * (self.total_variance + np.square(self.mean * self.weights).sum()))

    def apply(self, block: Floats) -> Floats:
        scaled = block - self.mean
        scaled *= self.weights
        return scaled
