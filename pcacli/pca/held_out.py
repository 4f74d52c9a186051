"""What rows score in a fit that has not seen them. The table is not read again for it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pcacli.pca import arrays, dense, krylov
from pcacli.pca.arrays import Floats, Indices, Stored, is_sparse, spans, weighed
from pcacli.pca.method import Keep
from pcacli.pca.moments import Moments
from pcacli.pca.rows import Host
from pcacli.pca.scaling import Scaling
from pcacli.pca.side import Side
from pcacli.pca.solution import Dropped, Solution
from pcacli.pca.sparse import pieces, with_numbers
from pcacli.pca.transposed import Transposed

_MOST_FOLDS = 20
_LEAST_PARTS = 5  # no fold takes more than one in so many of the rows
_WORK = 1e10  # operations for all the folds: a fraction of a second
_RESIDUAL = 1e-3  # a limit has no use for more digits
_LOST = 1e-13  # of a sum of squares: what subtracting from it leaves as rounding


class Distances(NamedTuple):
    """T² and SPE: a row for each row, and a column for each number of components in use."""

    t2: Floats
    spe: Floats

    @classmethod
    def of(cls, values: Floats, solution: Solution, k: int) -> Distances:
        """Components that the solution lacks add nothing."""
        scaled = (values - solution.scaling.centre) / solution.scaling.scales
        scores = scaled @ solution.components.T
        scaled -= scores @ solution.components
        squares = np.zeros((len(values), k + 1))
        squares[:, : solution.k] = scores**2
        squares[:, k] = np.einsum("ij,ij->i", scaled, scaled)
        variances = np.pad(solution.eigenvalues, (0, k - solution.k), constant_values=1)
        t2 = np.cumsum(squares[:, :k] / variances, axis=1)
        spe = np.cumsum(squares[:, :0:-1], axis=1)[:, ::-1]
        return cls(t2, spe)

    @classmethod
    def joined(cls, parts: Sequence[Distances]) -> Distances:
        return cls(np.concatenate([part.t2 for part in parts]), np.concatenate([part.spe for part in parts]))


class Trial(NamedTuple):
    """The same rows' distances from the whole fit, and from one without them."""

    fitted: Distances
    held_out: Distances


@dataclass(frozen=True, eq=False)
class _Formed:
    """A side's matrix, without its hold on the table."""

    values: Floats

    def times(self, vectors: Floats) -> Floats:
        return vectors @ self.values

    def matrix(self) -> Floats:
        return self.values


@dataclass(frozen=True, eq=False)
class _Downdated:
    """A scaled table's scatter without some rows, and scaled anew."""

    whole: Side | _Formed
    removed: Floats
    factors: Floats

    @property
    def size(self) -> int:
        return len(self.factors)

    def times(self, vectors: Floats) -> Floats:
        scaled = vectors * self.factors
        return (self.whole.times(scaled) - (scaled @ self.removed.T) @ self.removed) * self.factors

    def matrix(self) -> Floats:
        matrix = self.whole.matrix() - self.removed.T @ self.removed
        matrix *= self.factors
        matrix *= self.factors[:, None]
        return matrix

    def components(self, vectors: Floats) -> Floats:
        return vectors


