"""The types of array, and how large ones are cut into blocks and put together again."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Weights = Floats | None  # one above 0 for each row; None is 1 for all
type Sparse = Any  # scipy's csr_array, of float64 and with no gaps
type Stored = Any  # rows as their source has them: an array of any type of number, or sparse

BLOCK_CELLS = 1 << 18  # with its temporaries, a block stays in the cache
_MOST_CELLS = 1 << 22
_LONG_ROW = 1024


def is_sparse(values: Stored) -> bool:
    """Told without importing scipy."""
    return hasattr(type(values), "nnz")


def dense(values: Stored) -> Floats:
    return values.toarray() if is_sparse(values) else np.asarray(values, float)


def rows_at(values: Stored, positions: Indices) -> Stored:
    """`take` is the sooner for short rows, but would first copy a column-major array."""
    is_row_major = not is_sparse(values) and values.flags.c_contiguous
    return values.take(positions, axis=0) if is_row_major else values[positions]


def spans(count: int, width: int, height: int = 0) -> list[slice]:
    """Cut `count` rows of `width` cells into blocks, of at least `height` rows."""
    width = max(width, 1)
    worth_the_columns = min(max(_MOST_CELLS // width, 1), 16)  # a block costs something for each
    return cut(count, max(BLOCK_CELLS // width, height, worth_the_columns))


def true_in_rows(mask: Mask) -> Indices:
    """How many each row has. `sum` and `any` are slow on short rows."""
    return np.einsum("ij->i", mask.view(np.uint8)) if mask.shape[1] < 256 else np.count_nonzero(mask, axis=1)


def cut(count: int, step: int) -> list[slice]:
    """Cut `count` rows into runs of `step`. The last may be shorter."""
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def as_long_rows(values: Floats) -> tuple[Floats, Floats]:
    """Views: most of the rows laid end to end, several in one, and the rest. numpy is slow on short rows."""
    count, width = values.shape
    at_once = _LONG_ROW // max(width, 1)
    if at_once < 2 or count < _LONG_ROW or not values.flags.c_contiguous:
        return values[:0], values
    even = count // at_once * at_once
    return values[:even].reshape(-1, at_once * width), values[even:]


def minus(values: NDArray[Any], row: Floats, out: Floats | None = None) -> Floats:
    """`values - row`, in float64. `out` may be `values` itself."""
    if values.dtype != float:
        values = out = values.astype(float)
    long_rows, rest = as_long_rows(values)
    if not len(long_rows):
        return np.subtract(values, row, out=out)
    result = np.empty_like(values) if out is None else out
    into_long_rows, into_rest = as_long_rows(result)
    np.subtract(long_rows, np.tile(row, long_rows.shape[1] // len(row)), out=into_long_rows)
    np.subtract(rest, row, out=into_rest)
    return result


def column_sums(values: NDArray[Any]) -> NDArray[Any]:
    """Of floats, in their own type."""
    long_rows, rest = as_long_rows(values)
    sums = np.dot(np.ones(len(rest), values.dtype), rest)
    if len(long_rows):
        sums += np.dot(np.ones(len(long_rows), values.dtype), long_rows).reshape(-1, len(sums)).sum(axis=0)
    return sums


def weighed(centred: Floats, weights: Weights, unit: float = 1) -> Floats:
    """In place, so that each row's products count by its weight, times `unit`."""
    if weights is not None or unit != 1:
        centred *= np.sqrt(unit if weights is None else unit * weights[:, None])
    return centred


def joined_weights(blocks: Sequence[Stored], weights: Sequence[Weights]) -> Weights:
    """Those of the blocks' rows, end to end."""
    if all(own is None for own in weights):
        return None
    each = [
        np.ones(block.shape[0]) if own is None else own for block, own in zip(blocks, weights, strict=True)
    ]
    return np.concatenate(each)


def summed(arrays: Iterable[Floats]) -> Floats:
    """Add the arrays up in float64: in the first of them, if it is so."""
    arrays = iter(arrays)
    total = next(arrays).astype(float, copy=False)
    for array in arrays:
        total += array
    return total


def joined[Element](lists: Iterable[list[Element]]) -> list[Element]:
    return list(chain.from_iterable(lists))
