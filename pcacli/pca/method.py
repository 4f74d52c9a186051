"""What a PCA is asked for. It does not import numpy, so that --help can load it."""

from collections.abc import Collection, Sequence
from itertools import accumulate, takewhile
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
    floors: Sequence[float] = ()  # also keep the leading ones for as long as their shares are above these

    def among(self, eigenvalues: Collection[float], total: float) -> int:
        """The number to keep; more than there are, if these leading eigenvalues fall short."""
        wanted = (self.share - _TOLERANCE) * total
        too_few = sum(1 for held in accumulate(eigenvalues) if held < wanted)
        return max(self.least, too_few + 1, self.above_floors(eigenvalues, total))

    def above_floors(self, eigenvalues: Collection[float], total: float) -> int:
        pairs = zip(eigenvalues, self.floors, strict=False)
        return len(list(takewhile(bool, (value > floor * total for value, floor in pairs))))


EVERYTHING = Keep(least=1 << 62)
