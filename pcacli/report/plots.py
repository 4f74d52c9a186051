"""Lay the panels out as one figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec

from pcacli.report import panels
from pcacli.report.canvas import new_figure, saved, styled
from pcacli.report.explanation import Explanation

_PANEL_INCHES = 4.6
_LEGEND_INCHES = 0.7
_LOWER_ROW_INCHES = 2.4
_CAPTION_INCHES = 0.2
_MOST_EIGENPICTURES = 7


class Drawing(NamedTuple):
    figure: Figure
    scores: Axes | None

    def save(self, format: str) -> bytes:
        return saved(self.figure, format)


@contextmanager
def drawing_of(explanation: Explanation) -> Iterator[Drawing]:
    """It must be saved within the block, where the style holds."""
    with styled():
        yield _draw(explanation)


def _draw(explanation: Explanation) -> Drawing:
    shape = explanation.picture_shape
    positions = panels.wavelengths(explanation)
    names = ["scree"]
    if explanation.shown_rows.points:
        names.append("scores")
    if shape is None:
        names.append("biplot")
    heights = [_PANEL_INCHES]
    if explanation.shown_rows.color_by:
        heights[0] += _LEGEND_INCHES
    if shape is not None or positions is not None:
        heights.append(_LOWER_ROW_INCHES)

    figure = new_figure(_PANEL_INCHES * len(names), sum(heights) + _CAPTION_INCHES)
    rows = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    upper_row = rows[0].subgridspec(1, len(names))
    axes = {name: figure.add_subplot(upper_row[at], box_aspect=1) for at, name in enumerate(names)}

    panels.scree(axes["scree"], explanation)
    if "scores" in axes:
        panels.scores(axes["scores"], explanation)
    tips = panels.biplot(axes["biplot"], explanation) if "biplot" in axes else []
    if shape is not None:
        _draw_eigenpictures(figure, rows[1], explanation, shape)
    elif positions is not None:
        panels.curves(figure.add_subplot(rows[1]), explanation, positions)
    figure.supxlabel(_caption(explanation, has_arrows=bool(tips)), fontsize=8, color="0.3")

    figure.draw_without_rendering()  # names can be placed only once the layout is known
    figure.set_layout_engine("none")
    if "scores" in axes:
        panels.name_rows(axes["scores"], explanation)
    if tips:
        panels.name_arrows(axes["biplot"], tips)
    return Drawing(figure, axes.get("scores"))


def _draw_eigenpictures(
    figure: Figure, row: SubplotSpec, explanation: Explanation, shape: tuple[int, int, int]
) -> None:
    solution = explanation.solution
    pictures = {"mean": solution.scaling.centre}
    for at, component in enumerate(solution.components[:_MOST_EIGENPICTURES]):
        pictures[panels.axis_name(explanation, at)] = component
    places = row.subgridspec(1, len(pictures))
    for at, (title, values) in enumerate(pictures.items()):
        panels.eigenpicture(figure.add_subplot(places[at]), values, shape, title)


def _caption(explanation: Explanation, has_arrows: bool) -> str:
    drawn = len(explanation.shown_rows.points)
    rows = explanation.shown_rows.drawn_from
    sentences = []
    if drawn < rows:
        sentences.append(
            f"The points are a random sample of {drawn:,} of the {rows:,} rows; the fit used all."
        )
    if has_arrows:
        sentences.append("Arrows are loadings, all enlarged alike to fit the frame.")
    return " ".join(sentences)
