"""Put plots and their key together: three panels for a first look, or one figure for print."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcacli.options import ExplainOptions
from pcacli.report.escape import visible
from pcacli.report.explanation import Explanation
from pcacli.report.figures import loadings
from pcacli.report.figures.canvas import new_figure, saved
from pcacli.report.figures.key import add_key, wrapped
from pcacli.report.figures.plane import Plane, name_arrows, name_rows
from pcacli.report.figures.scree import scree

_PANEL_INCHES = 4.6
_LOWER_ROW_INCHES = 2.4
_FIGURE_INCHES = (120 / 25.4, 105 / 25.4)
_NARROW_INCHES = 4
_INCHES_FOR_BARS = 0.78
_ARROWS = "Arrows are loadings, all enlarged alike."


class Drawing(NamedTuple):
    figure: Figure
    scores: Axes | None
    dpi: int

    def save(self, format: str) -> bytes:
        return saved(self.figure, format, self.dpi)


def three_panels(explanation: Explanation, options: ExplainOptions) -> Drawing:
    """Spectra and pictures get a row below those."""
    plane = Plane.of(explanation, options)
    positions = loadings.positions_along(explanation)
    titles = ["Scree"]
    if len(plane.rows):
        titles.append("Scores")
    if not explanation.picture_shape:
        titles.append("Biplot")
    heights = [_PANEL_INCHES]
    if explanation.picture_shape or positions is not None:
        heights.append(_LOWER_ROW_INCHES)
    width, height = options.figure_size or (_PANEL_INCHES * len(titles), sum(heights))
    font = _set_font(9 if width >= 3.5 * len(titles) else 6.5)
    figure = new_figure(width, height)
    rows = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    places = rows[0].subgridspec(1, len(titles))
    axes = {title: figure.add_subplot(places[at], title=title) for at, title in enumerate(titles)}

    scree(axes["Scree"], explanation)
    namings = []
    caption = plane.caption(has_rows=True, has_arrows="Biplot" in axes)
    if "Scores" in axes:
        namings.append(partial(name_rows, axes["Scores"], plane.scores(axes["Scores"]), font))
    if "Biplot" in axes:
        namings.append(partial(name_arrows, axes["Biplot"], plane.biplot(axes["Biplot"]), font))
        caption.append(_ARROWS)
    if explanation.picture_shape:
        loadings.pictures(figure, rows[1], explanation, rows=1)
    elif positions is not None:
        loadings.curves(
            figure.add_subplot(rows[1]), explanation, positions, list(range(min(explanation.view.k, 3)))
        )
    _finish(figure, plane, caption, options, font, namings)
    return Drawing(figure, axes.get("Scores"), 200)


def one_figure(explanation: Explanation, options: ExplainOptions) -> Drawing:
    plane = Plane.of(explanation, options)
    width, height = options.figure_size or _FIGURE_INCHES
    font = _set_font(8 if width >= _NARROW_INCHES else 7)
    figure = new_figure(width, height)
    has_rows = options.figure in ("scores", "biplot")
    caption = plane.caption(has_rows, has_arrows=options.figure in ("biplot", "circle"))
    namings = []
    match options.figure:
        case "scree":
            scree(figure.add_subplot(), explanation)
        case "loadings":
            caption += _draw_loadings(figure, plane, has_pair="pcs" in options.given())
        case "scores":
            axes = figure.add_subplot()
            namings.append(partial(name_rows, axes, plane.scores(axes), font))
        case _:
            axes = figure.add_subplot()
            tips = plane.biplot(axes) if options.figure == "biplot" else plane.circle(axes)
            namings.append(partial(name_arrows, axes, tips, font))
    _finish(figure, plane if has_rows else None, caption, options, font, namings)
    return Drawing(figure, None, 600)


def _draw_loadings(figure: Figure, plane: Plane, has_pair: bool) -> list[str]:
    explanation = plane.explanation
    room = max(int(figure.get_figwidth() / _INCHES_FOR_BARS) - 1, 2)
    components = plane.pair if has_pair else list(range(min(max(explanation.k, 2), room)))
    components = [at for at in components if at < explanation.view.k]
    if explanation.picture_shape:
        loadings.pictures(figure, figure.add_gridspec()[0], explanation, rows=2)
    elif (positions := loadings.positions_along(explanation)) is not None:
        loadings.curves(figure.add_subplot(), explanation, positions, components[:3])
    else:
        caption = loadings.bars(figure, explanation, components)
        if len(components) < explanation.k and not has_pair:
            caption.append(f"The first {len(components)} of {explanation.k} components.")
        return caption
    return []


def _set_font(size: float) -> float:
    matplotlib.rcParams.update({"font.size": size, "axes.titlesize": size + 1})
    return size


def _finish(
    figure: Figure,
    plane: Plane | None,
    caption: list[str],
    options: ExplainOptions,
    font: float,
    namings: Sequence[Callable[[], None]],
) -> None:
    if options.title:
        title = wrapped(visible(options.title, 300), figure.get_figwidth() / 1.15, font + 1)
        figure.suptitle(title, size=font + 1, weight="bold")
    add_key(figure, plane.marks if plane else None, " ".join(caption), font, may_grow=not options.figure_size)
    figure.draw_without_rendering()  # names can be placed only once the layout is known
    figure.draw_without_rendering()  # and equal units may have changed the ticks that it made room for
    figure.set_layout_engine("none")
    for place_names in namings:
        place_names()
