"""Each component's share of the variance, beside what chance gives."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from pcacli.report.explanation import Explanation
from pcacli.report.figures.canvas import COLOURS

_MOST_BARS = 20


def scree(axes: Axes, explanation: Explanation) -> None:
    k = explanation.k
    shares = 100 * explanation.shares[: max(_MOST_BARS, min(k + 2, 2 * _MOST_BARS))]
    numbers = np.arange(1, len(shares) + 1)
    kept = f"first {k}: {explanation.cumulative[k - 1]:.1%}"
    axes.bar(numbers[:k], shares[:k], color=COLOURS[0], label=kept)
    axes.bar(numbers[k:], shares[k:], color="#A9CCE3")
    if (thresholds := explanation.advice.thresholds) is not None:
        by_chance = 100 * thresholds[: len(shares)] / explanation.solution.scaling.total_variance
        line = {"color": COLOURS[5], "linewidth": 1, "markersize": 3, "label": "parallel analysis"}
        axes.plot(numbers[: len(by_chance)], by_chance, "o--", **line)  # type: ignore[arg-type]
    across = "Component"
    if len(shares) < len(explanation.shares):
        across += f" (first {len(shares)} of {len(explanation.shares):,})"
    axes.set(xlabel=across, ylabel="Share of the variance", xlim=(0.3, len(shares) + 0.7))
    axes.margins(y=0.25)  # for the legend
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}%"))
    axes.legend(loc="upper right", frameon=False)
