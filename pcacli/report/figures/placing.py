"""Put names beside points so that none overlaps another."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

_DIRECTIONS = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
_ALIGN_ACROSS = {1: "left", 0: "center", -1: "right"}
_ALIGN_UP = {1: "bottom", 0: "center", -1: "top"}
_LEADER = {"arrowstyle": "-", "color": "0.55", "linewidth": 0.5, "shrinkA": 0, "shrinkB": 1}
_POINT_PIXELS = 2.5  # kept free around each point


class NamedPoint(NamedTuple):
    name: str
    x: float
    y: float


def place_names(axes: Axes, points: Sequence[NamedPoint], distances: Sequence[float], **style: Any) -> None:
    """Each name takes the first free spot, outwards first. One that finds none is left out."""
    frame = axes.get_window_extent()
    centres = [axes.transData.transform((x, y)) for _, x, y in points]
    taken = [Bbox([centre - _POINT_PIXELS, centre + _POINT_PIXELS]) for centre in centres]
    for name, x, y in points:
        text = axes.annotate(name, (x, y), (0, 0), textcoords="offset points", **style)
        for distance, (right, up) in product(distances, _outwards_first(x, y)):
            offset = (right * distance, up * distance)
            text.set(position=offset, ha=_ALIGN_ACROSS[right], va=_ALIGN_UP[up])
            box = text.get_window_extent().padded(1)
            if frame.contains(*box.min) and frame.contains(*box.max) and not box.count_overlaps(taken):
                taken.append(box)
                if distance > distances[0]:
                    axes.annotate("", (x, y), offset, textcoords="offset points", arrowprops=_LEADER)
                break
        else:
            text.remove()


def _outwards_first(x: float, y: float) -> list[tuple[int, int]]:
    def inwardness(direction: tuple[int, int]) -> float:
        right, up = direction
        return -(right * x + up * y) / math.hypot(right, up)

    return sorted(_DIRECTIONS, key=inwardness)
