"""All that `explain` has to say, before it takes a form.

*Weights* are a component's unit vector. *Loadings* are the weights times the root of the eigenvalue.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pcacli.errors import Note, counted
from pcacli.pca.adequacy import Adequacy
from pcacli.pca.arrays import Floats, Indices
from pcacli.pca.monitor import Monitor
from pcacli.pca.solution import Solution

LEADING = 10  # components whose weights are always at hand
MOST_GROUPS = 20  # that a plot tells apart


class RowName(NamedTuple):
    line: int | None  # a transposed table's rows have none
    labels: tuple[str, ...]

    def __str__(self) -> str:
        if self.line is None:
            return ", ".join(self.labels)
        return f"{', '.join(self.labels)} (line {self.line})" if self.labels else f"line {self.line}"


class Unusual(NamedTuple):
    """A row far from the others, and how far."""

    name: RowName
    t2: float
    spe: float
    outlier: bool
    cause: str
    excess: float  # the larger of the two, over its limit


class Association(NamedTuple):
    """Of a carried column with each component; NaN where it has no value."""

    name: str
    measure: str
    values: Floats
    is_second: bool = False  # of whole numbers as groups, beside their correlation


class Recall(NamedTuple):
    neighbours: int
    queries: int  # the rows that looked for theirs
    by_k: dict[int, float]


class Grouping(NamedTuple):
    """The drawn rows by a label: in groups, or by their amounts."""

    title: str
    names: list[str]
    codes: Indices  # each row's place among the names; -1 for none
    amounts: Floats | None = None

    @classmethod
    def of(cls, title: str, names: list[str], codes: Indices, numbers: Floats | None) -> Grouping:
        """With the names in the order that a reader expects: day 2 before day 10."""
        keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()) for name in names]
        order = np.argsort(keys if numbers is None else numbers, kind="stable")
        return cls(title, [names[at] for at in order.tolist()], np.append(order.argsort(), -1)[codes])


@dataclass(eq=False)
class ShownRows:
    """The rows that a plot or a page shows."""

    names: list[RowName] = field(default_factory=list)
    scores: Floats = field(default_factory=lambda: np.empty((0, 0)))  # on the leading components
    drawn_from: int = 0  # how many rows they are a sample of
    colours: Grouping | None = None
    shapes: Grouping | None = None
    unusual: list[Unusual] = field(default_factory=list)
    monitor: Monitor | None = None  # that judged those


class Advice(NamedTuple):
    k: int
    by_rule: dict[str, int | None]  # None where a rule has no answer
    wanted_share: float  # that the variance rule aims for
    thresholds: Floats | None  # of parallel analysis

    def rules(self) -> list[tuple[str, int]]:
        """Each rule that has an answer, in words, with that answer."""
        words = {
            "variance": f"{100 * self.wanted_share:g}% of the variance",
            "kaiser": "Kaiser",
            "elbow": "elbow",
            "parallel": "parallel analysis",
        }
        return [(words[rule], k) for rule, k in self.by_rule.items() if k is not None]


@dataclass(eq=False)
class Explanation:
    """What every renderer takes."""

    file: str
    row_count: int
    rows_used: int
    columns: tuple[str, ...]
    labels: tuple[str, ...]
    solution: Solution
    k: int  # the components that the text, the plots and the page describe
    rotated: Solution | None  # those, if they are rotated
    shown: int  # how many to list by their variance, and for programs
    advice: Advice
    picture_shape: tuple[int, int, int] | None  # where each component is a picture
    pitfalls: list[str] = field(default_factory=list)
    adequacy: Adequacy | None = None
    recall: Recall | None = None
    associations: list[Association] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    shown_rows: ShownRows = field(default_factory=ShownRows)

    @property
    def view(self) -> Solution:
        """What the plots and the associations are of."""
        return self.rotated or self.solution

    @property
    def spectrum(self) -> Floats:
        return self.solution.known_eigenvalues

    @property
    def shares(self) -> Floats:
        return self.spectrum / self.solution.scaling.total_variance

    @property
    def cumulative(self) -> Floats:
        return np.minimum(self.shares.cumsum(), 1)

    @property
    def contributions(self) -> Floats:
        """Of each column to each component, in per cent."""
        return 100 * self.solution.components**2

    @property
    def communalities(self) -> Floats:
        """The share of each column's variance that the k components hold. A rotation does not change it."""
        return np.minimum(np.square(self.solution.correlations[: self.k]).sum(axis=0), 1)

    def drivers(self, component: int, most: int) -> list[tuple[str, float]]:
        """The columns with the largest weights, or rotated loadings, down to half of the largest."""
        values = (self.rotated.loadings if self.rotated else self.solution.components)[component]
        sizes = np.abs(values)
        largest = np.argsort(-(sizes / sizes.max()).round(9), kind="stable")[:most]
        return [(self.columns[at], values[at]) for at in largest if 2 * sizes[at] >= sizes[largest[0]]]

    def advice_in_words(self) -> list[str]:
        k = self.advice.k
        if k == 0:
            return [
                "Keep none: no component stands out from chance, so a PCA will not simplify these columns."
            ]
        they_hold = "it holds" if k == 1 else "they hold"
        keep = f"Keep {counted(k, 'component')} to describe the data"
        sentences = [f"{keep}: {they_hold} {self.cumulative[k - 1]:.1%} of the variance."]
        by_variance = self.advice.by_rule["variance"]
        if by_variance and by_variance > k:
            sentences.append(f"To lose little of it, keep {by_variance}.")
        return sentences
