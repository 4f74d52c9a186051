"""The range of a deep picture's values, which a few extreme pixels must not set."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcacli.errors import PcaError

_TAIL = 0.02  # of the samples, at each end
_MARGIN = 0.5  # of the distance between those quantiles
_ENOUGH_SAMPLES = 1 << 18
_GAP = 1 << 10  # a jump of this many times parts stray values from the rest
_FINEST = 2.0**-16  # of the whole range: as in a 16-bit picture
_FOR_A_SMALL_SUBJECT = 2.0**-8
_FURTHEST = 1 << 20  # past this many times the range, the rest is lost in the rounding of the strays


class Extent(NamedTuple):
    low: float
    high: float

    @property
    def size(self) -> float:
        return self.high - self.low


def extent_of(values: NDArray[Any]) -> Extent:
    """Of the values near the middle 96%, which is all of them in most pictures. There must be no NaN."""
    values = values.reshape(-1)
    inner = values[(values > values.min()) & (values < values.max())]  # a fill value may be any share of them
    middle = _middle_of_content(inner) if len(inner) else None
    if middle is None or not middle.size:
        middle = _middle_of_content(values)
    return _near(middle, values)


def peak_of(values: NDArray[Any]) -> float:
    """PSNR's peak."""
    usual = extent_of(values)
    whole = Extent(float(values.min()), float(values.max()))
    if usual.size >= _FINEST * whole.size:
        return usual.size or 1.0
    if _is_rounding_noise(usual, whole) or not _has_strays(values, usual):
        return _FOR_A_SMALL_SUBJECT * whole.size  # the far values are the subject, as in a spot that fades
    if whole.size > _FURTHEST * usual.size:
        stray = whole.low if usual.low - whole.low > whole.high - usual.high else whole.high
        raise PcaError(
            f"a few samples, such as {stray:g}, would drown the rest, from {usual.low:g} to {usual.high:g}",
            "if they mark missing data, save them as NaN or name them in the TIFF's no-data tag",
        )
    return usual.size


def _middle_of_content(values: NDArray[Any]) -> Extent:
    """A small subject may stand on a flat background."""
    middle = _middle(values)
    if middle.size:
        return middle
    content = values[values != middle.low]
    if not len(content):
        return middle
    subject = _middle(content)
    return Extent(min(middle.low, subject.low), max(middle.high, subject.high))


def _middle(values: NDArray[Any]) -> Extent:
    if len(values) > _ENOUGH_SAMPLES:
        values = values[np.random.default_rng(0).integers(len(values), size=_ENOUGH_SAMPLES)]
    ends = (
        float(np.quantile(values, _TAIL, method="higher")),
        float(np.quantile(values, 1 - _TAIL, method="lower")),
    )
    return Extent(min(ends), max(ends))


def _near(middle: Extent, values: NDArray[Any]) -> Extent:
    margin = np.float64(_MARGIN * middle.size)
    low = values.min()
    high = values.max()
    if low < middle.low - margin:
        low = values.min(where=values >= middle.low - margin, initial=high)
    if high > middle.high + margin:
        high = values.max(where=values <= middle.high + margin, initial=low)
    return Extent(float(low), float(high))


def _is_rounding_noise(usual: Extent, whole: Extent) -> bool:
    """Such as a Fourier transform leaves around a subject whose values look nothing like a no-data mark."""
    return usual.size < 1e-4 and whole.low > -999 and whole.high < 1e9


def _has_strays(values: NDArray[Any], usual: Extent) -> bool:
    outside = values[(values < usual.low) | (values > usual.high)].astype(float)
    distances = np.sort(np.maximum(usual.high - outside, outside - usual.low))
    return bool((distances > _GAP * np.append(usual.size, distances[:-1])).any())
