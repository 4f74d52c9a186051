"""Find the quantiser step that just meets a goal."""

from collections.abc import Callable
from typing import NamedTuple

_MOST_TRIES = 24
_TRIES_TO_INTERPOLATE = 8  # after these, it bisects
_LONGEST_STRIDE = 4


class _Try(NamedTuple):
    x: float
    margin: float


def just_met(
    margin_at: Callable[[float], float],
    start: float,
    slope: float,
    limits: tuple[float, float],
    close_enough: float,
) -> float | None:
    """The x at which the margin is least but not negative, or None if it is negative everywhere.

    `slope` is a guess at how the margin changes with x; tries that straddle the goal replace it.
    """
    safest, boldest = limits if slope < 0 else limits[::-1]
    aim = close_enough / 2
    met = None
    missed = None
    x = _clip(start, *limits)
    for attempt in range(_MOST_TRIES):
        margin = margin_at(x)
        if margin >= 0:
            met = _Try(x, margin)
            is_done = margin <= close_enough or x == boldest
        else:
            missed = _Try(x, margin)
            is_done = x == safest
        if is_done:
            break
        if met and missed:
            if abs(met.x - missed.x) < 1e-3:
                break
            x = _between(met, missed, aim, attempt)
        else:
            stride = (aim - margin) / slope * 1.5**attempt
            x = _clip(x + _clip(stride, -_LONGEST_STRIDE, _LONGEST_STRIDE), *limits)
    return met.x if met else None


def _between(met: _Try, missed: _Try, aim: float, attempt: int) -> float:
    share = 0.5
    if met.margin < 1e9 and attempt < _TRIES_TO_INTERPOLATE:  # an exact copy's margin is infinite
        share = _clip((met.margin - aim) / (met.margin - missed.margin), 0.05, 0.95)
    return met.x + (missed.x - met.x) * share


def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
