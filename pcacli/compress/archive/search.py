"""Find the quantiser step that just meets a goal."""

from collections.abc import Callable

_MOST_TRIES = 24


def just_met(
    margin: Callable[[float], float],
    start: float,
    slope: float,
    limits: tuple[float, float],
    close_enough: float,
) -> float | None:
    """The x at which `margin(x)` is least but not negative, or None if it is negative everywhere.

    `slope` is a guess at how the margin changes with x; tries that straddle the goal replace it.
    """
    safe, bold = limits if slope < 0 else limits[::-1]
    met: tuple[float, float] | None = None
    missed: tuple[float, float] | None = None
    x = min(max(start, limits[0]), limits[1])
    for attempt in range(_MOST_TRIES):
        found = margin(x)
        met, missed = ((x, found), missed) if found >= 0 else (met, (x, found))
        if 0 <= found <= close_enough or x == (bold if found >= 0 else safe):
            break
        if met and missed:
            if abs(met[0] - missed[0]) < 1e-3:
                break
            share = (met[1] - close_enough / 2) / (met[1] - missed[1])
            x = met[0] + (missed[0] - met[0]) * (
                min(max(share, 0.05), 0.95) if met[1] < 1e9 and attempt < 8 else 0.5
            )
        else:
            stride = min(max((close_enough / 2 - found) / slope * 1.5**attempt, -4), 4)
            x = min(max(x + stride, limits[0]), limits[1])
    return met[0] if met else None
