"""--transform msc"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.errors import PcaError
from pcacli.options import FitOptions
from pcacli.pca.arrays import Floats
from pcacli.pca.column_stats import ColumnStats, merge_stats, stats_of
from pcacli.pca.scaling import ROUNDING
from pcacli.steps.rowwise import require_rows_to_learn_from, row_means, rows_to_learn_from
from pcacli.steps.step import Step


@dataclass(frozen=True, eq=False)
class Msc(Step):
    """Multiplicative scatter correction: take out each row's offset and slope against the mean row."""

    name = "msc"
    evens_totals = True
    cannot_undo = "the rows are scatter-corrected: scores do not hold each row's own offset and slope"

    mean_row: tuple[float, ...]

    @classmethod
    def learn(cls, rows: Dataset, options: FitOptions) -> Step:
        stats = rows.gather(partial(_stats, options), merge_stats, "fitting")
        require_rows_to_learn_from(stats, cls.name)
        means = stats.means
        if np.ptp(means) <= ROUNDING * np.abs(means).max():
            raise PcaError("msc needs a mean row that is not flat", "use snv instead")
        return cls(tuple(means.tolist()))

    @np.errstate(divide="ignore", invalid="ignore")  # a row with under two values is left with none
    def apply(self, block: Block) -> Block:
        values = block.values
        reference = np.where(np.isnan(values), np.nan, self._reference)
        level = row_means(reference)
        reference -= level
        offsets = row_means(values)
        centred = values - offsets
        slopes = row_means(centred * reference) / row_means(reference**2)
        is_flat = np.abs(slopes) * np.ptp(self._reference) <= ROUNDING * np.abs(offsets)
        if is_flat.any():
            message = "this row has nothing of the mean row's shape, so msc cannot scale it"
            raise block.error(message, "leave it out", int(is_flat.argmax()))
        return block.with_values(centred / slopes + level)

    @cached_property
    def _reference(self) -> Floats:
        return np.array(self.mean_row)


def _stats(options: FitOptions, block: Block) -> ColumnStats:
    block = rows_to_learn_from(block, options)
    return stats_of(block.fitted_values, block.fitted_weights)
