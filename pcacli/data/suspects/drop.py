"""--suspects drop"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.block import Block
from pcacli.data.cells.tricks import as_mask
from pcacli.data.suspects.totals import SUBTOTAL, Total, is_subtotal
from pcacli.pca.arrays import Mask

Codes = Mapping[str, Sequence[float]]  # by column


@dataclass(frozen=True, eq=False)
class DropSuspects:
    """Make gaps of these fill codes, and leave out these totals."""

    codes: Codes
    totals: Sequence[Total] = ()
    keeps_zeros = False

    def apply(self, block: Block) -> Block:
        if self.totals:
            block = block.take_rows(np.flatnonzero(~self._is_total(block)))
        if not self.codes:
            return block
        values = block.values.copy()
        for at, name in enumerate(block.columns):
            for code in self.codes.get(name, ()):
                column = values[:, at]
                column[np.isclose(column, code, rtol=1e-7, atol=0)] = np.nan  # new data may be float32
        return block.with_values(values)

    def columns_after(self, columns: tuple[str, ...]) -> tuple[str, ...]:
        return columns

    def _is_total(self, block: Block) -> Mask:
        lines = [total.line for total in self.totals if total.file == block.file]
        is_total = np.isin(block.lines_at(np.arange(len(block))), lines)
        telling = {(at, total.labels[at]) for total in self.totals if (at := total.telling_label) is not None}
        for at, text in telling:
            texts = arrow.as_text(block.labels[at])
            is_alike = (
                pc.ends_with(texts, SUBTOTAL) if is_subtotal(text) else pc.is_in(texts, arrow.strings([text]))
            )
            is_total |= as_mask(is_alike)
        return is_total
