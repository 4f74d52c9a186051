"""A check's rows by T² and SPE, with both limits."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from pcacli.errors import counted
from pcacli.gate.verdict import Verdict
from pcacli.pca.arrays import Floats
from pcacli.pca.monitor import Judged
from pcacli.report.escape import abridged, all_abridged
from pcacli.report.figures.canvas import COLOURS, new_figure, saved, styled, suffix_of
from pcacli.report.figures.placing import NamedPoint, place_names

_MOST_POINTS = 5000
_MOST_NAMES = 10
_LINEAR_REACH = 10  # limits; further rows would press all the rest into a corner
_LIMIT: Any = {"color": "0.25", "linewidth": 0.9}


class NamedRow(NamedTuple):
    name: str
    t2: float
    spe: float


def draw_distances(
    verdict: Verdict, level: float, sample: Judged, worst: Sequence[NamedRow], path: str
) -> bytes:
    """The `worst` rows are drawn whether or not they are in the sample."""
    drawn = slice(None, None, -(-len(sample.t2) // _MOST_POINTS) or 1)
    t2 = np.append(sample.t2[drawn], [row.t2 for row in worst])
    spe = np.append(sample.spe[drawn], [row.spe for row in worst])
    is_flagged = np.append(sample.outlier[drawn], np.ones(len(worst), bool))
    with styled():
        figure = new_figure(7, 5.4)
        axes = figure.add_subplot()
        size = float(np.clip(3000 / max(len(t2), 1), 5, 22))
        dots: Any = {"s": size, "linewidths": 0, "clip_on": False}
        axes.scatter(
            t2[~is_flagged], spe[~is_flagged], color=COLOURS[0], alpha=0.6, label="within the limits", **dots
        )
        axes.scatter(t2[is_flagged], spe[is_flagged], color=COLOURS[5], marker="D", label="flagged", **dots)
        _draw_limits(axes, verdict, level)
        _frame(axes, "x", t2, verdict.t2_limit)
        _frame(axes, "y", spe, verdict.spe_limit)
        axes.set(title=_title(verdict, len(sample.t2[drawn])))
        if not spe.any():
            axes.set(ylim=(0, 1), yticks=[0])  # the components span all the columns
        axes.set(xlabel="T²: how far out along the components", ylabel="SPE: how far off them")
        figure.legend(loc="outside lower center", ncols=4, frameon=False, markerscale=(22 / size) ** 0.5)

        figure.draw_without_rendering()  # names can be placed only once the layout is known
        figure.set_layout_engine("none")
        names = all_abridged([row.name for row in worst[:_MOST_NAMES]], 28)
        points = [NamedPoint(name, row.t2, row.spe) for name, row in zip(names, worst, strict=False)]
        place_names(axes, points, (4, 14, 26), fontsize=8)
        return saved(figure, suffix_of(path))


def _draw_limits(axes: Axes, verdict: Verdict, level: float) -> None:
    of = f"{100 * level:g}% limit of"
    axes.axvline(verdict.t2_limit, linestyle="--", label=f"{of} T², {verdict.t2_limit:.4g}", **_LIMIT)
    axes.axhline(verdict.spe_limit, linestyle=":", label=f"{of} SPE, {verdict.spe_limit:.4g}", **_LIMIT)


def _frame(axes: Axes, axis: str, values: Floats, limit: float) -> None:
    """Linear or, if some rows lie far past the limit, logarithmic from about there."""
    furthest = values.max(initial=limit)
    if furthest <= _LINEAR_REACH * limit:
        axes.set(**{f"{axis}lim": (0, 1.12 * furthest)})
        return
    getattr(axes, f"set_{axis}scale")("symlog", linthresh=10 ** np.floor(np.log10(limit)))
    axes.set(**{f"{axis}lim": (0, furthest * (furthest / limit) ** 0.15)})
    ruler = getattr(axes, f"{axis}axis")
    ruler.set_major_formatter(
        FuncFormatter(lambda value, _: f"{value:,.0f}" if 1 <= value < 1e7 else f"{value:g}")
    )
    ruler.set_minor_formatter(NullFormatter())


def _title(verdict: Verdict, drawn: int) -> str:
    name = abridged(os.path.basename(verdict.file) or verdict.file, 50)
    title = (
        f"{name} passed" if verdict.passed else f"{name} failed: {counted(len(verdict.findings), 'finding')}"
    )
    title += f"; {verdict.flagged:,} of {counted(verdict.checked, 'row')} flagged"
    if drawn < verdict.checked:
        title += f"\nThe worst are drawn, and a random sample of {drawn:,}"
    return title
