"""The tables `obs` and `var` of an .h5ad file, in the encodings that anndata has had."""

from typing import Any

import h5py
import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.names import ROW


def annotations_of(table: Any) -> dict[str, pa.Array]:
    """The index, and then the other columns."""
    index = _index_name(table)
    if isinstance(table, h5py.Dataset):
        names = list(table.dtype.names)
    else:
        names = [_text(name) for name in table.attrs.get("column-order", ())]
    others = {name: _column(table, name) for name in names if name != index}
    title = ROW if index in ("_index", "index") else index
    return {title if title not in others else index: index_of(table), **others}


def index_of(table: Any) -> pa.Array:
    return _column(table, _index_name(table))


def _index_name(table: Any) -> str:
    return table.dtype.names[0] if isinstance(table, h5py.Dataset) else _text(table.attrs["_index"])


def _column(table: Any, name: str) -> pa.Array:
    if isinstance(table, h5py.Dataset):  # before anndata 0.7
        levels = table.file.get(f"uns/{name}_categories")
        return _array(table[name]) if levels is None else _categories(table[name], _element(levels))
    column = table[name]
    if isinstance(column, h5py.Dataset) and "categories" in column.attrs:  # in 0.7
        return _categories(column[:], _element(table.file[column.attrs["categories"]]))
    return _element(column)


def _element(element: Any) -> pa.Array:
    if isinstance(element, h5py.Dataset):
        return _array(element[:])
    if "codes" in element:
        return _categories(element["codes"][:], _element(element["categories"]))
    return _array(element["values"][:], valid=~element["mask"][:])


def _categories(codes: Any, levels: pa.Array) -> pa.Array:
    return pa.DictionaryArray.from_arrays(arrow.from_numpy(codes.astype(np.int32), codes >= 0), levels)


def _array(values: Any, valid: Any = None) -> pa.Array:
    if values.dtype.kind in "biuf":
        values = values.astype(values.dtype.newbyteorder("="))
        return arrow.from_numpy(values, ~np.isnan(values) if values.dtype.kind == "f" else valid)
    texts = arrow.strings([_text(value) for value in values.tolist()])
    if valid is None:
        return texts
    return pa.Array.from_buffers(pa.string(), len(texts), [arrow.bits(valid), *texts.buffers()[1:]])


def _text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
