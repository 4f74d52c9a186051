"""What check makes of each block of prepared rows."""

import numpy as np

from pcacli.data import arrow
from pcacli.data.block import Block
from pcacli.data.result import Result
from pcacli.data.tally import Tally
from pcacli.errors import Note, counted
from pcacli.gate.observed import Observed
from pcacli.model.model import Model
from pcacli.run.products import Product


class Checked(Product):
    """Each row's T² and SPE, whether it is an outlier, and why."""

    names = ("t2", "spe", "outlier", "cause")
    text_names = ("outlier", "cause")

    def __init__(self, model: Model, level: float, for_fitted_rows: bool, in_full: bool) -> None:
        """`in_full` gathers what the tests of the whole file need, or a plot."""
        self.monitor = model.monitor(level, for_fitted_rows)
        self._in_full = in_full
        self._columns = arrow.strings(model.columns)
        self._fills_gaps = model.gap_step.fills

    def notes(self, tally: Tally) -> list[Note]:
        if not (self._fills_gaps and tally.empty):
            return []
        return [Note(f"{counted(tally.empty, 'row')} with no values at all cannot be checked", warning=True)]

    def _compute(self, block: Block, tally: Tally) -> Result:
        values = block.values
        if block.gaps is not None and tally.empty:  # filled up, such a row would look perfectly healthy
            values = np.where(block.gaps.all(axis=1, keepdims=True), np.nan, values)
        judged = self.monitor.judge(values)
        tally.gathered = Observed.of(block, judged, self.monitor, self._in_full)
        is_judged = ~np.isnan(judged.t2)
        outlier = arrow.from_numpy(judged.outlier, is_judged)
        cause = self._columns.take(arrow.from_numpy(judged.cause, is_judged))
        return Result(block.labels, np.column_stack([judged.t2, judged.spe]), (outlier, cause))
