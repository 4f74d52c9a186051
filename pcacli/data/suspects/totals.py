"""Rows that sum up the others. Only the sums and a few of the largest and last rows are kept to find them."""

from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from pcacli.data.block import Block
from pcacli.data.names import says_total
from pcacli.pca.arrays import Floats, Indices, column_sums

SUBTOTAL = " Total"  # as a spreadsheet ends the label of each group's
_MEANS = frozenset(["mean", "average", "avg", "mittelwert", "moyenne"])
_STATISTICS = _MEANS | {
    "median",
    "sd",
    "s.d",
    "std",
    "stdev",
    "std dev",
    "se",
    "sem",
    "cv",
    "min",
    "max",
    "n",
    "count",
}
_LAST_ROWS = 8
_LEAST_ROWS = 4  # the total, and three others
_ROUNDING = 0.005  # published parts seldom add up exactly
_MOST_KEPT = 8  # among values of both signs, a total need not be the very largest
_MANY = 1024  # rows or columns: among so many, it is


class Row(NamedTuple):
    values: Floats
    labels: tuple[str, ...]
    file: str
    line: int

    def says(self, words: frozenset[str]) -> bool:
        return any(_word(label) in words for label in self.labels)


class Total(NamedTuple):
    """A row that is the sum of the others, or that says so."""

    file: str
    line: int
    labels: tuple[str, ...]
    telling_label: int | None = None  # the one that says so. Every row that has it is a total


@dataclass(frozen=True, eq=False)
class Sums:
    """Of some rows in a row."""

    file: str  # of the last
    count: int
    sums: Floats
    highs: Floats
    sizes: Floats  # each column's largest value, whatever its sign
    largest: list[Row]
    closing: list[Row]  # the last ones, as far as their labels are those of statistics

    @classmethod
    def of(cls, block: Block, low: Floats, high: Floats) -> Sums:
        values = block.floats
        sums = column_sums(values).astype(float, copy=False)
        if not np.isfinite(sums).all():
            sums = np.nansum(values, axis=0, dtype=float)
        sizes = np.fmax(-low, high)
        largest = _largest_among(values, sizes).tolist()
        last = range(max(len(block) - _LAST_ROWS, 0), len(block))
        rows = [*largest, *last]
        labels = dict(zip(rows, block.label_texts(np.array(rows)), strict=True))

        def row_at(at: int) -> Row:
            return Row(values[at].astype(float), labels[at], block.file, int(block.lines[at]))

        closing = list(takewhile(lambda at: any(map(_is_statistic, labels[at])), reversed(last)))[::-1]
        return cls(
            block.file, len(block), sums, high, sizes, [*map(row_at, largest)], [*map(row_at, closing)]
        )

    def joined(self, later: Sums) -> Sums:
        sizes = np.fmax(self.sizes, later.sizes)
        rows = self.largest + later.largest
        return Sums(
            file=later.file,
            count=self.count + later.count,
            sums=self.sums + later.sums,
            highs=np.fmax(self.highs, later.highs),
            sizes=sizes,
            largest=[rows[at] for at in _largest_among(np.array([row.values for row in rows]), sizes)],
            closing=self.closing + later.closing if len(later.closing) == later.count else later.closing,
        )

    def totals(self) -> list[Total]:
        if self.count < _LEAST_ROWS - 1:
            return []
        return self._closing_statistics() + (self._by_label() or self._by_sum())

    def _closing_statistics(self) -> list[Total]:
        """Last rows such as Mean and SD, where the mean is that of the rest. A Total may sum few columns."""
        others = self.count - len(self.closing)
        if not self.closing or others < _LEAST_ROWS - 1:
            return []
        sums = self.sums - np.nansum([row.values for row in self.closing], axis=0)
        for row in self.closing:
            is_mean = np.abs(row.values - sums / others) < _ROUNDING * self.sizes
            is_sum = np.abs(row.values - sums) < _ROUNDING * np.abs(sums)
            has_mean = row.says(_MEANS) and 2 * is_mean.sum() > np.count_nonzero(~np.isnan(row.values))
            if has_mean or (any(map(says_total, row.labels)) and is_sum.any()):
                return [Total(row.file, row.line, row.labels) for row in self.closing]
        return []

    def _by_sum(self) -> list[Total]:
        if self.count < _LEAST_ROWS:
            return []
        values = np.array([row.values for row in self.largest])
        is_sum = np.abs(self.sums - 2 * values) < _ROUNDING * np.abs(values)
        if not is_sum.any():
            return []
        is_compared = (self.sizes > 0) & ~np.isnan(values)
        has_twin = is_sum.sum(axis=0) > 1  # one other row is as large, which shows no summing
        agreeing = (is_sum & ~has_twin).sum(axis=1)
        compared = (is_compared & ~has_twin).sum(axis=1)
        found = np.flatnonzero((agreeing >= 2) & (2 * agreeing > compared))
        return [Total(row.file, row.line, row.labels) for row in (self.largest[at] for at in found)]

    def _by_label(self) -> list[Total]:
        """Several groups may each have their Total, so those rows are measured together."""
        labelled = [(row, label, text) for row in self.largest for label, text in enumerate(row.labels)]
        called_so = [(row, label) for row, label, text in labelled if says_total(text)]
        if not called_so:
            return []
        highs = np.fmax.reduce([row.values for row, _ in called_so])
        is_compared = (self.sizes > 0) & ~np.isnan(highs)
        if 2 * np.count_nonzero(is_compared & (highs >= self.highs)) <= np.count_nonzero(is_compared):
            return []
        called_so += [(row, label) for row, label, text in labelled if is_subtotal(text)]
        return [Total(row.file, row.line, row.labels, label) for row, label in called_so]


def is_subtotal(label: str) -> bool:
    return label.endswith(SUBTOTAL) and not says_total(label)


def _is_statistic(label: str) -> bool:
    return _word(label) in _STATISTICS or says_total(label)


def _word(label: str) -> str:
    return label.lower().strip(" .:")


def _largest_among(values: Floats, sizes: Floats) -> Indices:
    """In their own order. A few columns show it, each with the same say."""
    is_long = len(values) > _MANY
    kept = 1 if is_long or len(sizes) > _MANY else _MOST_KEPT
    if len(values) <= kept:
        return np.arange(len(values))
    judging = np.flatnonzero(sizes > 1e-300)
    judging = judging[:: len(judging) // (8 if is_long else 64) + 1]
    magnitudes = np.abs(values if len(judging) == len(sizes) else values.take(judging, axis=1))
    scores = np.fmax(magnitudes, 0, out=magnitudes) @ (1 / sizes[judging])  # a gap counts as 0
    return scores.argmax(axis=0, keepdims=True) if kept == 1 else np.sort(np.argsort(scores)[-kept:])
