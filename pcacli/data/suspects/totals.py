"""Rows that sum the others. Only the sums and the few largest rows are kept to find them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcacli.data.block import Block
from pcacli.pca.arrays import Floats, Indices

_TOTAL = (
    r"\W*(grand |sub-? ?)?(totals?|totale|totaal|totalt|sum|summe|summa|somme|suma|(ins)?gesamt|gesamtsumme"
    r"|all|overall|ensemble|razem|итого|всего|合计|合計|总计|総計|합계)\W*"
)
_LEAST_ROWS = 4  # the total, and three others
_ROUNDING = 0.005  # published parts seldom add up exactly
_MOST_KEPT = 8  # among values of both signs, a total need not be the very largest
_MANY = 1024  # rows or columns: among so many, it is


class Row(NamedTuple):
    values: Floats
    labels: tuple[str, ...]
    file: str
    line: int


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

    @classmethod
    def of(cls, block: Block, low: Floats, high: Floats) -> "Sums":
        values = block.values
        sums = np.ones(len(values)) @ values
        if np.isnan(sums).any():
            sums = np.nansum(values, axis=0)
        sizes = np.fmax(-low, high)
        rows = _largest_among(values, sizes)
        labels = block.label_texts(rows)
        largest = [
            Row(block.values[row].copy(), texts, block.file, int(block.lines[row]))
            for row, texts in zip(rows.tolist(), labels, strict=True)
        ]
        return cls(block.file, len(block), sums, high, sizes, largest)

    def joined(self, later: "Sums") -> "Sums":
        sizes = np.fmax(self.sizes, later.sizes)
        rows = self.largest + later.largest
        largest = [rows[at] for at in _largest_among(np.array([row.values for row in rows]), sizes)]
        highs = np.fmax(self.highs, later.highs)
        return Sums(later.file, self.count + later.count, self.sums + later.sums, highs, sizes, largest)

    def totals(self) -> list[Total]:
        if self.count < _LEAST_ROWS - 1:
            return []
        return self._by_label() or self._by_sum()

    def _by_sum(self) -> list[Total]:
        if self.count < _LEAST_ROWS:
            return []
        values = np.array([row.values for row in self.largest])
        is_sum = np.abs(self.sums - 2 * values) < _ROUNDING * np.abs(values)
        is_compared = (self.sizes > 0) & ~np.isnan(values)
        has_twin = is_sum.sum(axis=0) > 1  # one other row is as large, which shows no summing
        agreeing = (is_sum & ~has_twin).sum(axis=1)
        compared = (is_compared & ~has_twin).sum(axis=1)
        found = np.flatnonzero((agreeing >= 2) & (2 * agreeing > compared))
        return [Total(row.file, row.line, row.labels) for row in (self.largest[at] for at in found)]

    def _by_label(self) -> list[Total]:
        """Several groups may each have their Total, so those rows are measured together."""
        called_so = [
            (row, label)
            for row in self.largest
            for label, text in enumerate(row.labels)
            if not text[-1:].isdigit() and re.fullmatch(_TOTAL, text.lower())
        ]
        if not called_so:
            return []
        highs = np.fmax.reduce([row.values for row, _ in called_so])
        is_compared = (self.sizes > 0) & ~np.isnan(highs)
        if 2 * np.count_nonzero(is_compared & (highs >= self.highs)) <= np.count_nonzero(is_compared):
            return []
        return [Total(row.file, row.line, row.labels, label) for row, label in called_so]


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
    return scores.argmax(keepdims=True) if kept == 1 else np.sort(np.argsort(scores)[-kept:])
