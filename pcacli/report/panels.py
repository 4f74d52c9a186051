"""The plots themselves: scree, scores, biplot, and components that are curves or pictures."""

from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from pcacli.pca.arrays import Floats, Mask
from pcacli.report.canvas import COLOURS
from pcacli.report.escape import visible
from pcacli.report.explanation import Explanation
from pcacli.report.placing import NamedPoint, place_names

_SHAPES = "os^DvPX."  # they carry the groups in grey print
_ARROW = {"arrowstyle": "-|>", "color": COLOURS[5], "linewidth": 1, "shrinkA": 0, "shrinkB": 0}
_LEGEND_BELOW: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.13), "ncols": 3, "frameon": False}
_MOST_BARS = 20
_MOST_NAMES = 60
_MOST_ARROWS = 16
_LEAST_FOR_CURVES = 50


def scree(axes: Axes, explanation: Explanation) -> None:
    shares = 100 * explanation.shares[:_MOST_BARS]
    numbers = np.arange(1, len(shares) + 1)
    axes.bar(numbers, shares, color=COLOURS[0], label="each component")
    line_style: Any = {"color": COLOURS[5], "markersize": 3.5, "linewidth": 1}
    axes.plot(numbers, shares.cumsum(), "o-", label="cumulative", **line_style)
    across = "Component"
    if len(shares) < len(explanation.shares):
        across += f" (first {len(shares)} of {len(explanation.shares):,})"
    axes.set(title="Scree", xlabel=across, ylabel="Share of the variance")
    axes.set_xlim(0.3, len(shares) + 0.7)
    axes.set_ylim(0, 1.08 * shares.sum())
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter())
    axes.legend(loc="center right", frameon=False)


def scores(axes: Axes, explanation: Explanation) -> None:
    """Coloured by group or, where there are many and they are numbers, by amount."""
    xy = coordinates(explanation)
    _frame(axes, explanation, "Scores", xy)
    style = {"s": np.clip(3000 / len(xy), 4, 22), "linewidths": 0, "alpha": 0.85 if len(xy) < 1000 else 0.5}
    color_by = explanation.shown_rows.color_by
    title = visible(color_by or "", 30)
    groups = np.array([point.group.strip() for point in explanation.shown_rows.points], object)
    amounts = _amounts(groups) if len(set(groups)) > len(COLOURS) else None
    if amounts is not None:
        dots = axes.scatter(xy[:, 0], xy[:, 1], c=amounts, cmap="viridis", plotnonfinite=True, **style)
        below = axes.inset_axes((0.15, -0.19, 0.7, 0.035))
        axes.figure.colorbar(dots, cax=below, label=title, location="bottom")
        return
    members = _members(groups)
    handles = [
        axes.scatter(*xy[chosen].T, color=colour, marker=shape, **style)
        for (_, chosen), colour, shape in zip(members, COLOURS, _SHAPES, strict=False)
    ]
    if color_by:
        names = [name for name, _ in members]
        axes.legend(handles, names, title=title, markerscale=(25 / style["s"]) ** 0.5, **_LEGEND_BELOW)


def _members(groups: NDArray[Any]) -> list[tuple[str, Mask]]:
    """The commonest groups, as many as there are colours. The last colour may go to all the others."""
    sizes = Counter(groups.tolist())
    room = len(COLOURS) if len(sizes) <= len(COLOURS) else len(COLOURS) - 1
    common = sorted(name for name, _ in sizes.most_common(room))
    members = [(visible(name, 24) or "(none)", groups == name) for name in common]
    if len(sizes) > room:
        members.append(("others", ~np.isin(groups, common)))
    return members


def name_rows(axes: Axes, explanation: Explanation) -> None:
    """Where there are few rows, by the first label that tells most of them apart."""
    points = explanation.shown_rows.points
    if len(points) > _MOST_NAMES:
        return
    for names in zip(*(point.name.labels for point in points), strict=True):
        if 2 * len(set(names)) > len(names):
            pairs = zip(names, points, strict=True)
            named = [NamedPoint(visible(name, 20), point.x, point.y) for name, point in pairs]
            named.sort(key=lambda point: -np.hypot(point.x, point.y))
            place_names(axes, named, (3,), fontsize=7, color="0.25")
            return


