"""What the solver finds: a frozen value that projects and reconstructs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pcacli.pca.arrays import Floats, minus
from pcacli.pca.scaling import Scaling


class Dropped:
    """The eigenvalues that were not kept: their sum, their sum of squares, and each one where known."""

    def __init__(self, total: float, squares: float | Callable[[], float], values: Floats | None) -> None:
        self.total = total
        self.values = values
        self._squares = squares

    @classmethod
    def of(cls, values: Floats) -> Dropped:
        return cls(float(values.sum()), float(values @ values), values)

    @property
    def squares(self) -> float:
        """After an iteration this costs more than the fit did, so it waits until a limit needs it."""
        if callable(self._squares):
            self._squares = self._squares()
        return self._squares

    @property
    def is_deferred(self) -> bool:
        return callable(self._squares)

    def including(self, larger: Floats) -> Dropped:
        values = None if self.values is None else np.concatenate([larger, self.values])
        total = self.total + float(larger.sum())
        return Dropped(total, lambda: self.squares + float(larger @ larger), values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Dropped, (self.total, self.squares, self.values)


@dataclass(frozen=True, eq=False)
class Solution:
    """The leading components of a table, and the scaling that they were found under."""

    scaling: Scaling
    components: Floats  # (k, columns), orthonormal rows
    eigenvalues: Floats  # (k,)
    dropped: Dropped

    @property
    def k(self) -> int:
        return len(self.eigenvalues)

    @property
    def shares(self) -> Floats:
        return self.eigenvalues / self.scaling.total_variance

    @property
    def spectrum(self) -> Floats | None:
        """Every eigenvalue, unless the solver found only the leading ones."""
        if self.dropped.values is None:
            return None
        return np.concatenate([self.eigenvalues, self.dropped.values])

    @property
    def correlations(self) -> Floats:
        """Of each component with each column; 0 for a constant column."""
        spreads = np.sqrt(np.where(self.scaling.constant, 1, self.scaling.variances))
        return np.clip(self.components * np.sqrt(self.eigenvalues)[:, None] / spreads, -1, 1)

    def first(self, k: int) -> Solution:
        """With only the leading `k` components."""
        if k >= self.k:
            return self
        dropped = self.dropped.including(self.eigenvalues[k:])
        return Solution(self.scaling, self.components[:k], self.eigenvalues[:k], dropped)

    def project(self, values: Floats) -> Floats:
        """Rows to their scores."""
        return minus(values, self.scaling.centre) @ self._to_scores.T

    def reconstruct(self, scores: Floats) -> Floats:
        """Scores to the rows that they stand for."""
        values = scores @ self._from_scores
        values += self.scaling.centre
        return values

    # The scales go into the few components, which spares a division of every cell.
    @cached_property
    def _to_scores(self) -> Floats:
        return self.components / self._score_units / self.scaling.scales

    @cached_property
    def _from_scores(self) -> Floats:
        return self.components * self._score_units * self.scaling.scales

    @property
    def _score_units(self) -> Floats | float:
        return np.sqrt(self.eigenvalues)[:, None] if self.scaling.method.whiten else 1.0


def component_names(k: int) -> tuple[str, ...]:
    return tuple(f"PC{number}" for number in range(1, k + 1))
