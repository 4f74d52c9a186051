"""A pandas DataFrame as a source, and results as a DataFrame."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from pcacli.data.array_source import ArraySource
from pcacli.data.arrow import pandas_text
from pcacli.data.cells.profile import Profile, kind_counts
from pcacli.data.names import ROW, repeated_among, unique
from pcacli.data.result import Result
from pcacli.data.roles import Roles
from pcacli.errors import Note
from pcacli.options import ReadOptions

# With a gap, pandas would make floats of long ids, and objects of booleans.
_NULLABLE = {pa.bool_(): pd.BooleanDtype(), pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


class _Column(NamedTuple):
    name: str
    texts: pa.Array | None = None  # None where it holds numbers
    is_label: bool = False


def frame_source(frame: pd.DataFrame, options: ReadOptions) -> ArraySource:
    """The index is no column, but under `transpose` it may name the variables."""
    columns = _columns(frame)
    is_number = [column.texts is None for column in columns]
    numbers = frame if all(is_number) else frame.loc[:, is_number]
    index = _naming_index(frame.index) if options.transpose else None
    if index is not None:
        # Numbers that only count the rows come after any column of names.
        is_count = frame.index.name is None and frame.index.dtype.kind in "iu"
        place = len(columns) if is_count else 0
        columns.insert(place, _Column(str(frame.index.name or ROW), pandas_text(index), is_label=True))

    notes: list[Note] = []
    given = [column.name for column in columns]
    names = unique(given, notes)
    others = {at: column.texts for at, column in enumerate(columns) if column.texts is not None}
    profile = Profile.of_numbers(len(names))
    for at, texts in others.items():
        profile.counts[:, at] = kind_counts(texts, options.na)
    return ArraySource(
        name="DataFrame",
        form="in memory",
        options=options,
        notes=notes,
        names=names,
        repeated=repeated_among(given, names),
        marked_labels=tuple(name for name, column in zip(names, columns, strict=True) if column.is_label),
        profile=profile,
        matrix=numbers.to_numpy(float),
        others=others,
    )


def _columns(frame: pd.DataFrame) -> list[_Column]:
    columns = []
    for at, (name, dtype) in enumerate(zip(frame.columns, frame.dtypes, strict=True)):
        if getattr(dtype, "kind", "O") in "iuf":
            columns.append(_Column(str(name).strip()))
        else:
            is_label = isinstance(dtype, pd.CategoricalDtype | pd.PeriodDtype)
            columns.append(_Column(str(name).strip(), pandas_text(frame.iloc[:, at]), is_label))
    return columns


def _naming_index(index: pd.Index) -> pd.Index | None:
    """None for the plain 0, 1, 2, ... Those rows are x1, x2, x3, ..., and stay so when they are shuffled."""
    plain = pd.RangeIndex(len(index))
    if index.name is not None or index.dtype.kind not in "iu" or not index.sort_values().equals(plain):
        return index.to_flat_index()
    return None if index.equals(plain) else "x" + (index + 1).astype(str)


def to_frame(
    results: Sequence[Result], roles: Roles, names: Sequence[str], given: pd.DataFrame | None
) -> pd.DataFrame:
    """Labels, then results. The frame `given` lends its index, and its labels in their own types."""
    values = pd.DataFrame(np.concatenate([result.values for result in results]), copy=False)
    further = _as_series(result.further for result in results)
    if given is None:
        labels = _as_series(result.labels for result in results)
    else:
        labels = [pd.DataFrame(given).iloc[:, at].reset_index(drop=True) for at in roles.selection.labels]
    frame = pd.concat([*labels, values, *further], axis=1) if labels or further else values
    frame.columns = names
    return frame if given is None else frame.set_axis(given.index)


def _as_series(of_each_block: Iterable[Sequence[pa.Array]]) -> list[pd.Series]:
    series = []
    for parts in zip(*of_each_block, strict=True):
        column = pa.chunked_array(parts)
        series.append(column.to_pandas(types_mapper=_NULLABLE.get if column.null_count else None))
    return series
