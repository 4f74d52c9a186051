"""From rows and their moments to a model, by whichever exact route suits the shape."""

import numpy as np

from pcacli.options import FitOptions
from pcacli.pca import dense, krylov
from pcacli.pca.method import Keep
from pcacli.pca.moments import Moments
from pcacli.pca.rows import Floats, Rows
from pcacli.pca.scaling import Scaling
from pcacli.pca.side import TOO_LARGE, Side
from pcacli.pca.solution import Dropped, Solution
from pcacli.system.memory import require_memory

_TIE = 1e-9
Found = tuple[Floats, Floats, Dropped]  # eigenvalues, eigenvectors, and the rest


def solve(
    rows: Rows, moments: Moments, how: FitOptions, keep: Keep, whole_spectrum: bool = False
) -> Solution:
    """Fit at least two rows. Where nothing varies, the model has no components."""
    scaling = Scaling.of(moments, how)
    if not scaling.greatest_rank:
        return Solution(scaling, np.empty((0, len(scaling.mean))), np.empty(0), Dropped.of(np.empty(0)))
    side = Side.shorter(rows, moments, scaling)
    solution = _iterated(side, scaling, keep, whole_spectrum) or _dense(side, scaling, keep, whole_spectrum)
    values, vectors, dropped = solution
    return Solution(scaling, signed(side.components(vectors)), values, dropped, how.whiten)


def signed(components: Floats) -> Floats:
    """Make each row's entry of largest magnitude positive; among near ties, the first."""
    sizes = np.abs(components)
    largest = (sizes >= sizes.max(axis=1, keepdims=True) - _TIE).argmax(axis=1)
    return components * np.sign(components[np.arange(len(components)), largest])[:, None] + 0.0


def _iterated(side: Side, scaling: Scaling, keep: Keep, whole_spectrum: bool) -> Found | None:
    matrix = side.matrix if whole_spectrum else None  # formed first, it makes the iteration cheap
    found = krylov.leading(side, keep, scaling.total_variance * scaling.divisor)
    if found is None or found[0][-1] <= scaling.noise * scaling.divisor:
        return None
    values, vectors = found[0] / scaling.divisor, found[1]
    if matrix is not None:
        rest = np.linalg.eigvalsh(matrix)[::-1][len(values) : scaling.greatest_rank] / scaling.divisor
        is_sharp = (rest > max(dense.FAINT * values[0], scaling.noise)).all()
        return (values, vectors, Dropped.of(rest)) if is_sharp else None

    def dropped_squares() -> float:
        remainder = (vectors.T * -values * scaling.divisor) @ vectors
        remainder += side.matrix
        return float(np.vdot(remainder, remainder)) / scaling.divisor**2

    squares = dropped_squares if side.known is None else dropped_squares()
    return values, vectors, Dropped(scaling.total_variance - float(values.sum()), squares, None)


def _dense(side: Side, scaling: Scaling, keep: Keep, whole_spectrum: bool) -> Found:
    require_memory(6 * 8 * side.size**2, "a table this large in both directions", TOO_LARGE)
    values, vectors = dense.eigenpairs(side.matrix)
    rank, total = scaling.greatest_rank, scaling.total_variance * scaling.divisor
    # The first dropped eigenvalue matters too: it says whether anything is left beside rounding.
    last_that_matters = rank - 1 if whole_spectrum else min(keep.among(values, total), rank - 1)
    if values[last_that_matters] < dense.FAINT * values[0]:
        values, vectors = dense.sharpened(side, values, vectors)
    values = values[:rank] / scaling.divisor
    values = values[values > scaling.noise]
    k = min(keep.among(values, scaling.total_variance), len(values))
    return values[:k], np.ascontiguousarray(vectors[:k]), Dropped.of(values[k:])
