"""--transform median-ratio"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from pydantic import NonNegativeFloat

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.errors import PcaError
from pcacli.options import FitOptions
from pcacli.pca.arrays import Floats, Indices
from pcacli.pca.column_stats import ColumnStats, merge_stats, stats_of
from pcacli.steps.amounts import require_no_negatives
from pcacli.steps.rowwise import require_rows_to_learn_from, rows_to_learn_from
from pcacli.steps.step import Step


@dataclass(frozen=True, eq=False)
class MedianRatio(Step):
    """Divide each row by its size factor, as DESeq does. A few huge counts do not sway it."""

    name = "median-ratio"
    evens_totals = True
    cannot_undo = "the rows are divided by their size factors, which scores do not hold"

    geometric_means: tuple[NonNegativeFloat, ...]  # 0 for a column with a zero

    @classmethod
    def learn(cls, rows: Dataset, options: FitOptions) -> Step:
        stats = rows.gather(partial(_stats_of_logs, options), merge_stats, "fitting")
        require_rows_to_learn_from(stats, cls.name)
        means = np.where(np.isfinite(stats.means) & (stats.counts > 0), np.exp(stats.means), 0)
        if not means.any():
            raise PcaError("median-ratio needs a column with no zero, and there is none", "use cpm instead")
        return cls(tuple(means.tolist()))

    def apply(self, block: Block) -> Block:
        require_no_negatives(block, self.name)
        columns, means = self._reference
        if block.values.shape[1] != len(self.geometric_means) or not len(columns):
            raise ValueError("'geometric_means' is not valid")
        ratios = block.values[:, columns] / means
        ratios[ratios == 0] = np.nan  # only a new row has any; DESeq passes over those too
        counts = np.count_nonzero(~np.isnan(ratios), axis=1, keepdims=True)
        ratios.sort()
        middle = np.take_along_axis(ratios, np.hstack([(counts - 1) // 2, counts // 2]), axis=1)
        has_no_size = (counts[:, 0] == 0) & ~np.isnan(block.values[:, columns]).all(axis=1)
        if has_no_size.any():
            message = "this row has only zeros in the columns that median-ratio goes by"
            raise block.error(message, "leave it out", int(has_no_size.argmax()))
        return block.with_values(block.values / middle.mean(axis=1, keepdims=True))

    @cached_property
    def _reference(self) -> tuple[Indices, Floats]:
        means = np.array(self.geometric_means)
        return np.flatnonzero(means), means[means > 0]


@np.errstate(divide="ignore")
def _stats_of_logs(options: FitOptions, block: Block) -> ColumnStats:
    require_no_negatives(block, MedianRatio.name)
    block = rows_to_learn_from(block, options)
    return stats_of(np.log(block.fitted_values, dtype=float), block.fitted_weights)
