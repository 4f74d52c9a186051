"""--transform savgol:W:P:D"""

from dataclasses import dataclass

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from pcacli.data.block import Block, incomplete_rows
from pcacli.errors import PcaError, counted
from pcacli.pca.arrays import Floats
from pcacli.steps.step import Step


@dataclass(frozen=True, eq=False)
class Savgol(Step):
    """Savitzky and Golay's filter along each row, whose columns are taken to be evenly spaced."""

    name = "savgol"
    arguments = ("window", "degree", "derivative")
    cannot_undo = "the rows are as savgol leaves them: smoothing and derivatives cannot be undone"

    window: PositiveInt
    degree: NonNegativeInt
    derivative: NonNegativeInt = 0

    def __post_init__(self) -> None:
        if not self.derivative <= self.degree < self.window:
            raise ValueError("the window must be above the degree, and the derivative no higher than that")

    def apply(self, block: Block) -> Block:
        width = len(block.columns)
        if self.window > width:
            raise PcaError(
                f"savgol's window of {self.window:,} is longer than the {counted(width, 'column')}"
            )
        if not len(block):
            return block
        from scipy.signal import savgol_filter

        filtered = savgol_filter(_bridged(block.values), self.window, self.degree, self.derivative)
        filtered[np.isnan(block.values)] = np.nan
        return block.with_values(filtered)


def _bridged(values: Floats) -> Floats:
    """With straight lines over the gaps, which would otherwise spread."""
    values = values.copy()
    places = np.arange(values.shape[1])
    for at in np.flatnonzero(incomplete_rows(values)):
        row = values[at]
        is_known = ~np.isnan(row)
        row[:] = np.interp(places, places[is_known], row[is_known]) if is_known.any() else 0
    return values
