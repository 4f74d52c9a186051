"""Warn of one row that makes the first component all by itself. It may be real, so it stays."""

from functools import partial
from typing import NamedTuple

import numpy as np

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.errors import Note, place, row_name
from pcacli.pca.scaling import Scaling
from pcacli.pca.solution import Solution
from pcacli.run.scan import Scan

_SHARE = 0.75  # of the most that one row can hold
_LEAST_ROWS = 4  # among three, one is apart from the others as often as not


class _Furthest(NamedTuple):
    squares: float  # of its scaled values
    place: str


def about_giant_row(rows: Dataset, scan: Scan, solution: Solution) -> list[Note]:
    """The rows are visited only if neither the first eigenvalue nor the blocks' spreads rule one out."""
    scaling = solution.scaling
    if scaling.count < _LEAST_ROWS or rows.source.geometry or scaling.effective_count:
        return []
    whole = scaling.total_variance * scaling.divisor
    least = _SHARE * whole * scaling.freedom / scaling.count
    if solution.eigenvalues[0] * scaling.divisor <= least or _reach(scan, scaling) <= least:
        return []

    find = partial(_furthest_row, scaling, rows.source.transposition is None)
    only = _only_block(rows, scan.tally.row_count)
    giant = find(only) if only else max(rows.map(find, "reading"))
    if giant.squares <= least:
        return []
    text = f"{giant.place} alone holds {giant.squares / whole:.0%} of the variance, so PC1 is little else"
    remedy = "--exclude" if rows.source.transposition else "--exclude-rows" if rows.roles.labels else ""
    return [Note(f"{text}. If it does not belong, see {remedy}" if remedy else text, warning=True)]


def _only_block(rows: Dataset, row_count: int) -> Block | None:
    """The first, if it holds all the rows. The steps are not worked out again for one that cannot."""
    if len(rows.cache.first_block or ()) < row_count:
        return None
    first = rows.first_block
    return first if first and len(first) == row_count else None


def _reach(scan: Scan, scaling: Scaling) -> float:
    """No row's squares come to more."""
    if not scan.moments.has_cross_products:
        return np.inf
    reach = np.maximum(scan.ceiling - scaling.centre, scaling.centre - scan.floor) * scaling.inverse_scales
    return float(reach @ reach)


def _furthest_row(scaling: Scaling, has_lines: bool, block: Block) -> _Furthest:
    if not len(block):
        return _Furthest(0, "")
    scaled = (block.values - scaling.centre) * scaling.inverse_scales
    squares = np.nan_to_num(np.einsum("ij,ij->i", scaled, scaled))  # an incomplete row is not in the fit
    if block.weights is not None:
        squares[block.weights == 0] = 0
    row = squares.argmax(keepdims=True)
    (labels,) = block.label_texts(row)
    line = f" ({place(block.file, int(block.lines[row[0]]), names_file=True)})" if has_lines else ""
    return _Furthest(float(squares[row[0]]), f"the row{row_name(labels)}{line}")
