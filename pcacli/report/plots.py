"""Lay the panels out as one figure."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from pcacli.report import panels
from pcacli.report import placing as labels
from pcacli.report.explanation import Explanation

_STYLE: Any = {
    "text.parse_math": False,  # $x$ in a name is only text
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.formatter.use_mathtext": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "pcacli",  # with no dates in the files, the same bytes on every run
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, Any] = {
    "png": {},
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
}
_PANEL_INCHES = 4.6


class Drawing(NamedTuple):
    figure: Figure
    scores: Axes | None

    def saved(self, format: str) -> bytes:
        self.figure.savefig(content := io.BytesIO(), format=format, dpi=200, metadata=_UNDATED[format])
        return content.getvalue()


def as_picture(explanation: Explanation, format: str) -> bytes:
    with drawn(explanation) as drawing:
        return drawing.saved(format)


@contextmanager
def drawn(explanation: Explanation) -> Iterator[Drawing]:
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield _drawing(explanation)


def _drawing(explanation: Explanation) -> Drawing:
    shape, positions = explanation.picture_shape, panels.wavelengths(explanation)
    names = ["scree", *["scores"] * bool(explanation.points), *["biplot"] * (shape is None)]
    heights = [
        _PANEL_INCHES + 0.7 * bool(explanation.color_by),
        *[2.4] * (shape is not None or positions is not None),
    ]
    figure = Figure((_PANEL_INCHES * len(names), sum(heights) + 0.2), layout="constrained")
    FigureCanvasAgg(figure)
    rows = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    top = rows[0].subgridspec(1, len(names))
    axes = {name: figure.add_subplot(top[at], box_aspect=1) for at, name in enumerate(names)}

    panels.scree(axes["scree"], explanation)
    if "scores" in axes:
        panels.scores(axes["scores"], explanation)
    arrows = panels.biplot(axes["biplot"], explanation) if "biplot" in axes else []
    if shape is not None:
        model = explanation.model
        pictures = [("mean", model.scaling.mean)]
        pictures += [
            (f"PC{at + 1} ({share:.1%})", row)
            for at, (row, share) in enumerate(zip(model.components[:7], model.shares, strict=False))
        ]
        bottom = rows[1].subgridspec(1, len(pictures))
        for at, (title, values) in enumerate(pictures):
            panels.eigenpicture(figure.add_subplot(bottom[at]), values, shape, title)
    elif positions is not None:
        panels.curves(figure.add_subplot(rows[1]), explanation, positions)
    figure.supxlabel(_caption(explanation, bool(arrows)), fontsize=8, color="0.3")

    figure.draw_without_rendering()  # names can be placed only once the layout is known
    figure.set_layout_engine("none")
    if "scores" in axes:
        panels.name_rows(axes["scores"], explanation)
    if arrows:
        labels.place(
            axes["biplot"],
            arrows,
            (3, 12, 22, 34, 48),
            fontsize=8,
            color="#8A3D00",
            bbox={"fc": "white", "ec": "none", "alpha": 0.7, "pad": 0.3},
        )
    return Drawing(figure, axes.get("scores"))


def _caption(explanation: Explanation, has_arrows: bool) -> str:
    drawn, rows = len(explanation.points), explanation.plottable
    sampled = f"The points are a random sample of {drawn:,} of the {rows:,} rows; the fit used all."
    arrows = "Arrows are loadings, all enlarged alike to fit the frame."
    return " ".join([sampled] * (drawn < rows) + [arrows] * has_arrows)
