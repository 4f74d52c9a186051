"""How often rows are repeated, and how often they should be in a file of some length."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pcacli.data.hashes import Hashes, row_hashes
from pcacli.pca.arrays import Floats, Indices

Repeats = Mapping[int, int]  # for each number of times that a row stands, how many rows do so

_KEPT = 1 << 14


@dataclass(eq=False)
class DistinctRows:
    """Those with the lowest hashes, and how often each stands. That merges, and tells of all the rest."""

    hashes: Hashes
    counts: Indices
    rows: int
    _highest: int = 2**64 - 1

    @classmethod
    def of(cls, values: Floats) -> DistinctRows:
        return cls(row_hashes(values), np.ones(len(values), np.intp), len(values))

    def add(self, later: DistinctRows) -> None:
        self._highest = min(self._highest, later._highest)
        is_low = later.hashes <= self._highest
        self.hashes = np.concatenate([self.hashes, later.hashes[is_low]])
        self.counts = np.concatenate([self.counts, later.counts[is_low]])
        self.rows += later.rows
        if len(self.hashes) > 2 * _KEPT:
            self._keep_lowest()

    def repeats(self) -> tuple[Repeats, float]:
        """Among those kept; and the number of distinct rows in all, which in a long file is an estimate."""
        self._keep_lowest()
        distinct = len(self.hashes) * 2**64 / (self._highest + 1)
        return Counter(self.counts.tolist()), min(distinct, self.rows)

    def _keep_lowest(self) -> None:
        hashes, which = np.unique(self.hashes, return_inverse=True)
        self.counts = np.bincount(which, self.counts)[:_KEPT].astype(np.intp)
        self.hashes = hashes[:_KEPT]
        if len(hashes) >= _KEPT:
            self._highest = int(self.hashes[-1])


def repeats_among(values: Floats) -> Repeats:
    _, counts = np.unique(row_hashes(values), return_counts=True)
    return dict(sorted(Counter(counts.tolist()).items()))


def row_count(repeats: Repeats) -> int:
    return sum(times * rows for times, rows in repeats.items())


def even_share(repeats: Repeats) -> float:
    """Of the distinct rows, those that stand an even number of times. Chance keeps it under a half."""
    return sum(rows for times, rows in repeats.items() if times % 2 == 0) / max(sum(repeats.values()), 1)


def least_distinct(repeats: Repeats, length: int) -> float:
    """How many distinct rows to expect in a file of this length. A longer file has more repeats."""
    known = row_count(repeats)
    if length <= known:
        return sum(rows * (1 - (1 - length / known) ** times) for times, rows in repeats.items())
    # Chao's lower bound on the rows yet to be seen, with about the most pairs that chance could have hidden.
    singles = repeats.get(1, 0)
    pairs = repeats.get(2, 0)
    unseen = singles**2 / (2 * (pairs + 2 * math.sqrt(pairs) + 3))
    met = -math.expm1(-(length - known) * singles / (known * unseen)) if singles else 0
    return sum(repeats.values()) + unseen * met
