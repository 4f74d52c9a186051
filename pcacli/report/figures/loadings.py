"""The loadings: as curves along a spectrum, as pictures, or as bars."""

import re

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec

from pcacli.pca.arrays import Floats
from pcacli.report.escape import all_abridged
from pcacli.report.explanation import Explanation
from pcacli.report.figures.canvas import COLOURS
from pcacli.report.figures.plane import axis_name

_LEAST_FOR_CURVES = 30
_MOST_PICTURES = 7
_BAR_INCHES = 0.125
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_UNIT = re.compile(r"(?<![a-z])(nm|[µu]m|cm-1|cm⁻¹|ppm|k?ev|[km]?hz|m/z)(?![a-z])", re.I)


def positions_along(explanation: Explanation) -> Floats | None:
    """The number in each column's name, where many are nearly all in order: a spectrum or a series."""
    if len(explanation.columns) < _LEAST_FOR_CURVES:
        return None
    found = [_NUMBER.findall(name) for name in explanation.columns]
    for place in range(len(found[len(found) // 2])):
        values = np.array(
            [float(own[place].replace(",", ".")) if len(own) > place else np.nan for own in found]
        )
        steps = np.diff(values)
        if max(np.mean(steps > 0), np.mean(steps < 0)) > 0.95:
            return values if _are_places(explanation, steps) else None
    return None


def _are_places(explanation: Explanation, steps: Floats) -> bool:
    """gene1, gene2, ... are in order too, but neighbours there have nothing to do with each other."""
    middle = explanation.columns[len(steps) // 2]
    if _NUMBER.fullmatch(middle) or _UNIT.search(middle):
        return True
    first = explanation.solution.components[0] - explanation.solution.components[0].mean()
    return bool(first[1:] @ first[:-1] > 0.6 * (first @ first))


def curves(axes: Axes, explanation: Explanation, positions: Floats, components: list[int]) -> None:
    for colour, dashes, at in zip(COLOURS, ("-", "--", ":"), components, strict=False):
        loadings = explanation.view.loadings[at]
        axes.plot(positions, loadings, dashes, color=colour, linewidth=1, label=axis_name(explanation, at))
    axes.axhline(0, color="0.85", linewidth=0.6, zorder=0)
    unit = _UNIT.search(explanation.columns[len(positions) // 2])
    axes.set(xlabel=f"Column ({unit[1]})" if unit else "Column", ylabel="Loading")
    axes.legend(
        frameon=False, ncols=len(components), loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0
    )


def bars(figure: Figure, explanation: Explanation, components: list[int]) -> list[str]:
    """Side by side, with the columns sorted by where they load most. It returns a caption."""
    loadings = explanation.view.loadings[components]
    sizes = np.abs(loadings)
    most = max(int((figure.get_figheight() - 0.8) / _BAR_INCHES), 5)
    largest = np.argsort(-sizes.max(axis=0), kind="stable")[:most]
    order = largest[np.argsort(sizes.argmax(axis=0)[largest], kind="stable")]
    letters = int(np.clip(6 * figure.get_figwidth(), 12, 40))
    names = all_abridged([explanation.columns[at] for at in order.tolist()], letters)
    all_axes = figure.subplots(1, len(components), sharex=True, sharey=True, squeeze=False)[0]
    for axes, at, own in zip(all_axes, components, loadings[:, order], strict=True):
        axes.barh(np.arange(len(order)), own, color=np.where(own > 0, COLOURS[0], COLOURS[1]))
        axes.axvline(0, color="0.3", linewidth=0.6)
        axes.set(xlabel="Loading", ylim=(len(order) - 0.4, -0.6))
        axes.set_title(axis_name(explanation, at).replace(" ", "\n"), weight="normal", size="medium")
    reach = sizes.max() or 1
    tick = float(f"{0.7 * reach:.1g}")
    all_axes[0].set_xlim(-1.08 * reach, 1.08 * reach)
    all_axes[0].set_xticks([-tick, 0, tick], [f"−{tick:g}", "0", f"{tick:g}"])
    all_axes[0].set_yticks(np.arange(len(order)), names)
    if len(order) == len(explanation.columns):
        return []
    return [f"The {len(order)} largest of {len(explanation.columns):,} columns."]


def pictures(figure: Figure, place: SubplotSpec, explanation: Explanation, rows: int) -> None:
    """The mean, and the leading components."""
    assert explanation.picture_shape
    shown = {"mean": explanation.solution.scaling.centre}
    for at, loadings in enumerate(explanation.view.loadings[:_MOST_PICTURES]):
        shown[axis_name(explanation, at)] = loadings
    places = place.subgridspec(rows, -(-len(shown) // rows))
    for at, (title, values) in enumerate(shown.items()):
        picture = values.reshape(explanation.picture_shape)
        picture = (picture - picture.min()) / (np.ptp(picture) or 1)
        axes = figure.add_subplot(places[at])
        axes.imshow(picture if picture.shape[2] == 3 else picture.mean(axis=2), cmap="gray")
        axes.set_title(title, weight="normal", size="medium")
        axes.set_axis_off()