def biplot(axes: Axes, explanation: Explanation) -> list[NamedPoint]:
    """Returns the arrows' names and tips, to be placed once the layout is settled."""
    solution = explanation.solution
    xy = coordinates(explanation)
    tips = np.zeros((len(explanation.columns), 2))
    tips[:, : solution.k] = (solution.components[:2] * np.sqrt(solution.eigenvalues[:2, None])).T
    lengths = np.hypot(*tips.T)
    drawn = _clearest(tips, lengths)
    reach = 0.9 * np.quantile(np.hypot(*xy.T), 0.99) if xy.any() else 1
    tips *= reach / lengths.max()

    title = "Biplot"
    if len(tips) > _MOST_ARROWS:
        title += f" ({len(drawn)} strong columns of {len(tips):,})"
    _frame(axes, explanation, title, np.vstack([xy, 1.45 * tips[drawn], [[0, 0]]]))
    dot_size = np.clip(2000 / max(len(xy), 1), 3, 12)
    axes.scatter(xy[:, 0], xy[:, 1], s=dot_size, color="0.75", linewidths=0, rasterized=len(xy) > 1000)
    for at in drawn:
        axes.annotate("", (tips[at, 0], tips[at, 1]), (0, 0), arrowprops=_ARROW)
    return [NamedPoint(visible(explanation.columns[at], 24), *tips[at]) for at in drawn]


def name_arrows(axes: Axes, tips: list[NamedPoint]) -> None:
    backing = {"fc": "white", "ec": "none", "alpha": 0.7, "pad": 0.3}
    place_names(axes, tips, (3, 12, 22, 34, 48), fontsize=8, color="#8A3D00", bbox=backing)


def _clearest(tips: Floats, lengths: Floats) -> list[int]:
    """All of a few arrows. Of many, the longest in each direction, so that they do not bunch."""
    longest_first = [at for at in np.argsort(-lengths, kind="stable").tolist() if lengths[at] > 0]
    if len(tips) <= _MOST_ARROWS:
        return longest_first
    sectors = (np.arctan2(*tips.T) // np.radians(15)).tolist()
    longest_in_sector: dict[float, int] = {}
    for at in longest_first:
        if 4 * lengths[at] > lengths[longest_first[0]]:
            longest_in_sector.setdefault(sectors[at], at)
    return list(longest_in_sector.values())[:_MOST_ARROWS]


def wavelengths(explanation: Explanation) -> Floats | None:
    """The columns' names as numbers, where they are many and nearly all in order: a spectrum or a series."""
    if len(explanation.columns) < _LEAST_FOR_CURVES:
        return None
    values = np.array([_number(name) for name in explanation.columns])
    steps = np.diff(values)
    return values if max(np.mean(steps > 0), np.mean(steps < 0)) > 0.95 else None


def curves(axes: Axes, explanation: Explanation, positions: Floats) -> None:
    for at, loadings in enumerate(explanation.solution.components[:3]):
        axes.plot(positions, loadings, color=COLOURS[at], linewidth=1, label=axis_name(explanation, at))
    axes.axhline(0, color="0.85", linewidth=0.6, zorder=0)
    axes.set(title="Weights along the columns", xlabel="Column", ylabel="Weight")
    axes.legend(frameon=False, ncols=3)


def eigenpicture(axes: Axes, values: Floats, shape: tuple[int, int, int], title: str) -> None:
    picture = values.reshape(shape)
    picture = (picture - picture.min()) / (np.ptp(picture) or 1)
    axes.imshow(picture if shape[2] == 3 else picture.mean(axis=2), cmap="gray")
    axes.set_title(title, fontsize=9, fontweight="normal")
    axes.set_axis_off()


def coordinates(explanation: Explanation) -> Floats:
    return np.array([(point.x, point.y) for point in explanation.shown_rows.points]).reshape(-1, 2)


def axis_name(explanation: Explanation, component: int) -> str:
    return f"PC{component + 1} ({explanation.shares[component]:.1%})"


def _frame(axes: Axes, explanation: Explanation, title: str, xy: Floats) -> None:
    """A square with the same unit on both axes, so that distances and angles are true."""
    x, y = (xy.min(axis=0) + xy.max(axis=0)) / 2
    reach = 0.56 * np.ptp(xy, axis=0).max() or 1
    axes.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach), aspect="equal")
    second = axis_name(explanation, 1) if explanation.solution.k > 1 else "(no second component)"
    axes.set(title=title, xlabel=axis_name(explanation, 0), ylabel=second)
    axes.axhline(0, color="0.88", linewidth=0.6, zorder=0)
    axes.axvline(0, color="0.88", linewidth=0.6, zorder=0)


def _amounts(groups: NDArray[Any]) -> Floats | None:
    amounts = np.array([_number(group) for group in groups])
    return amounts if np.isfinite(amounts).mean() > 0.5 else None


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
