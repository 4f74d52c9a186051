"""A pandas DataFrame as a source of blocks, and results as a DataFrame."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from pcacli.errors import Note
from pcacli.settings import Reading
from pcacli.tables.memory import MemorySource, profile_with
from pcacli.tables.names import beside_labels, unique
from pcacli.tables.roles import Roles
from pcacli.tables.writers.format import Output


def frame_source(frame: pd.DataFrame, reading: Reading) -> MemorySource:
    notes: list[Note] = []
    names = unique([str(name).strip() for name in frame.columns], notes)
    numeric = [getattr(dtype, "kind", "O") in "iuf" for dtype in frame.dtypes]
    others = {
        at: pa.array(frame.iloc[:, at].astype("string").to_numpy(object, na_value=""), pa.string())
        for at, is_numeric in enumerate(numeric)
        if not is_numeric
    }
    return MemorySource(
        name="DataFrame",
        form="in memory",
        names=names,
        profile=profile_with(len(names), others, reading.na),
        notes=notes,
        matrix=(frame.loc[:, numeric] if others else frame).to_numpy(float),
        others=others,
        reading=reading,
    )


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
    return column.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get if column.null_count else None)
