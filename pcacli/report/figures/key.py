"""What stands below the plots: legends, a colour bar and a caption, each on room of its own."""

import math
import textwrap
from typing import Any

from matplotlib.artist import Artist
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.legend import Legend as DrawnLegend
from matplotlib.lines import Line2D

from pcacli.report.escape import abridged, all_abridged
from pcacli.report.figures.marks import COLOUR_MAP, Legend, Marks

_GAP = 0.05  # inches, as are all lengths here
_BAR_HEIGHT = 0.09
_MOST_SHARE = 0.45  # of a figure whose size is fixed
_SQUEEZES = ((1, 36), (0.88, 24), (0.75, 16), (0.72, 10))  # of the font, and the letters in a name
_LETTER = 0.58 / 72  # wide, for each point of the font


def add_key(figure: Figure, marks: Marks | None, caption: str, font: float, may_grow: bool) -> None:
    """The plots above it keep their size if the figure may grow, or else the key is squeezed."""
    width, height = figure.get_size_inches()
    bar_room = _BAR_HEIGHT + _GAP + 3.8 * font / 72 if marks and marks.scale else 0
    parts: list[Any] = []
    for squeeze, letters in _SQUEEZES:
        for part in parts:
            part.remove()
        size = max(squeeze * font, 5)
        parts = [_legend(figure, legend, size, letters) for legend in (marks.legends if marks else [])]
        if caption:
            parts.append(
                figure.text(
                    0, 0, wrapped(caption, width, size), size=size, color="0.3", ha="center", va="bottom"
                )
            )
        room = bar_room + sum(_size(figure, part)[1] + _GAP for part in parts)
        if may_grow or room <= _MOST_SHARE * height:
            break
    if may_grow:
        height += room
        figure.set_size_inches(width, height)

    bottom = _GAP
    for part in reversed(parts):
        if isinstance(part, DrawnLegend):
            part.set_bbox_to_anchor((width / 2, bottom), figure.dpi_scale_trans)
        else:
            part.set(position=(width / 2, bottom), transform=figure.dpi_scale_trans)
        bottom += _size(figure, part)[1] + _GAP
    if marks and marks.scale:
        title, norm = marks.scale
        share = min(3 / width, 0.6)
        place = ((1 - share) / 2, (room - _BAR_HEIGHT - _GAP) / height, share, _BAR_HEIGHT / height)
        bar = ScalarMappable(norm, COLOUR_MAP)
        figure.colorbar(bar, figure.add_axes(place), orientation="horizontal", label=abridged(title, 40))
    below = min(room / height, 0.7)
    figure.set_layout_engine("constrained", rect=(0, below, 1, 1 - below))


def wrapped(text: str, width: float, font: float) -> str:
    return textwrap.fill(text, max(int(width / (_LETTER * font)), 10))


def _legend(figure: Figure, legend: Legend, font: float, letters: int) -> DrawnLegend:
    """In as many columns as fit."""
    handles = [
        Line2D(
            [],
            [],
            color=entry.colour,
            marker=entry.marker,
            markersize=0.7 * font,
            markeredgewidth=0,
            linewidth=0,
        )
        for entry in legend.entries
    ]
    names = all_abridged([entry.name for entry in legend.entries], letters)
    style: Any = {
        "frameon": False,
        "borderpad": 0,
        "borderaxespad": 0,
        "labelspacing": 0.25,
        "handletextpad": 0.2,
        "columnspacing": 0.9,
        "handlelength": 1.2,
        "title_fontproperties": {"size": font, "weight": "bold"},
    }
    for rows in range(1, len(names) + 1):
        columns = math.ceil(len(names) / rows)
        title = abridged(legend.title, 40) or None
        drawn = figure.legend(
            handles, names, loc="lower center", ncols=columns, title=title, fontsize=font, **style
        )
        if columns == 1 or _size(figure, drawn)[0] <= figure.get_figwidth() - 2 * _GAP:
            break
        drawn.remove()
    return drawn


def _size(figure: Figure, part: Artist) -> tuple[float, float]:
    box = part.get_window_extent()
    return box.width / figure.dpi, box.height / figure.dpi
