"""All that `explain` has to say, before it takes a form."""

from dataclasses import dataclass, field
from statistics import median_low
from typing import NamedTuple

import numpy as np

from pcacli.errors import Note, counted
from pcacli.pca.arrays import Floats
from pcacli.pca.monitor import Monitor
from pcacli.pca.solution import Solution, component_names

LEADING = 10  # components whose loadings are always at hand


class RowName(NamedTuple):
    line: int
    labels: tuple[str, ...]

    def __str__(self) -> str:
        return f"{', '.join(self.labels)} (line {self.line})" if self.labels else f"line {self.line}"


class Point(NamedTuple):
    """A row on the plane of the first two components."""

    name: RowName
    group: str
    x: float
    y: float


class Unusual(NamedTuple):
    """A row far from the others, and how far."""

    name: RowName
    t2: float
    spe: float
    outlier: bool
    cause: str
    excess: float  # the larger of the two, over its limit


class Variance(NamedTuple):
    component: str
    eigenvalue: float
    share: float
    cumulative: float


@dataclass(eq=False)
class ShownRows:
    """The rows that a plot or a page shows."""

    points: list[Point] = field(default_factory=list)
    drawn_from: int = 0  # how many rows the points are a sample of
    color_by: str | None = None
    unusual: list[Unusual] = field(default_factory=list)
    monitor: Monitor | None = None  # that judged those


@dataclass(eq=False)
class Explanation:
    """What every renderer takes."""

    file: str
    row_count: int
    rows_used: int
    columns: tuple[str, ...]
    labels: tuple[str, ...]
    solution: Solution
    shown: int  # how many components to report
    wanted_share: float  # that the variance rule aims for
    suggested: dict[str, int | None]
    pitfalls: list[str]
    picture_shape: tuple[int, int, int] | None  # where each component is a picture
    facts: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    shown_rows: ShownRows = field(default_factory=ShownRows)

    @property
    def spectrum(self) -> Floats:
        """Every eigenvalue that is known."""
        whole = self.solution.spectrum
        return self.solution.eigenvalues if whole is None else whole

    @property
    def shares(self) -> Floats:
        return self.spectrum / self.solution.scaling.total_variance

    @property
    def cumulative(self) -> Floats:
        return np.minimum(self.shares.cumsum(), 1)

    def variances(self, count: int) -> list[Variance]:
        """Of the first so many components."""
        figures = (self.spectrum.tolist(), self.shares.tolist(), self.cumulative.tolist())
        return list(map(Variance, component_names(count), *figures, strict=False))

    def loadings(self, as_correlations: bool) -> Floats:
        loadings = self.solution.correlations if as_correlations else self.solution.components
        return loadings[: self.shown]

    def drivers(self, component: int, most: int) -> list[tuple[str, float]]:
        """The columns with the largest loadings, down to half of the largest."""
        loadings = self.solution.components[component]
        sizes = np.abs(loadings)
        largest = np.argsort(-sizes.round(9), kind="stable")[:most]
        return [(self.columns[at], loadings[at]) for at in largest if 2 * sizes[at] >= sizes[largest[0]]]

    def rules(self) -> list[tuple[str, int]]:
        """Each rule that has an answer, in words, with that answer."""
        words = {
            "variance": f"{100 * self.wanted_share:g}% of the variance",
            "kaiser": "Kaiser",
            "elbow": "elbow",
            "parallel": "parallel analysis",
        }
        return [(words[rule], k) for rule, k in self.suggested.items() if k is not None]

    def advice(self) -> str:
        """Parallel analysis is the best of the rules; without it, the middle one is safest."""
        k = self.suggested.get("parallel")
        if k == 0:
            return "No component stands out from chance: a PCA will not simplify these columns."
        if k is None:
            answers = [answer for _, answer in self.rules()]
            k = median_low(answers) if answers else self.solution.k
        they_hold = "it holds" if k == 1 else "they hold"
        advice = f"Keep {counted(k, 'component')} to describe the data: "
        advice += f"{they_hold} {self.cumulative[k - 1]:.1%} of the variance."
        by_variance = self.suggested["variance"]
        if by_variance and by_variance > k:
            advice += f" To lose little of it, keep {by_variance}."
        return advice
