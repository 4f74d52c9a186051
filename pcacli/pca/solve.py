"""From rows and their moments to a solution, by whichever exact route suits the shape."""

from typing import NamedTuple

import numpy as np

from pcacli.errors import PcaError
from pcacli.pca import dense, krylov, rough
from pcacli.pca.arrays import Floats
from pcacli.pca.method import Keep, Method
from pcacli.pca.moments import Moments
from pcacli.pca.rows import Rows
from pcacli.pca.scaling import Scaling
from pcacli.pca.side import Side
from pcacli.pca.signs import signs_of
from pcacli.pca.solution import Dropped, Solution

_PROBES = 64


class _Found(NamedTuple):
    """What a route finds, on the side of the table that it was given."""

    eigenvalues: Floats
    vectors: Floats
    dropped: Dropped


def solve(rows: Rows, moments: Moments, method: Method, keep: Keep, whole_spectrum: bool = False) -> Solution:
    """The PCA of at least two rows. Where nothing varies, it has no components."""
    scaling = Scaling.of(moments, method)
    if not scaling.greatest_rank:
        return Solution(scaling, np.empty((0, len(scaling.means))), np.empty(0), Dropped.of(np.empty(0)))
    return solve_side(Side.shorter(rows, moments, scaling), scaling, keep, whole_spectrum)


def solve_side(side: Side, scaling: Scaling, keep: Keep, whole_spectrum: bool) -> Solution:
    """For a caller that has more use for the side. Some column must vary."""
    found = None if whole_spectrum or keep.floors else _by_rough_matrix(side, scaling, keep)
    found = found or _by_iteration(side, scaling, keep, whole_spectrum)
    if found is None and side.is_too_large_to_form and keep.share:
        message = f"{100 * keep.share:g}% of this sparse table's variance would take thousands of components"
        raise PcaError(message, "say how many to keep with -k, or analyse fewer columns with --top")
    if found is None:
        found = _by_dense_solver(side, scaling, keep, whole_spectrum)
    components = side.components(found.vectors)
    components *= signs_of(components)[:, None]
    components += 0.0  # which turns -0.0 into 0.0
    return Solution(scaling, components, found.eigenvalues, found.dropped)


def _by_rough_matrix(side: Side, scaling: Scaling, keep: Keep) -> _Found | None:
    matrix = side.rough(scaling, keep.least)
    leading = matrix and rough.leading(matrix, side, keep, scaling.total_variance * scaling.divisor)
    if not (matrix and leading):
        return None
    side.settle_for(matrix)
    sums_of_squares, vectors = leading
    return _with_the_rest(side, scaling, sums_of_squares / scaling.divisor, vectors, is_deferred=False)


def _by_iteration(side: Side, scaling: Scaling, keep: Keep, whole_spectrum: bool) -> _Found | None:
    """None where the dense solver is the quicker or surer way."""
    was_formed = side.is_formed
    if whole_spectrum or side.is_quicker_formed(keep.least):
        side.matrix()
    leading = krylov.leading(side, keep, scaling.total_variance * scaling.divisor)
    if leading is None:
        return None
    sums_of_squares, vectors, ceiling = leading
    if sums_of_squares[-1] <= scaling.noise * scaling.divisor:
        return None
    values = sums_of_squares / scaling.divisor

    if whole_spectrum:
        if _must_end_faint(values, scaling):
            return None
        descending = np.linalg.eigvalsh(side.matrix())[::-1]
        rest = descending[len(values) : scaling.greatest_rank] / scaling.divisor
        is_sharp = (rest > max(dense.FAINT * values[0], scaling.noise)).all()
        return _Found(values, vectors, Dropped.of(rest)) if is_sharp else None
    found = _with_the_rest(side, scaling, values, vectors, is_deferred=not was_formed)
    found.dropped.ceiling = ceiling / scaling.divisor
    return found


def _must_end_faint(leading: Floats, scaling: Scaling) -> bool:
    """A table that is nearly square has faint eigenvalues even in plain noise (Marchenko and Pastur)."""
    shorter, longer = sorted((scaling.freedom, scaling.dimensions))
    usual = (scaling.total_variance - leading.sum()) / shorter
    return bool(usual * (1 - np.sqrt(shorter / longer)) ** 2 < dense.FAINT * leading[0])


def _with_the_rest(
    side: Side, scaling: Scaling, values: Floats, vectors: Floats, is_deferred: bool
) -> _Found:
    """Of the other eigenvalues, only two sums are known."""

    def dropped_squares() -> float:
        if side.is_too_large_to_form and not side.is_formed:
            return _squares_by_probes(side, vectors) / scaling.divisor**2
        remainder = (vectors.T * -values * scaling.divisor) @ vectors
        remainder += side.matrix()
        return float(np.vdot(remainder, remainder)) / scaling.divisor**2

    total = scaling.total_variance - float(values.sum())
    squares = dropped_squares if is_deferred else dropped_squares()
    return _Found(values, vectors, Dropped(total, squares, None))


def _squares_by_probes(side: Side, kept: Floats) -> float:
    """An estimate, for a limit, of the other eigenvalues' squares: by what they make of random vectors."""
    probes = np.random.default_rng(0).choice([-1.0, 1.0], (_PROBES, side.size))
    images = side.times(probes - probes @ kept.T @ kept)
    return float(np.vdot(images, images)) / _PROBES


def _by_dense_solver(side: Side, scaling: Scaling, keep: Keep, whole_spectrum: bool) -> _Found:
    side.require_room_to_solve()
    values, vectors = dense.eigenpairs(side.matrix())
    last_that_matters = scaling.greatest_rank - 1
    if not whole_spectrum:
        # The first dropped eigenvalue matters too: it says whether anything is left beside rounding.
        first_dropped = keep.among(values, scaling.total_variance * scaling.divisor)
        last_that_matters = min(first_dropped, last_that_matters)
    if values[last_that_matters] < dense.FAINT * values[0]:
        values, vectors = dense.sharpen(side, values, vectors)
    values = values[: scaling.greatest_rank] / scaling.divisor
    values = values[values > scaling.noise]
    k = min(keep.among(values, scaling.total_variance), len(values))
    return _Found(values[:k], np.ascontiguousarray(vectors[:k]), Dropped.of(values[k:]))
