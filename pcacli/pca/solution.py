"""The result of a fit: a frozen value that projects and reconstructs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pcacli.pca.rows import Floats
from pcacli.pca.scaling import Scaling


class Dropped:
    """The eigenvalues that were not kept: their sum, their sum of squares, and each one where known."""

    def __init__(self, total: float, squares: float | Callable[[], float], values: Floats | None) -> None:
        self.total, self._squares, self.values = total, squares, values

    @classmethod
    def of(cls, values: Floats) -> "Dropped":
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

    def including(self, more: Floats) -> "Dropped":
        values = None if self.values is None else np.concatenate([more, self.values])
        return Dropped(self.total + float(more.sum()), lambda: self.squares + float(more @ more), values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Dropped, (self.total, self.squares, self.values)


@dataclass(frozen=True, eq=False)
class Solution:
    scaling: Scaling
    components: Floats  # (k, columns), orthonormal rows
    eigenvalues: Floats  # (k,)
    dropped: Dropped
    whiten: bool = False

    @property
    def k(self) -> int:
        return len(self.eigenvalues)

    @property
    def shares(self) -> Floats:
        return self.eigenvalues / self.scaling.total_variance

    @property
    def spectrum(self) -> Floats | None:
        """Every eigenvalue, unless the fit found only the leading ones."""
        dropped = self.dropped.values
        return None if dropped is None else np.concatenate([self.eigenvalues, dropped])

    @property
    def correlations(self) -> Floats:
        """Of each component with each column; 0 for a constant column."""
        spreads = np.sqrt(np.where(self.scaling.constant, 1, self.scaling.variances))
        return np.clip(self.components * np.sqrt(self.eigenvalues)[:, None] / spreads, -1, 1)

    def first(self, k: int) -> "Solution":
        dropped = self.dropped.including(self.eigenvalues[k:])
        return replace(
            self, components=self.components[:k], eigenvalues=self.eigenvalues[:k], dropped=dropped
        )

    def project(self, rows: Floats) -> Floats:
        return (rows - self.scaling.mean) @ self._to_scores.T

    def reconstruct(self, scores: Floats) -> Floats:
        rows = scores @ self._from_scores
        rows += self.scaling.mean
        return rows

    @cached_property
    def _to_scores(self) -> Floats:
        return self.components / self._score_units / self.scaling.scale

    @cached_property
    def _from_scores(self) -> Floats:
        return self.components * self._score_units * self.scaling.scale

    @property
    def _score_units(self) -> Floats | float:
        return np.sqrt(self.eigenvalues)[:, None] if self.whiten else 1.0


def component_names(k: int) -> tuple[str, ...]:
    return tuple(f"PC{number}" for number in range(1, k + 1))
