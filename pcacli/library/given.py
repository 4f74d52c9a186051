"""What a Python caller gives in place of a file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from pcacli.data.array_source import array_source
from pcacli.data.arrow import pandas_text
from pcacli.data.arrow_source import ArrowSource, table_source
from pcacli.data.names import ROW
from pcacli.data.sheet import Sheet
from pcacli.data.source import Source
from pcacli.data.vector_source import with_vectors
from pcacli.errors import PcaError, decoding
from pcacli.model.model import Model
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Stored, is_sparse
from pcacli.run.job import Job
from pcacli.run.opening import orient, read_options_under

Data = Any  # a path, a list of paths, a table of pandas, Arrow or polars, or an array


def paths_in(given: Data) -> list[str]:
    """Empty where the caller gave the data itself."""
    several = given if isinstance(given, list | tuple) else [given]
    if all(isinstance(path, str | os.PathLike) for path in several):
        return [os.fspath(path) for path in several]
    return []


def is_of_pandas(given: Data) -> bool:
    """Told without importing pandas."""
    return hasattr(given, "iloc")


def with_named_columns(given: Data) -> Data:
    """What has names, but is not a table yet: a dict of columns, a list of records or a Dask DataFrame."""
    if is_of_pandas(given) and hasattr(type(given), "compute"):
        return given.compute()
    has_names = isinstance(given, Mapping)
    if isinstance(given, list | tuple) and given:
        has_names = isinstance(given[0], Mapping) or is_of_pandas(given[0])
    if not has_names:
        return given
    import pandas as pd

    with decoding("the columns"):
        return pd.DataFrame(given)


def as_rows_of_scores(scores: Data, k: int) -> Data:
    """One row may come flat. As a Series that names its scores, it goes by those names."""
    if paths_in(scores) or len(getattr(scores, "shape", ())) > 1 or np.ndim(scores) != 1:
        return scores
    if is_of_pandas(scores) and ("PC1" in scores.index or "RC1" in scores.index):
        return scores.to_frame().T.infer_objects()
    return np.atleast_2d(scores) if len(scores) == k else scores


def open_in_memory(given: Data, job: Job, wanted: Sequence[str] = ()) -> Source:
    """A table of pandas, Arrow or polars, or else an array. Only an array's columns go by position.

    `wanted` are the names to look for, if not those of the job's model.
    """
    model = job.saved_model
    source = _source(given, read_options_under(job.read_options, model), model)
    if isinstance(source, ArrowSource):
        wanted = model.inputs if model and model.transposition is None else wanted
        source = with_vectors(source, wanted, model.vector if model else None)
    return orient(source, model)


def with_index_as_label(given: Data) -> Data:
    """A DataFrame's index as its first column too, unless it only numbers the rows."""
    if (
        not is_of_pandas(given)
        or given.ndim == 1
        or not (given.index.name or given.index.dtype.kind not in "iu")
    ):
        return given
    name = given.index.name or ROW
    if name in given.columns:
        return given
    labelled = given.copy(deep=False)
    labelled.insert(0, name, given.index.astype(str).astype("category"))
    return labelled


def sheet_of(given: Data) -> Sheet:
    table = with_index_as_label(with_named_columns(given))
    return Sheet.of(replace(_source(table, ReadOptions(), None), name="the metadata"))


def _source(given: Data, options: ReadOptions, model: Model | None) -> Source:
    if is_of_pandas(given):
        from pcacli.library.frames import frame_source

        return frame_source(given.to_frame() if given.ndim == 1 else given, options)
    if hasattr(given, "obs_names"):
        return _of_anndata(given, options)
    table = _as_arrow(given)
    if table is not None:
        return table_source("table", "in memory", table, options)
    matrix = _as_matrix(given)
    names = None
    if model and not options.transpose and matrix.shape[-1:] == (len(model.inputs),):
        matrix = matrix.reshape(1, -1) if matrix.ndim == 1 else matrix
        names = model.inputs
    if is_sparse(matrix):
        from pcacli.data.sparse_source import scipy_source

        return scipy_source(matrix, options, names)
    return array_source("array", "in memory", matrix, options, names)


def _of_anndata(given: Data, options: ReadOptions) -> Source:
    from pcacli.data.sparse_source import scipy_source

    if not (is_sparse(given.X) or isinstance(given.X, np.ndarray)):
        raise PcaError("this AnnData has no X in memory", "give the path of its file")
    columns = {ROW: given.obs_names, **given.obs}
    labels = {str(name): pandas_text(column) for name, column in columns.items()}
    return scipy_source(given.X, options, list(map(str, given.var_names)), labels)


def _as_matrix(given: Data) -> Stored:
    if is_sparse(given):
        return given
    return np.ma.filled(given.astype(float), np.nan) if np.ma.isMaskedArray(given) else np.asarray(given)


def _as_arrow(given: Data) -> pa.Table | None:
    """Anything with named columns that Arrow can take: its own tables, or polars'."""
    is_lazy = hasattr(given, "collect_schema") and hasattr(given, "collect")
    if is_lazy:
        given = given.collect()
    is_one_column = isinstance(given, pa.ChunkedArray) or len(getattr(given, "shape", ())) == 1
    if is_one_column or not hasattr(given, "__arrow_c_stream__"):
        return None
    with decoding("the table", "cast any unusual column to a plain type of number or text"):
        return pa.table(given)
