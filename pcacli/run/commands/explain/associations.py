"""Relate carried columns to the components, in one pass: numbers by correlation, and groups by η²."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.data.labels import Groups, Label
from pcacli.data.names import names_picked
from pcacli.pca.arrays import Floats, joined
from pcacli.pca.solution import Solution
from pcacli.report.explanation import Association
from pcacli.run.related import label_of

_MOST_GROUPS = 10_000
_CLASSES = range(3, 13)  # two have a correlation that says the same
_ROWS_TO_TELL_BY = 100


@dataclass(eq=False)
class _OfNumbers:
    """Weighted sums over the rows that have a value."""

    sums: Floats  # of 1, x and x², then for each component of s, s² and xs

    @classmethod
    def of(cls, numbers: Floats, origin: float, scores: Floats, weights: Floats) -> _OfNumbers:
        """`origin` keeps large values from losing their digits."""
        has_value = ~np.isnan(numbers)
        x = numbers[has_value] - origin
        scores = scores[has_value]
        weights = weights[has_value]
        of_x = [weights.sum(), weights @ x, weights @ x**2]
        return cls(np.concatenate([of_x, weights @ scores, weights @ scores**2, (weights * x) @ scores]))

    def add(self, later: _OfNumbers) -> None:
        self.sums += later.sums

    def association(self, name: str) -> Association:
        weight, x, xx = self.sums[:3]
        s, ss, xs = self.sums[3:].reshape(3, -1)
        spreads = _unless_rounding(xx - x**2 / weight, xx) * _unless_rounding(ss - s**2 / weight, ss)
        return Association(name, "r", np.clip((xs - x * s / weight) / np.sqrt(spreads), -1, 1))


@dataclass(eq=False)
class _OfGroups:
    sums: dict[str, Floats]  # each group's rows, weight, and weighted sum of each score
    squares: Floats

    @classmethod
    def of(cls, groups: Groups, scores: Floats, weights: Floats) -> _OfGroups:
        weights = np.where(groups.codes >= 0, weights, 0)
        sums = np.zeros((len(groups.names) + 1, 2 + scores.shape[1]))
        for at, term in enumerate(np.vstack([np.sign(weights), weights, weights * scores.T])):
            sums[:, at] = np.bincount(groups.codes + 1, term, len(sums))
        return cls(dict(zip(groups.names, sums[1:], strict=True)), weights @ scores**2)

    def add(self, later: _OfGroups) -> None:
        self.squares += later.squares
        if len(self.sums) <= _MOST_GROUPS:
            for name, sums in later.sums.items():
                self.sums[name] = self.sums.get(name, 0) + sums

    def association(self, name: str) -> Association:
        """It has no value where each row is a group of its own, or all are in one."""
        sums = np.array([own for own in self.sums.values() if own[0]])
        if not 2 <= len(sums) <= _MOST_GROUPS or (sums[:, 0] == 1).all():
            return Association(name, "η²", np.full(len(self.squares), np.nan))
        weights = sums[:, 1:2]
        scores = sums[:, 2:]
        of_mean = scores.sum(axis=0) ** 2 / weights.sum()
        between = (scores**2 / weights).sum(axis=0) - of_mean
        return Association(
            name, "η²", np.clip(between / _unless_rounding(self.squares - of_mean, self.squares), 0, 1)
        )


type _Sums = _OfNumbers | _OfGroups


def associations_of(rows: Dataset, solution: Solution, supplementary: Sequence[str]) -> list[Association]:
    """Of those columns, and of a sample sheet's. A row without a value is left out for that column only."""
    wanted = names_picked(supplementary, (*rows.source.names, *rows.roles.joined), "--supplementary")
    names = [name for name in rows.roles.labels if name in wanted or name in rows.roles.joined]
    labels = [label_of(rows, name) for name in names]
    readings = _readings(rows, labels)
    if not readings:
        return []
    sums = rows.gather(partial(_sum_up, solution, readings), _merged, "relating")
    with np.errstate(divide="ignore", invalid="ignore"):
        found = [own.association(reading.label.name) for own, reading in zip(sums, readings, strict=True)]
    return [
        association._replace(is_second=reading.is_second)
        for association, reading, own in zip(found, readings, sums, strict=True)
        if not reading.is_second or (len(own.sums) in _CLASSES and not np.isnan(association.values).all())
    ]


class _Reading(NamedTuple):
    label: Label
    origin: float | None  # its first number; None to take it as groups
    is_second: bool = False  # batches 1, 2 and 3 may be amounts or classes, so they are taken as both


def _readings(rows: Dataset, labels: list[Label]) -> list[_Reading]:
    """By the block with most values of each label: a short first one may not tell."""
    first = rows.first_block
    seen = [_look(labels, first)] if first and len(first) >= _ROWS_TO_TELL_BY else []
    if not seen or not all(count for count, _ in seen[0]):
        seen = list(rows.map(partial(_look, labels), "relating"))
    return joined(max(own, key=lambda look: look[0])[1] for own in zip(*seen, strict=True))


def _look(labels: list[Label], block: Block) -> list[tuple[int, list[_Reading]]]:
    looks = []
    for label in labels:
        if not label.holds_numbers(block):
            looks.append((int(np.count_nonzero(label.groups(block).codes >= 0)), [_Reading(label, None)]))
            continue
        numbers = label.numbers(block)
        numbers = numbers[~np.isnan(numbers)]
        readings = [_Reading(label, float(numbers[0]))]
        if (numbers == np.rint(numbers)).all() and len(np.unique(numbers)) < _CLASSES.stop:
            readings.append(_Reading(label, None, is_second=True))
        looks.append((len(numbers), readings))
    return looks


def _sum_up(solution: Solution, readings: list[_Reading], block: Block) -> list[_Sums]:
    scores = solution.project(block.values) - solution.project(solution.scaling.means[None])
    weights = np.ones(len(block)) if block.weights is None else block.weights
    scores[weights == 0] = 0
    return [
        _OfGroups.of(label.groups(block), scores, weights)
        if origin is None
        else _OfNumbers.of(label.numbers(block), origin, scores, weights)
        for label, origin, _ in readings
    ]


def _merged(parts: Iterable[list[_Sums]]) -> list[_Sums]:
    parts = iter(parts)
    whole = next(parts)
    for part in parts:
        for own, later in zip(whole, part, strict=True):
            own.add(later)  # type: ignore[arg-type]
    return whole


def _unless_rounding(about_mean: Floats, about_origin: Floats) -> Floats:
    return np.where(about_mean > 1e-13 * about_origin, about_mean, np.nan)
