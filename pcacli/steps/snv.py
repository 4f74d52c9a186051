"""What --transform does to the rows before anything else."""

import numpy as np

from pcacli.options import Transform
from pcacli.pca.rows import Floats
from pcacli.pca.scaling import ROUNDING


def transformed(block: Floats, transform: Transform | None) -> Floats:
    """Gaps stay gaps. Under snv, a row that does not vary becomes zeros."""
    if transform == "log1p":
        return np.log1p(block)
    if transform == "snv":
        gaps = np.isnan(block)
        counts = block.shape[1] - gaps.sum(axis=1, keepdims=True)
        means = np.where(gaps, 0, block).sum(axis=1, keepdims=True) / np.maximum(counts, 1)
        centred = block - means
        spreads = np.linalg.norm(np.where(gaps, 0, centred), axis=1, keepdims=True)
        spreads /= np.sqrt(np.maximum(counts - 1, 1))
        return centred / np.where(spreads > ROUNDING * np.abs(means), spreads, np.inf)
    return block


def restored(block: Floats, transform: Transform | None) -> Floats:
    """Undo log1p. The scores do not hold each row's mean and spread, so snv stays."""
    return np.expm1(block) if transform == "log1p" else block
