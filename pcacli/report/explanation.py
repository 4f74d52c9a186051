"""All that `explain` has to say, before it takes a form."""

from dataclasses import dataclass, field
from statistics import median_low
from typing import NamedTuple

import numpy as np

from pcacli.errors import Note, counted
from pcacli.pca.monitor import Monitor
from pcacli.pca.rows import Floats
from pcacli.pca.solution import Solution

LEADING = 10  # components whose weights are always at hand


class RowName(NamedTuple):
    line: int
    labels: tuple[str, ...]

    def __str__(self) -> str:
        return f"{', '.join(self.labels)} (line {self.line})" if self.labels else f"line {self.line}"


class Point(NamedTuple):
    name: RowName
    group: str
    x: float
    y: float


class Unusual(NamedTuple):
    name: RowName
    t2: float
    spe: float
    outlier: bool
    cause: str
    excess: float  # the larger of the two, over its limit


@dataclass(eq=False)
class Explanation:
    file: str
    facts: list[str]
    rows: int
    rows_used: int
    columns: tuple[str, ...]
    labels: tuple[str, ...]
    model: Solution
    spectrum: Floats  # every eigenvalue that is known
    shown: int  # how many of them to report
    share: float  # that the variance rule aims for
    suggested: dict[str, int | None]
    pitfalls: list[str]
    picture_shape: tuple[int, int, int] | None  # where each component is a picture
    notes: list[Note] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    plottable: int = 0  # the rows that the points were sampled from
    color_by: str | None = None
    unusual: list[Unusual] = field(default_factory=list)
    monitor: Monitor | None = None

    @property
    def shares(self) -> Floats:
        return self.spectrum / self.model.scaling.total_variance

    @property
    def cumulative(self) -> Floats:
        return np.minimum(self.shares.cumsum(), 1)

    def weights(self, correlations: bool) -> Floats:
        return (self.model.correlations if correlations else self.model.components)[: self.shown]

    def drivers(self, component: int, most: int) -> list[tuple[str, float]]:
        """The columns with the largest weights, down to half of the largest."""
        weights = self.model.components[component]
        order = np.argsort(-np.abs(weights).round(9), kind="stable")[:most]
        return [
            (self.columns[at], weights[at]) for at in order if 2 * abs(weights[at]) >= abs(weights[order[0]])
        ]

    def rules(self) -> list[tuple[str, int]]:
        names = {
            "variance": f"{100 * self.share:g}% of the variance",
            "kaiser": "Kaiser",
            "elbow": "elbow",
            "parallel": "parallel analysis",
        }
        return [(names[rule], k) for rule, k in self.suggested.items() if k is not None]

    def advice(self) -> str:
        """Parallel analysis is the best of the rules; without it, the middle one is safest."""
        counts = sorted(k for _, k in self.rules())
        k = self.suggested.get("parallel")
        if k == 0:
            return "No component stands out from chance: a PCA will not simplify these columns."
        k = k or (median_low(counts) if counts else self.model.k)
        holds = f"{'it holds' if k == 1 else 'they hold'} {self.cumulative[k - 1]:.1%} of the variance"
        advice = f"Keep {counted(k, 'component')} to describe the data: {holds}."
        most = self.suggested["variance"]
        return advice + f" To lose little of it, keep {most}." * bool(most and most > k)
