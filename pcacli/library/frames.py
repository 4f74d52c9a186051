"""A pandas DataFrame as a source, and results as a DataFrame."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from pcacli.data.array_source import ArraySource
from pcacli.data.arrow import pandas_text
from pcacli.data.arrow_source import table_source
from pcacli.data.cells.profile import Profile, kind_counts
from pcacli.data.dataset import Dataset
from pcacli.data.names import ROW, repeated_among, unique
from pcacli.data.result import Result
from pcacli.data.source import Source
from pcacli.errors import Note, decoding
from pcacli.options import ReadOptions

# With a gap, pandas would make floats of long ids, and objects of booleans.
_NULLABLE = {pa.bool_(): pd.BooleanDtype(), pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def frame_source(frame: pd.DataFrame, options: ReadOptions) -> Source:
    """The index is no column, but under `transpose` it may name the variables."""
    if not options.transpose and any(map(_holds_lists, _of_objects(frame))):
        return _by_arrow(frame, options)
    given = [str(name).strip() for name in frame.columns]
    dtypes = list(frame.dtypes)
    is_number = [getattr(dtype, "kind", "O") in "iuf" for dtype in dtypes]
    numbers = frame if all(is_number) else frame.loc[:, is_number]
    others = {at: pandas_text(frame.iloc[:, at]) for at in range(len(given)) if not is_number[at]}
    labels = [at for at in others if isinstance(dtypes[at], pd.CategoricalDtype | pd.PeriodDtype)]

    index = _naming_index(frame.index) if options.transpose else None
    if index is not None:
        # It comes first. But numbers that only count the rows come after any column of names.
        is_count = frame.index.name is None and frame.index.dtype.kind in "iu"
        place = len(given) if is_count else 0
        shift = 0 if is_count else 1
        given.insert(place, str(frame.index.name or ROW))
        others = {at + shift: texts for at, texts in others.items()} | {place: pandas_text(index)}
        labels = sorted([place, *(at + shift for at in labels)])

    notes: list[Note] = []
    names = unique(given, notes)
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
        marked_labels=tuple(names[at] for at in labels),
        profile=profile,
        matrix=numbers.to_numpy(float),
        others=others,
    )


def _of_objects(frame: pd.DataFrame) -> Iterator[pd.Series]:
    return (frame.iloc[:, at] for at, dtype in enumerate(frame.dtypes) if dtype.kind == "O")


def _holds_lists(column: pd.Series) -> bool:
    """Of numbers."""
    given = (value for value in column if not (value is None or value is pd.NA or isinstance(value, float)))
    first = next(given, None)
    return isinstance(first, list | tuple | np.ndarray) and np.asarray(first[:1]).dtype.kind in "iuf"


def _by_arrow(frame: pd.DataFrame, options: ReadOptions) -> Source:
    """Which knows lists."""

    def converted(column: pd.Series) -> pa.Array:
        is_plain = column.dtype.kind in "iuf" or (column.dtype.kind == "O" and _holds_lists(column))
        return pa.array(column, from_pandas=True) if is_plain else pandas_text(column)

    with decoding("the DataFrame", "a column of vectors must hold only lists of numbers"):
        columns = [converted(frame.iloc[:, at]) for at in range(frame.shape[1])]
    return table_source("DataFrame", "in memory", pa.table(columns, list(map(str, frame.columns))), options)


def _naming_index(index: pd.Index) -> pd.Index | None:
    """None for the plain 0, 1, 2, ... Those rows are x1, x2, x3, ..., and stay so when they are shuffled."""
    plain = pd.RangeIndex(len(index))
    if index.name is not None or index.dtype.kind not in "iu" or not index.sort_values().equals(plain):
        return index.to_flat_index()
    return None if index.equals(plain) else "x" + (index + 1).astype(str)


def to_frame(
    results: Sequence[Result], rows: Dataset, names: Sequence[str], given: pd.DataFrame | None
) -> pd.DataFrame:
    """Labels, then results. The frame `given` lends its index, and its labels in their own types."""
    values = pd.DataFrame(np.concatenate([result.values for result in results]), copy=False)
    further = _as_series(result.further for result in results)
    if given is None:
        labels = _as_series(result.labels for result in results)
    else:
        roles = rows.roles
        places = (_place_in_frame(at, rows.source) for at in roles.selection.labels)
        labels = [pd.DataFrame(given).iloc[:, at].reset_index(drop=True) for at in places]
        labels += _as_series([result.labels[len(roles.own_labels) :] for result in results])
    frame = pd.concat([*labels, values, *further], axis=1) if labels or further else values
    frame.columns = names
    return frame if given is None else frame.set_axis(given.index)


def _place_in_frame(column: int, source: Source) -> int:
    """There, a vector is one column."""
    before = [vector for vector in source.vectors if source.names.index(f"{vector.name}.0") < column]
    return column - sum(vector.length - 1 for vector in before)


def _as_series(of_each_block: Iterable[Sequence[pa.Array]]) -> list[pd.Series]:
    series = []
    for parts in zip(*of_each_block, strict=True):
        column = pa.chunked_array(parts)
        series.append(column.to_pandas(types_mapper=_NULLABLE.get if column.null_count else None))
    return series
