"""How many components to keep."""

from dataclasses import dataclass

import numpy as np

from pcacli.options import DEFAULT_VARIANCE, FitOptions
from pcacli.pca.rows import Floats

_TOLERANCE = 1e-12  # a share of exactly 0.8 can compute as 0.7999999999999999


@dataclass(frozen=True)
class Keep:
    """At least `count` components, and enough for `share` of the variance."""

    count: int = 1
    share: float = 0.0

    @classmethod
    def asked(cls, how: FitOptions) -> "Keep":
        return cls(count=how.components) if how.components else cls(share=how.variance or DEFAULT_VARIANCE)

    def among(self, eigenvalues: Floats, total: float) -> int:
        """The number to keep; more than there are, if these leading eigenvalues fall short."""
        short = np.count_nonzero(np.cumsum(eigenvalues) < (self.share - _TOLERANCE) * total)
        return max(self.count, int(short) + 1)


EVERYTHING = Keep(count=1 << 62)
