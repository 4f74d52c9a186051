"""How each column is centred and scaled."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from operator import sub

import numpy as np

from pcacli.errors import PcaError
from pcacli.pca.arrays import Floats, Mask
from pcacli.pca.method import Method
from pcacli.pca.moments import Moments
from pcacli.pca.sparse import FAR

ROUNDING = 4 * float(np.finfo(float).eps)  # relative to a value's size, a smaller difference is noise
_TINY = 1e-150
_POWER_OF_SPREAD = {"std": 1, "pareto": 0.5, "none": 0}  # a column is divided by this power of its spread


class Overflow(PcaError):
    """The values' squares do not fit a float."""


@dataclass(frozen=True, eq=False)
class Scaling:
    """A scaled column is (x - centre) / scale. No such copy is made: see `Side` and `Solution`."""

    method: Method
    count: int  # rows in the fit
    means: Floats  # whether or not they are subtracted
    scales: Floats  # 1 for a constant column
    variances: Floats  # of the scaled columns; 0 for a constant one
    effective_count: float | None = None  # where rows have weights: as many equal ones would be as sure

    @classmethod
    def of(cls, moments: Moments, method: Method) -> Scaling:
        centre = moments.mean
        squares = moments.squares
        if not method.centred:
            centre = np.zeros_like(centre)
            with np.errstate(over="ignore"):
                squares = squares + moments.count * moments.mean**2
        _require_squarable(centre, squares)
        spreads = np.sqrt(squares / (moments.count - method.ddof))
        varies = spreads > ROUNDING * np.abs(centre)
        scales = np.where(varies, spreads ** _POWER_OF_SPREAD[method.scale], 1)
        if indicators := sum(method.categories):
            # By the root of its share, so that a category holds a variance of 1 for each level but one.
            shares = np.abs(moments.mean[-indicators:]) * moments.count / (moments.count - method.ddof)
            scales[-indicators:] = np.where(varies[-indicators:] & (shares > 0), np.sqrt(shares), 1)
        variances = np.where(varies, (spreads / scales) ** 2, 0)
        is_weighted = abs(moments.squared_weight - moments.count) > 1e-9 * moments.count
        effective_count = moments.count**2 / moments.squared_weight if is_weighted else None
        return cls(method, moments.count, moments.mean, scales, variances, effective_count)

    @cached_property
    def centre(self) -> Floats:
        return self.means if self.method.centred else np.zeros_like(self.means)

    @cached_property
    def inverse_scales(self) -> Floats:
        """0 for a constant column, so that its rounding errors get no say."""
        return np.where(self.constant, 0, 1 / self.scales)

    @cached_property
    def spreads(self) -> Floats:
        """Each column's standard deviation, in its own units."""
        squares = self.variances * self.scales**2
        if not self.method.centred:
            squares = squares - self.means**2 * (self.count / self.divisor)
            squares[squares < 1e3 * ROUNDING * self.means**2] = 0
        return np.sqrt(squares)

    @cached_property
    def is_far(self) -> Mask:
        """Whether a column's centre dwarfs its spread."""
        return np.abs(self.centre) > FAR * self.spreads

    @property
    def constant(self) -> Mask:
        return self.variances == 0

    @property
    def divisor(self) -> int:
        """Of a sum of squares, to make it a variance."""
        return self.count - self.method.ddof

    @property
    def freedom(self) -> int:
        """The rows' degrees of freedom."""
        return self.count - 1 if self.method.centred else self.count

    @cached_property
    def total_variance(self) -> float:
        return float(self.variances.sum())

    @cached_property
    def dimensions(self) -> int:
        """The columns that vary, less one for each category: its levels add up to 1."""
        ends = accumulate(reversed(self.method.categories), sub, initial=len(self.variances))
        tied = sum(bool(self.variances[start:stop].any()) for stop, start in pairwise(ends))
        return int(np.count_nonzero(self.variances)) - tied

    @property
    def greatest_rank(self) -> int:
        return min(self.freedom, self.dimensions)

    @property
    def noise(self) -> float:
        """The variance that rounding alone can give. It grows with the values before centring."""
        offsets = np.square(self.centre * self.inverse_scales).sum()
        return float(ROUNDING**2 * (self.total_variance + offsets))


@np.errstate(over="ignore")
def _require_squarable(centre: Floats, squares: Floats) -> None:
    if not np.isfinite(squares.sum()):
        raise Overflow("the values are too large to square", "rescale them")
    is_tiny = (centre != 0) & (np.abs(centre) < _TINY) & (squares < _TINY**2)
    if is_tiny.any():
        raise PcaError("a column's values are too small to square", "rescale them")
