"""Each tile's mean, predicted from the tiles above and to the left."""

import numpy as np

from pcacli.compress.archive.quantise import Levels


def residuals(means: Levels) -> Levels:
    """For (planes, down, across)."""
    padded = np.pad(means, ((0, 0), (1, 0), (1, 0)))
    _, down, across = means.shape
    return means - _predicted(padded, np.arange(1, down + 1)[:, None], np.arange(1, across + 1))


def restore(residuals: Levels) -> Levels:
    """An anti-diagonal at a time: its tiles do not depend on each other."""
    _, down, across = residuals.shape
    padded = np.pad(residuals, ((0, 0), (1, 0), (1, 0)))
    for total in range(2, down + across + 1):
        rows = np.arange(max(total - across, 1), min(total - 1, down) + 1)
        padded[:, rows, total - rows] += _predicted(padded, rows, total - rows)
    return padded[:, 1:, 1:]


def _predicted(padded: Levels, rows: np.ndarray, columns: np.ndarray) -> Levels:
    """The median of left, above, and the plane through them and the corner."""
    left = padded[:, rows, columns - 1]
    above = padded[:, rows - 1, columns]
    corner = padded[:, rows - 1, columns - 1]
    return np.clip(left + above - corner, np.minimum(left, above), np.maximum(left, above))
