"""Put names beside points so that none overlaps another."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

_DIRECTIONS = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
_ALIGN_X, _ALIGN_Y = ("center", "left", "right"), ("center", "bottom", "top")


def place(
    axes: Axes, names: Sequence[tuple[str, float, float]], distances: Sequence[float], **style: Any
) -> None:
    """Each name takes the first free spot, outwards first. One that finds none is left out."""
    frame, to_pixels = axes.get_window_extent(), axes.transData.transform
    taken = [Bbox([to_pixels((x, y)) - 2.5, to_pixels((x, y)) + 2.5]) for _, x, y in names]
    for name, x, y in names:
        outwards = sorted(_DIRECTIONS, key=lambda d: -(d[0] * x + d[1] * y) / (d[0] ** 2 + d[1] ** 2) ** 0.5)
        text = axes.annotate(name, (x, y), (0, 0), textcoords="offset points", **style)
        for distance, (right, up) in ((distance, way) for distance in distances for way in outwards):
            text.set(position=(right * distance, up * distance), ha=_ALIGN_X[right], va=_ALIGN_Y[up])
            box = text.get_window_extent().padded(1)
            if frame.contains(*box.min) and frame.contains(*box.max) and not box.count_overlaps(taken):
                taken.append(box)
                if distance > distances[0]:
                    leader = {
                        "arrowstyle": "-",
                        "color": "0.55",
                        "linewidth": 0.5,
                        "shrinkA": 0,
                        "shrinkB": 1,
                    }
                    axes.annotate(
                        "",
                        (x, y),
                        (right * distance, up * distance),
                        textcoords="offset points",
                        arrowprops=leader,
                    )
                break
        else:
            text.remove()
