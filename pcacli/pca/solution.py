"""What the solver finds: a frozen value that projects and reconstructs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pcacli.pca.arrays import Floats, Stored, is_sparse, minus
from pcacli.pca.rotation import Rotation
from pcacli.pca.scaling import Scaling
from pcacli.pca.sparse import less_centre

_LARGE = 1 << 22


class Dropped:
    """The eigenvalues that were not kept: their sum, their sum of squares, and each one where known."""

    def __init__(self, total: float, squares: float | Callable[[], float], values: Floats | None) -> None:
        self.total = total
        self.values = values
        self.ceiling = np.inf  # of the largest, where an iteration has seen it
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
    rotation: Rotation | None = None  # of the scores. The components stay as they were found

    @property
    def score_prefix(self) -> str:
        return "RC" if self.rotation else "PC"

    @property
    def score_names(self) -> tuple[str, ...]:
        return component_names(self.k, self.score_prefix)

    @property
    def loadings(self) -> Floats:
        """The weights times the root of the eigenvalue, after any rotation."""
        loadings = self.components * np.sqrt(self.eigenvalues)[:, None]
        return self.rotation.matrix @ loadings if self.rotation else loadings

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

    @property
    def known_eigenvalues(self) -> Floats:
        spectrum = self.spectrum
        return self.eigenvalues if spectrum is None else spectrum

    @property
    def score_correlations(self) -> Floats:
        """Like `correlations`, after any rotation."""
        return (
            np.linalg.solve(self.rotation.matrix.T, self.correlations) if self.rotation else self.correlations
        )

    @property
    def score_shares(self) -> Floats:
        """Like `shares`, after any rotation. Those that are correlated divide what they have in common."""
        if not self.rotation:
            return self.shares
        loadings = self.loadings
        variances = (self.rotation.correlations * (loadings @ loadings.T)).sum(axis=1)
        return variances / self.scaling.total_variance

    def first(self, k: int) -> Solution:
        """With only the leading `k` components. Fewer lose any rotation."""
        if k >= self.k:
            return self
        dropped = self.dropped.including(self.eigenvalues[k:])
        return Solution(self.scaling, self.components[:k], self.eigenvalues[:k], dropped)

    def project(self, values: Stored) -> Floats:
        """Rows to their scores."""
        scaling = self.scaling
        if is_sparse(values):
            return (self._to_scores @ less_centre(values, scaling.centre, scaling.is_far).T).T
        centred = minus(values, scaling.centre)
        if self.components.size > _LARGE and not self.rotation:  # a scaled copy would double the model
            centred /= scaling.scales
            return (self.components @ centred.T / self._score_units).T
        return centred @ self._to_scores.T

    def project_in_float32(self, values: Stored) -> Floats:
        """Within a few steps of a float32, in half the time, unless it `has_faint_component`."""
        centre = self.scaling.centre.astype(np.float32)
        scores = (values - centre) @ self._to_scores.T.astype(np.float32)
        scores += ((centre - self.scaling.centre) @ self._to_scores.T).astype(np.float32)
        return scores

    @property
    def has_faint_component(self) -> bool:
        """Beside the usual column. Or its values are near the ends of what a float32 can hold."""
        usual = self.scaling.total_variance / len(self.scaling.means)
        scales = self.scaling.spreads[~self.scaling.constant]
        return bool(self.eigenvalues[-1] < usual / 100 or scales.min() < 1e-15 or scales.max() > 1e15)

    def reconstruct(self, scores: Floats) -> Floats:
        """Scores to the rows that they stand for."""
        values = scores @ self._from_scores
        values += self.scaling.centre
        return values

    # The scales go into the few components, which spares a division of every cell.
    @cached_property
    def _to_scores(self) -> Floats:
        axes = self.components / self._score_units
        axes /= self.scaling.scales
        return np.linalg.solve(self.rotation.matrix.T, axes) if self.rotation else axes

    @cached_property
    def _from_scores(self) -> Floats:
        axes = self.components * self._score_units * self.scaling.scales
        return self.rotation.matrix @ axes if self.rotation else axes

    @property
    def _score_units(self) -> Floats | float:
        return np.sqrt(self.eigenvalues)[:, None] if self.scaling.method.whiten or self.rotation else 1.0


def component_names(k: int, prefix: str = "PC") -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(1, k + 1))