@dataclass(frozen=True, eq=False)
class Folds:
    """Fits without a few rows at a time. They start from a tall table's scatter, or a wide one's rows."""

    moments: Moments
    scaling: Scaling
    blocks: Sequence[Stored]  # a sample of a tall table, or all of a wide one
    weights: Floats  # of those rows, as in the fit
    scatter: Side | _Formed | None
    host: Host
    needs_table: bool  # whether the table must stay as it is until the trial

    @classmethod
    def of(cls, side: Side, moments: Moments, scaling: Scaling, sample: Floats, weights: Floats) -> Folds:
        """`sample` has some of the fitted rows, chosen at random."""
        host = side.rows.host
        moments = replace(moments, scatter=moments.squares.copy())
        weights = weights * moments.weight_unit
        if isinstance(side.rows, Transposed):
            weights = np.ones(moments.count) if side.rows.weights is None else side.rows.weights
            return cls(moments, scaling, side.rows.blocks, weights, None, host, needs_table=True)
        if not side.is_formed:
            return cls(moments, scaling, [sample], weights, side, host, needs_table=True)
        return cls(moments, scaling, [sample], weights, _Formed(side.matrix()), host, needs_table=False)

    def trial(self, solution: Solution) -> Trial:
        fitted = []
        held_out = []
        for positions in self._folds():
            values = _rows_at(self.blocks, positions)
            rest = self._fit_without(positions, values, solution.k) if self.moments.count > 2 else solution
            fitted.append(Distances.of(values, solution, solution.k))
            held_out.append(Distances.of(values, rest, solution.k))
        return Trial(Distances.joined(fitted), Distances.joined(held_out))

    def _folds(self) -> Iterator[Indices]:
        """Rows are dealt out by their lengths, so each fold has all kinds, whatever the table's order."""
        lengths = np.concatenate([part for block in self.blocks for part in self._squared_lengths(block)])
        order = np.argsort(lengths, kind="stable")
        count = self._affordable_folds()
        size = max(self.moments.count // max(count, _LEAST_PARTS), 1)
        parts = min(math.ceil(len(order) / size), max(count, _LEAST_PARTS))
        if not all(isinstance(block, np.ndarray) for block in self.blocks):  # a fold is dense, in memory
            parts = max(parts, len(pieces(len(order), len(self.scaling.means))))
        skipped = max(parts - count, 0) // 2
        return (np.sort(order[part::parts]) for part in range(skipped, min(skipped + count, parts)))

    def _squared_lengths(self, block: Stored) -> Iterator[Floats]:
        centre = self.scaling.centre
        factors = np.square(self.scaling.inverse_scales)
        if is_sparse(block):
            beyond_a_zero = block.data * (block.data - 2 * centre[block.indices])
            yield with_numbers(block, beyond_a_zero) @ factors + np.square(centre) @ factors
        else:
            yield from (
                np.square(arrays.dense(block[span]) - centre) @ factors for span in spans(*block.shape)
            )

    def _affordable_folds(self) -> int:
        rows = self.moments.count
        columns = len(self.moments.mean)
        work = 10 * min(rows, columns) ** 3
        if self.scatter is None:
            work += rows * columns * (rows + 400)
        return int(np.clip(_WORK / work, 1, _MOST_FOLDS))

    def _fit_without(self, positions: Indices, values: Floats, k: int) -> Solution:
        moments = _moments_without(self.moments, values, self.weights[positions])
        scaling = Scaling.of(moments, self.scaling.method)
        k = min(k, scaling.greatest_rank)
        side = self._side_without(positions, values, scaling, moments.weight_unit)
        total = scaling.total_variance * scaling.divisor
        leading = krylov.leading(side, Keep(k), total, _RESIDUAL) if k else None
        squares, vectors, *_ = leading or dense.eigenpairs(side.matrix())
        k = int(np.count_nonzero(squares[:k] > _LOST * squares[0]))
        components = side.components(np.ascontiguousarray(vectors[:k]))
        return Solution(scaling, components, squares[:k] / scaling.divisor, Dropped.of(np.empty(0)))

    def _side_without(
        self, positions: Indices, values: Floats, rest: Scaling, unit: float
    ) -> Side | _Downdated:
        """`unit` brings the other rows' weights back to a mean of 1."""
        if self.scatter is None:
            runs = list(_runs_between(self.blocks, positions))
            weights = np.delete(self.weights, positions) * unit if self.scaling.effective_count else None
            columns = Transposed(runs, rest, self.host, weights)
            return Side(columns, np.ones(rest.count), is_transposed=True)
        whole = self.scaling
        # The rest have a mean of their own.
        shift = (rest.centre - whole.centre) * math.sqrt(rest.count / unit)
        centred = weighed(values - whole.centre, self.weights[positions])
        removed = np.vstack([centred, shift]) * whole.inverse_scales
        return _Downdated(self.scatter, removed, rest.inverse_scales * whole.scales * math.sqrt(unit))


def _moments_without(moments: Moments, values: Floats, weights: Floats) -> Moments:
    count = moments.count - len(values)
    weight = max(moments.weight - float(weights.sum()), _LOST * moments.weight)
    centred = values - moments.mean
    shift = -(weights @ centred) / weight
    squares = moments.squares - weights @ np.square(centred) - weight * shift**2
    squares = np.where(squares > _LOST * moments.squares, squares, 0)
    return Moments(count, moments.mean + shift, squares, weight, weight**2 / count).normalised()


def _within_each(blocks: Sequence[Stored], positions: Indices) -> Iterator[tuple[Stored, Indices]]:
    start = 0
    for block in blocks:
        stop = start + block.shape[0]
        yield block, positions[(positions >= start) & (positions < stop)] - start
        start = stop


def _rows_at(blocks: Sequence[Stored], positions: Indices) -> Floats:
    return np.concatenate([arrays.dense(block[own]) for block, own in _within_each(blocks, positions)])


def _runs_between(blocks: Sequence[Stored], positions: Indices) -> Iterator[Stored]:
    """All the other rows, as views."""
    for block, own in _within_each(blocks, positions):
        for start, stop in zip([0, *(own + 1)], [*own, block.shape[0]], strict=True):
            if start < stop:
                yield block[start:stop]
