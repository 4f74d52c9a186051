"""What a PCA is asked for. It does not import numpy, so that --help can load it."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Literal, NamedTuple

Scale = Literal["std", "none", "pareto"]
Rotate = Literal["varimax", "promax"]

_TOLERANCE = 1e-12  # a share of exactly 0.8 can compute as 0.7999999999999999


class Method(NamedTuple):
    """How the columns are centred and scaled, and the scores after them."""

    scale: Scale = "std"
    centred: bool = True
    ddof: int = 1  # sums of squares are divided by the number of rows less this
    whiten: bool = False
    categories: tuple[int, ...] = ()  # how many levels each has. Their indicators are the last columns


class Keep(NamedTuple):
    """How many components to keep: at least `least`, and enough for `share` of the variance."""

    least: int = 1
    share: float = 0.0

    def among(self, eigenvalues: Iterable[float], total: float) -> int:
        """The number to keep; more than there are, if these leading eigenvalues fall short."""
        wanted = (self.share - _TOLERANCE) * total
        too_few = sum(1 for held in accumulate(eigenvalues) if held < wanted)
        return max(self.least, too_few + 1)


EVERYTHING = Keep(least=1 << 62)
