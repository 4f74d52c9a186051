"""Scores as a picture for the eye."""

from collections.abc import Iterable

import numpy as np

from pcacli.data.pixels.extent import Extent
from pcacli.data.pixels.picture import Pixels, stretch
from pcacli.system.spool import Spool

_PERCENTILES = (2, 98)
_ENOUGH_PIXELS = 1 << 21


def preview(scores: Iterable[Pixels], pixel_count: int) -> Pixels:
    """Each component stretched between two of its percentiles. A pixel with no scores is black."""
    spool = Spool(32 << 20)
    random = np.random.default_rng(0)
    kept = []
    sample = []
    for part in scores:
        kept.append(spool.put(part, part.nbytes))
        if pixel_count > _ENOUGH_PIXELS and len(part):
            part = part[random.integers(len(part), size=len(part) * _ENOUGH_PIXELS // pixel_count + 1)]
        sample.append(part[~np.isnan(part[:, 0])])
    values = np.concatenate(sample)
    ends = np.percentile(values, _PERCENTILES, axis=0).T if len(values) else np.zeros((values.shape[1], 2))
    extents = [Extent(*pair) for pair in ends.tolist()]

    levels = np.empty((pixel_count, len(extents)), np.uint8)
    start = 0
    while kept:
        part = kept.pop(0)()
        for at, extent in enumerate(extents):
            levels[start : start + len(part), at] = stretch(part[:, at], extent)
        start += len(part)
    return levels
