"""Plots on the plane of two components: scores, the biplot and the circle of correlations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Polygon

from pcacli.errors import UsageError, counted
from pcacli.options import ExplainOptions
from pcacli.pca.arrays import Floats
from pcacli.report.escape import all_abridged
from pcacli.report.explanation import Explanation
from pcacli.report.figures.canvas import COLOURS
from pcacli.report.figures.marks import Marks
from pcacli.report.figures.placing import NamedPoint, place_names

_MOST_NAMED_ROWS = 60
_MOST_ARROWS = 16
_ARROW_COLOUR = "#7A1F00"
_LEVEL = 0.95


def axis_name(explanation: Explanation, component: int) -> str:
    view = explanation.view
    if component >= view.k:
        return "(no second component)"
    return f"{view.score_names[component]} ({view.score_shares[component]:.1%})"


@dataclass(eq=False)
class Plane:
    """Each plot returns the names that it wants placed, which has to wait until the layout is settled."""

    explanation: Explanation
    pair: list[int]
    has_ellipses: bool

    @classmethod
    def of(cls, explanation: Explanation, options: ExplainOptions) -> Plane:
        view = explanation.view
        if max(options.pcs) > max(view.k, 2):
            there = f"there {'is' if view.k == 1 else 'are'} only {counted(view.k, 'component')}"
            raise UsageError(f"--pcs asks for {view.score_prefix}{max(options.pcs)}, but {there}", "see -k")
        return cls(explanation, [number - 1 for number in options.pcs], options.ellipses)

    @cached_property
    def marks(self) -> Marks:
        return Marks.of(self.explanation.shown_rows)

    @cached_property
    def rows(self) -> Floats:
        scores = self.explanation.shown_rows.scores
        return self._on_plane(scores) if len(scores) else np.empty((0, 2))

    def scores(self, axes: Axes) -> list[NamedPoint]:
        self._frame(axes)
        self._draw_rows(axes, strength=1)
        return self._named_rows()

    def biplot(self, axes: Axes) -> list[NamedPoint]:
        self._frame(axes)
        self._draw_rows(axes, strength=0.55)
        tips = self._on_plane(self.explanation.view.loadings.T)
        if self.rows.any() and tips.any():
            tips *= 0.9 * np.quantile(np.hypot(*self.rows.T), 0.99) / np.hypot(*tips.T).max()
        named = _draw_arrows(axes, self.explanation.columns, tips)
        axes.update_datalim([(0, 0), *((1.35 * x, 1.2 * y) for _, x, y in named)])
        axes.autoscale()
        return named

    def circle(self, axes: Axes) -> list[NamedPoint]:
        self._frame(axes)
        axes.add_patch(Circle((0, 0), 1, fill=False, color="0.6", linewidth=0.7))
        axes.update_datalim([(-1.12, -1.05), (1.12, 1.05)])
        axes.margins(0.02)
        axes.autoscale()
        named = _draw_arrows(
            axes, self.explanation.columns, self._on_plane(self.explanation.view.score_correlations.T)
        )
        found = [
            own
            for own in self.explanation.associations
            if own.measure == "r" and len(own.values) > max(self.pair)
        ]
        if found:
            tips = np.nan_to_num([own.values[self.pair] for own in found])
            named += _draw_arrows(
                axes, [own.name for own in found], tips, color=COLOURS[0], linestyle=(0, (3, 2))
            )
        return named

    def caption(self, has_rows: bool, has_arrows: bool) -> list[str]:
        """What the plot cannot show by itself."""
        sentences = []
        drawn_from = self.explanation.shown_rows.drawn_from
        if has_rows and len(self.rows) < drawn_from:
            sentences.append(f"The points are a sample of {len(self.rows):,} of the {drawn_from:,} rows.")
        if has_arrows and len(self.explanation.columns) > _MOST_ARROWS:
            sentences.append(
                f"The longest {_MOST_ARROWS} of {len(self.explanation.columns):,} arrows are drawn."
            )
        return sentences

    def _on_plane(self, values: Floats) -> Floats:
        return np.pad(values, ((0, 0), (0, 1)))[:, self.pair]

    def _frame(self, axes: Axes) -> None:
        """With the same unit on both axes, so that distances and angles are true."""
        across, up = (axis_name(self.explanation, component) for component in self.pair)
        axes.set(xlabel=across, ylabel=up)
        axes.set_aspect("equal", adjustable="datalim")
        axes.margins(0.12 if 0 < len(self.rows) <= _MOST_NAMED_ROWS else 0.05)
        axes.axhline(0, color="0.88", linewidth=0.6, zorder=0)
        axes.axvline(0, color="0.88", linewidth=0.6, zorder=0)

    def _draw_rows(self, axes: Axes, strength: float) -> None:
        """The commonest marker first, so that rare ones lie on top."""
        marks = self.marks
        count = len(self.rows)
        side = axes.get_figure(root=True).get_size_inches().min()  # type: ignore[union-attr]
        size = np.clip(3000 / max(count, 1), 6, 26) * min(side / 4.4, 1) * strength**0.5
        alpha = strength * (0.9 if count < 1000 else 0.6)
        for marker in sorted(dict.fromkeys(marks.markers), key=lambda marker: -marks.markers.count(marker)):
            rows = [at for at, own in enumerate(marks.markers) if own == marker]
            colours = [marks.colours[at] for at in rows]
            axes.scatter(*self.rows[rows].T, c=colours, marker=marker, s=size, alpha=alpha, linewidths=0)  # type: ignore[misc]
        for group in range(marks.groups.max(initial=-1) + 1) if self.has_ellipses else []:
            rows = np.flatnonzero(marks.groups == group).tolist()
            if len(rows) >= 3:
                colour = marks.colours[rows[0]]
                axes.add_patch(Polygon(_ellipse(self.rows[rows]), fill=False, color=colour, linewidth=0.8))

    def _named_rows(self) -> list[NamedPoint]:
        """Where there are few, by the first label that tells most of them apart."""
        rows = self.explanation.shown_rows.names
        for names in zip(*(row.labels for row in rows), strict=True) if len(rows) <= _MOST_NAMED_ROWS else []:
            if 2 * len(set(names)) > len(names):
                named = map(NamedPoint, all_abridged(names, 20), *self.rows.T, strict=True)
                return sorted(named, key=lambda point: -np.hypot(point.x, point.y))
        return []


def name_rows(axes: Axes, rows: list[NamedPoint], font: float) -> None:
    place_names(axes, rows, (3, 9), fontsize=max(font - 2, 5.5), color="0.25")


def name_arrows(axes: Axes, tips: list[NamedPoint], font: float) -> None:
    backing = {"fc": "white", "ec": "none", "alpha": 0.7, "pad": 0.3}
    place_names(axes, tips, (3, 10, 18, 28, 40, 54, 70), fontsize=font - 1, color=_ARROW_COLOUR, bbox=backing)


def _draw_arrows(axes: Axes, names: Sequence[str], tips: Floats, **style: Any) -> list[NamedPoint]:
    lengths = np.hypot(*tips.T)
    longest = [at for at in np.argsort(-lengths, kind="stable")[:_MOST_ARROWS].tolist() if lengths[at] > 0]
    arrow = {
        "arrowstyle": "-|>",
        "color": _ARROW_COLOUR,
        "linewidth": 0.8,
        "shrinkA": 0,
        "shrinkB": 0,
    } | style
    for x, y in tips[longest]:
        axes.annotate("", (x, y), (0, 0), arrowprops=arrow)
    short_names = all_abridged([names[at] for at in longest], 24)
    return [NamedPoint(name, *tips[at]) for name, at in zip(short_names, longest, strict=True)]


def _ellipse(points: Floats) -> Floats:
    """The outline that holds 95% of a normal group with this mean and covariance."""
    radius = np.sqrt(-2 * np.log(1 - _LEVEL))
    variances, directions = np.linalg.eigh(np.cov(points.T))
    angles = np.linspace(0, 2 * np.pi, 120)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return points.mean(axis=0) + radius * (circle * np.sqrt(variances.clip(min=0))) @ directions.T
