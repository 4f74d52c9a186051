"""The plots themselves: scree, scores, biplot, and components that are curves or pictures."""

from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pcacli.pca.rows import Floats
from pcacli.report import placing as labels
from pcacli.report.escape import visible
from pcacli.report.explanation import Explanation

# Okabe and Ito's colours, which stay apart under colour blindness; shapes carry the groups in grey print.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999")
_SHAPES = "os^DvPX."
_MOST_BARS, _MOST_NAMES, _MOST_ARROWS = 20, 60, 16
_LEAST_FOR_CURVES = 50


def scree(axes: Axes, explanation: Explanation) -> None:
    shares = 100 * explanation.shares[:_MOST_BARS]
    numbers = np.arange(1, len(shares) + 1)
    axes.bar(numbers, shares, color=COLOURS[0], label="each component")
    axes.plot(
        numbers, shares.cumsum(), "o-", color=COLOURS[5], markersize=3.5, linewidth=1, label="cumulative"
    )
    some = f" (first {len(shares)} of {len(explanation.shares):,})" * (len(shares) < len(explanation.shares))
    axes.set(
        title="Scree",
        xlabel=f"Component{some}",
        ylabel="Share of the variance",
        xlim=(0.3, len(shares) + 0.7),
    )
    axes.set_ylim(0, 1.08 * shares.sum())
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter())
    axes.legend(loc="center right", frameon=False)


def scores(axes: Axes, explanation: Explanation) -> None:
    xy = coordinates(explanation)
    _plane(axes, explanation, "Scores", xy)
    style = {"s": np.clip(3000 / len(xy), 4, 22), "linewidths": 0, "alpha": 0.85 if len(xy) < 1000 else 0.5}
    groups = np.array([point.group.strip() for point in explanation.points], object)
    common = sorted(name for name, _ in Counter(groups.tolist()).most_common(len(COLOURS)))
    title = visible(explanation.color_by or "", 30)
    if len(set(groups)) > len(COLOURS) and (amounts := _amounts(groups)) is not None:
        dots = axes.scatter(xy[:, 0], xy[:, 1], c=amounts, cmap="viridis", plotnonfinite=True, **style)
        axes.figure.colorbar(
            dots, cax=axes.inset_axes((0.15, -0.19, 0.7, 0.035)), label=title, location="bottom"
        )
        return
    if len(set(groups)) > len(COLOURS):
        common = sorted(name for name, _ in Counter(groups.tolist()).most_common(len(COLOURS) - 1))
    members = [(visible(name, 24) or "(none)", groups == name) for name in common]
    members += [("others", rest)] if (rest := ~np.isin(groups, common)).any() else []
    handles = [
        axes.scatter(*xy[chosen].T, color=colour, marker=shape, **style)
        for (_, chosen), colour, shape in zip(members, COLOURS, _SHAPES, strict=False)
    ]
    if explanation.color_by:
        below: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.13), "ncols": 3, "frameon": False}
        axes.legend(
            handles, [name for name, _ in members], title=title, markerscale=(25 / style["s"]) ** 0.5, **below
        )


def name_rows(axes: Axes, explanation: Explanation) -> None:
    """Where there are few rows, by the first label that tells most of them apart."""
    points = explanation.points
    if len(points) <= _MOST_NAMES:
        for names in zip(*(point.name.labels for point in points), strict=True):
            if 2 * len(set(names)) > len(names):
                spots = [
                    (visible(name, 20), point.x, point.y) for name, point in zip(names, points, strict=True)
                ]
                labels.place(
                    axes, sorted(spots, key=lambda spot: -np.hypot(*spot[1:])), (3,), fontsize=7, color="0.25"
                )
                return


def biplot(axes: Axes, explanation: Explanation) -> list[tuple[str, float, float]]:
    """Returns the arrows' names and tips, to be placed once the layout is settled."""
    model, xy = explanation.model, coordinates(explanation)
    tips = np.zeros((len(explanation.columns), 2))
    tips[:, : model.k] = (model.components[:2] * np.sqrt(model.eigenvalues[:2, None])).T
    lengths = np.hypot(*tips.T)
    longest = _clearest(tips, lengths)
    tips *= (0.9 * np.quantile(np.hypot(*xy.T), 0.99) if xy.any() else 1) / lengths.max()
    some = f" ({len(longest)} strong columns of {len(tips):,})" * (len(tips) > _MOST_ARROWS)
    _plane(axes, explanation, f"Biplot{some}", np.vstack([xy, 1.45 * tips[longest], [[0, 0]]]))
    axes.scatter(
        xy[:, 0],
        xy[:, 1],
        s=np.clip(2000 / max(len(xy), 1), 3, 12),
        color="0.75",
        linewidths=0,
        rasterized=len(xy) > 1000,
    )
    for at in longest:
        arrow = {"arrowstyle": "-|>", "color": COLOURS[5], "linewidth": 1, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", tuple(tips[at]), (0, 0), arrowprops=arrow)
    return [(visible(explanation.columns[at], 24), tips[at, 0], tips[at, 1]) for at in longest]


def _clearest(tips: Floats, lengths: Floats) -> list[int]:
    """All of a few arrows. Of many, the longest in each direction, so that they do not bunch."""
    order = [at for at in np.argsort(-lengths, kind="stable").tolist() if lengths[at] > 0]
    if len(tips) <= _MOST_ARROWS:
        return order
    sectors = (np.arctan2(*tips.T) // np.radians(15)).tolist()
    first_in_sector = {sectors[at]: at for at in reversed(order) if 4 * lengths[at] > lengths[order[0]]}
    return sorted(first_in_sector.values(), key=lambda at: -lengths[at])[:_MOST_ARROWS]


def wavelengths(explanation: Explanation) -> Floats | None:
    """The columns' names as numbers, where they are many and nearly all in order: a spectrum or a series."""
    if len(explanation.columns) < _LEAST_FOR_CURVES:
        return None
    values = np.array([_number(name) for name in explanation.columns])
    steps = np.diff(values)
    return values if max(np.mean(steps > 0), np.mean(steps < 0)) > 0.95 else None


def curves(axes: Axes, explanation: Explanation, positions: Floats) -> None:
    for at, weights in enumerate(explanation.model.components[:3]):
        axes.plot(positions, weights, color=COLOURS[at], linewidth=1, label=_axis_name(explanation, at))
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
    return np.array([(point.x, point.y) for point in explanation.points]).reshape(-1, 2)


def _plane(axes: Axes, explanation: Explanation, title: str, xy: Floats) -> None:
    """A square frame with the same unit on both axes, so that distances and angles are true."""
    middle, reach = (xy.min(axis=0) + xy.max(axis=0)) / 2, 0.56 * np.ptp(xy, axis=0).max() or 1
    axes.set(
        xlim=(middle[0] - reach, middle[0] + reach),
        ylim=(middle[1] - reach, middle[1] + reach),
        aspect="equal",
    )
    second = _axis_name(explanation, 1) if explanation.model.k > 1 else "(no second component)"
    axes.set(title=title, xlabel=_axis_name(explanation, 0), ylabel=second)
    axes.axhline(0, color="0.88", linewidth=0.6, zorder=0)
    axes.axvline(0, color="0.88", linewidth=0.6, zorder=0)


def _axis_name(explanation: Explanation, at: int) -> str:
    return f"PC{at + 1} ({explanation.shares[at]:.1%})"


def _amounts(groups: np.ndarray) -> Floats | None:
    amounts = np.array([_number(group) for group in groups])
    return amounts if np.isfinite(amounts).mean() > 0.5 else None


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
