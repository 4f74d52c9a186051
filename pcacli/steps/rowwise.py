"""What the steps that measure each row share."""

import numpy as np

from pcacli.data.block import Block, incomplete_rows
from pcacli.errors import PcaError
from pcacli.options import FitOptions
from pcacli.pca.arrays import Floats
from pcacli.pca.column_stats import ColumnStats


def rows_to_learn_from(block: Block, options: FitOptions) -> Block:
    """Without those that the fit is sure to leave out."""
    if options.missing not in (None, "exclude") or options.top:
        return block
    is_incomplete = incomplete_rows(block.values)
    return block.take_rows(np.flatnonzero(~is_incomplete)) if is_incomplete.any() else block


def require_rows_to_learn_from(stats: ColumnStats, step: str) -> None:
    if not stats.row_count:
        raise PcaError(
            f"{step} has no complete row to learn from", "fill the gaps with --missing mean or impute"
        )


def row_means(values: Floats) -> Floats:
    """As a column, of the values that each row has; 0 where it has none."""
    counts = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
    return np.nansum(values, axis=1, keepdims=True) / np.maximum(counts, 1)
