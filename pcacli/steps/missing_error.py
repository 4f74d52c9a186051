"""--missing error"""

import numpy as np

from pcacli.data.block import Block
from pcacli.pca.arrays import Mask
from pcacli.steps.gaps import GapStep


class RefuseGaps(GapStep):
    """Stop at the first gap."""

    name = "missing-error"
    missing = "error"
    mixes_columns = False

    def handle(self, block: Block, incomplete: Mask) -> Block:
        row = int(incomplete.argmax())
        column = int(np.isnan(block.values[row]).argmax())
        hint = "mend the file, or say what to do about gaps with --missing"
        raise block.error("a value is missing", hint, row, column)
