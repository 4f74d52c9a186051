"""Each drawn row's colour and marker, and the key to them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Normalize, to_hex
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from pcacli.errors import counted
from pcacli.pca.arrays import Indices
from pcacli.report.explanation import MOST_GROUPS, Grouping, ShownRows
from pcacli.report.figures.canvas import COLOURS

type Marker = Any  # as matplotlib takes it

COLOUR_MAP = "viridis"
_GREY = "#BBBBBB"
_NEUTRAL = "#555555"
_PALETTE = (
    *COLOURS[:7],
    *("#882255", "#999933", "#332288", "#F0D800", "#8C510A", "#AA44FF", "#7FD34E", "#FF4F9A"),
    *("#00CED1", "#B30000", "#1B5E20", "#FFAB91", "#607D8B"),
)
_MARKERS: tuple[Marker, ...] = (
    *"os^DvPX*<>phd",
    *((4, 1, 0), (4, 1, 45), (3, 1, 0), (3, 1, 180), (6, 1, 0), (5, 0, 180), (8, 1, 0)),
)


class Entry(NamedTuple):
    name: str
    colour: str
    marker: Marker


class Legend(NamedTuple):
    title: str
    entries: list[Entry]


@dataclass(eq=False)
class Marks:
    colours: list[str]
    markers: list[Marker]
    groups: Indices  # by colour; -1 for a row in none
    legends: list[Legend] = field(default_factory=list)
    scale: tuple[str, Normalize] | None = None  # where the colours stand for amounts

    @classmethod
    def of(cls, rows: ShownRows) -> Marks:
        """Markers follow the colours, for grey print, unless they have a label of their own."""
        count = len(rows.names)
        marks = cls([COLOURS[0]] * count, ["o"] * count, np.zeros(count, np.intp))
        if rows.colours and rows.colours.amounts is not None:
            marks._colour_by_amount(rows.colours)
        elif rows.colours:
            marks._colour_by_group(rows.colours, has_own_markers=rows.shapes is None)
        if rows.shapes:
            marks._shape_by(rows.shapes)
        return marks

    def _colour_by_amount(self, grouping: Grouping) -> None:
        assert grouping.amounts is not None
        norm = Normalize(np.nanmin(grouping.amounts), np.nanmax(grouping.amounts))
        colours = colormaps[COLOUR_MAP].with_extremes(bad=_GREY)(norm(grouping.amounts))
        self.colours = list(map(to_hex, colours))
        self.scale = grouping.title, norm
        if np.isnan(grouping.amounts).any():
            self.legends.append(Legend("", [Entry("no value", _GREY, "o")]))

    def _colour_by_group(self, grouping: Grouping, has_own_markers: bool) -> None:
        sizes = np.bincount(grouping.codes + 1, minlength=len(grouping.names) + 1)[1:]
        told_apart = np.sort(np.argsort(-sizes, kind="stable")[:MOST_GROUPS])
        entries = [
            Entry(grouping.names[group], colour, marker if has_own_markers else "o")
            for group, colour, marker in zip(told_apart.tolist(), _PALETTE, _MARKERS, strict=False)
        ]
        places = np.full(len(grouping.names) + 1, -1)
        places[told_apart] = np.arange(len(told_apart))
        self.groups = places[grouping.codes]
        rest = []
        if smaller := len(grouping.names) - len(told_apart):
            rest.append(counted(smaller, "more group"))
        if (grouping.codes < 0).any():
            rest.append("no value")
        of_rest = Entry(", or ".join(rest), _GREY, "o")
        of_rows = [entries[group] if group >= 0 else of_rest for group in self.groups.tolist()]
        self.colours = [entry.colour for entry in of_rows]
        self.markers = [entry.marker for entry in of_rows]
        self.legends.append(Legend(grouping.title, [*entries, of_rest] if rest else entries))

    def _shape_by(self, grouping: Grouping) -> None:
        entries = [
            Entry(name, _NEUTRAL, marker) for name, marker in zip(grouping.names, _MARKERS, strict=False)
        ]
        if (grouping.codes < 0).any():
            entries.append(Entry("no value", _NEUTRAL, "."))
        self.markers = [entries[code].marker for code in grouping.codes.tolist()]
        self.legends.append(Legend(grouping.title, entries))


def outline(marker: Marker) -> str:
    """As the points of an SVG polygon about 2 across."""
    style = MarkerStyle(marker)
    (corners,) = style.get_path().to_polygons(style.get_transform() + Affine2D().scale(40, -40))
    return " ".join(f"{x / 20:.2f},{y / 20:.2f}" for x, y in np.asarray(corners))
