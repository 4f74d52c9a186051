"""A pandas DataFrame as a source of blocks, and results as a DataFrame."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from pcacli.data.array_source import MemorySource, text_counts
from pcacli.data.arrow import pandas_text
from pcacli.data.cells.profile import Profile
from pcacli.data.names import ROW, beside_labels, repeated_among, unique
from pcacli.data.roles import Roles
from pcacli.errors import Note
from pcacli.formats.format import Output
from pcacli.options import ReadOptions


def frame_source(frame: pd.DataFrame, reading: ReadOptions) -> MemorySource:
    """The index is no column, but under `transpose` it may name the variables."""
    notes: list[Note] = []
    given = [str(name).strip() for name in frame.columns]
    is_number = [getattr(dtype, "kind", "O") in "iuf" for dtype in frame.dtypes]
    is_label = [isinstance(dtype, pd.CategoricalDtype | pd.PeriodDtype) for dtype in frame.dtypes]
    matrix = (frame if all(is_number) else frame.loc[:, is_number]).to_numpy(float)
    others = {at: pandas_text(frame.iloc[:, at]) for at in range(len(given)) if not is_number[at]}
    if reading.transpose and (index := _naming_index(frame.index)) is not None:
        # Numbers that only count the rows come after any column of names.
        is_count = frame.index.name is None and frame.index.dtype.kind in "iu"
        place = len(given) if is_count else 0
        given.insert(place, str(frame.index.name or ROW))
        is_label.insert(place, True)
        others = {at + (at >= place): texts for at, texts in others.items()} | {place: pandas_text(index)}

    names = unique(given, notes)
    profile = Profile.of_numbers(len(names))
    for at, texts in others.items():
        profile.counts[:, at] = text_counts(texts, reading.na)
    return MemorySource(
        name="DataFrame",
        form="in memory",
        names=names,
        repeated=repeated_among(given, names),
        row_names=tuple(name for name, marked in zip(names, is_label, strict=True) if marked),
        profile=profile,
        notes=notes,
        matrix=matrix,
        others=others,
        reading=reading,
    )


def _naming_index(index: pd.Index) -> pd.Index | None:
    """None for the plain 0, 1, 2, ... Those rows are x1, x2, x3, ..., and stay so when they are shuffled."""
    plain = pd.RangeIndex(len(index))
    if index.name is not None or index.dtype.kind not in "iu" or not index.sort_values().equals(plain):
        return index.to_flat_index()
    return None if index.equals(plain) else "x" + (index + 1).astype(str)


def to_frame(
    outputs: Sequence[Output], roles: Roles, names: Sequence[str], given: pd.DataFrame | None
) -> pd.DataFrame:
    """Labels, then results. The frame `given` lends its index, and its labels in their own types."""
    values = pd.DataFrame(np.concatenate([output.values for output in outputs]), copy=False)
    further = [_series(parts) for parts in zip(*(output.further for output in outputs), strict=True)]
    if given is None:
        labels = [_series(parts) for parts in zip(*(output.labels for output in outputs), strict=True)]
    else:
        labels = [pd.DataFrame(given).iloc[:, at].reset_index(drop=True) for at in roles.selection.labels]
    frame = pd.concat([*labels, values, *further], axis=1) if labels or further else values
    frame.columns = beside_labels(roles.labels, names, [])
    return frame if given is None else frame.set_axis(given.index)


def _series(parts: Sequence[pa.Array]) -> pd.Series:
    column = pa.chunked_array(parts)
    if not column.null_count:
        return column.to_pandas()
    # With a gap, pandas would make floats of long ids, and objects of booleans.
    nullable = {pa.bool_(): pd.BooleanDtype(), pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    return column.to_pandas(types_mapper=nullable.get)
