"""Dots per inch, across and down, which give a picture its size on paper."""

from collections.abc import Callable, Sequence
from typing import Any

Dpi = tuple[float, float]

# The tags and their units, in EXIF and TIFF alike.
_ACROSS = 282
_DOWN = 283
_UNIT = 296
_INCH = 2
_CENTIMETRE = 3
_UNITS_IN_AN_INCH = {None: 1.0, _INCH: 1.0, _CENTIMETRE: 2.54}
_MOST = 1e8  # PNG's count for a metre must fit 32 bits


def sound_dpi(pair: Sequence[Any] | None) -> Dpi | None:
    if pair is None or not all(0 < float(dots) < _MOST for dots in pair):
        return None
    return float(pair[0]), float(pair[1])


def dpi_in_tags(tag: Callable[[int], Any]) -> Dpi | None:
    try:
        factor = _UNITS_IN_AN_INCH[tag(_UNIT)]
        return sound_dpi([factor * _number(tag(code)) for code in (_ACROSS, _DOWN)])
    except KeyError, TypeError, ValueError, ZeroDivisionError:  # no unit, no tags, or nonsense in them
        return None


def as_tags(dpi: Dpi) -> dict[int, float]:
    return {_ACROSS: dpi[0], _DOWN: dpi[1], _UNIT: _INCH}


def _number(value: Any) -> float:
    return value[0] / value[1] if isinstance(value, tuple) else float(value)
