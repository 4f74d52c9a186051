"""Between a column of Arrow's lists and a matrix."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pcacli.data import arrow
from pcacli.pca.arrays import Indices

_LISTS = (
    pa.types.is_list,
    pa.types.is_large_list,
    pa.types.is_fixed_size_list,
    pa.types.is_list_view,
    pa.types.is_large_list_view,
)


def stored_type(kind: pa.DataType) -> pa.DataType:
    """A tensor is stored as a list."""
    return getattr(kind, "storage_type", kind)


def holds_numbers(kind: pa.DataType) -> bool:
    """Whether it is that of lists of numbers."""
    kind = stored_type(kind)
    is_list = any(is_of_kind(kind) for is_of_kind in _LISTS)
    return is_list and (pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type))


def lengths_of(lists: pa.Array) -> Indices:
    """0 for a null."""
    lengths = pc.list_value_length(getattr(lists, "storage", lists))
    return np.where(_are_given(lengths), arrow.to_numpy(lengths, np.int64), 0)


def as_matrix(lists: pa.Array, length: int) -> NDArray[Any]:
    """Of lists that have this length or none. What is missing is NaN."""
    items = getattr(lists, "storage", lists).flatten()
    values = arrow.to_numpy(items, np.float32 if items.type in (pa.float16(), pa.float32()) else np.float64)
    if items.null_count:
        values = np.where(_are_given(items), values, np.nan)
    if len(values) == len(lists) * length:
        return values.reshape(-1, length)
    matrix = np.full((len(lists), length), np.nan, values.dtype)
    matrix[lengths_of(lists) > 0] = values.reshape(-1, length)
    return matrix


def as_lists(matrix: NDArray[Any], fixed_size: bool) -> pa.Array:
    """A row with gaps is a null."""
    count, length = matrix.shape
    is_null = np.isnan(matrix[:, 0])
    mask = arrow.from_numpy(is_null) if is_null.any() else None
    if fixed_size:
        return pa.FixedSizeListArray.from_arrays(arrow.from_numpy(matrix.ravel()), length, mask=mask)
    offsets = np.zeros(count + 1, np.int32)
    np.cumsum(np.where(is_null, 0, length), out=offsets[1:])
    items = arrow.from_numpy((matrix if mask is None else matrix[~is_null]).ravel())
    return pa.ListArray.from_arrays(arrow.from_numpy(offsets), items, mask=mask)


def _are_given(array: pa.Array) -> Any:
    return arrow.to_numpy(array.is_valid(), np.uint8).view(bool) if array.null_count else True
