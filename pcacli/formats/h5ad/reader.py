"""The matrix X of an .h5ad file, read a run of rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from pcacli.data import arrow
from pcacli.data.source import Source
from pcacli.data.sparse_source import regrouped, row_runs, sparse_source, turned_parts
from pcacli.data.typed_rows import require_real_table, row_spans
from pcacli.errors import PcaError, decoding, listing
from pcacli.formats.format import Expectation
from pcacli.formats.h5ad.annotations import annotations_of, index_of
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Sparse, Stored
from pcacli.system.inputs import Input


def is_anndata(input: Input) -> bool:
    try:
        with _opened(input) as file:
            return "obs" in file and "var" in file
    except PcaError:
        return False


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    with _opened(input) as file:
        if "X" not in file:
            layers = listing(list(file.get("layers", ()))) or "none"
            raise PcaError(
                f"it has no matrix X; its layers are {layers}", "make one of them X, and save it again"
            )
        matrix = file["X"]
        is_dense = isinstance(matrix, h5py.Dataset)
        require_real_table(_shape(matrix), (matrix if is_dense else matrix["data"]).dtype)
        labels = annotations_of(file["obs"])
        columns = arrow.as_text(index_of(file["var"])).to_pylist()
        shape = _shape(matrix)
    if {len(label) for label in labels.values()} != {shape[0]} or len(columns) != shape[1]:
        raise PcaError("its annotations are not as many as the rows and columns of X", "save it again")
    source = sparse_source(input.name, ".h5ad", partial(_runs, input), shape, options, columns, labels)
    source.is_sparse = not is_dense
    source.optional_labels = source.marked_labels[1:]
    return source


@contextmanager
def _opened(input: Input) -> Iterator[Any]:
    with decoding("the .h5ad file"), input.seekable() as stream, h5py.File(stream, "r") as file:
        yield file


def _shape(matrix: Any) -> tuple[int, int]:
    count, width = matrix.shape if isinstance(matrix, h5py.Dataset) else _attribute(matrix, "shape", "shape")
    return int(count), int(width)


def _attribute(matrix: Any, name: str, earlier_name: str) -> Any:
    """Before version 0.7, anndata had other names for them."""
    return matrix.attrs[name if name in matrix.attrs else f"h5sparse_{earlier_name}"]


def _runs(input: Input) -> Iterator[Stored]:
    with _opened(input) as file:
        matrix = file["X"]
        shape = count, width = _shape(matrix)
        if isinstance(matrix, h5py.Dataset):
            yield from (matrix[span] for span in row_spans(count, width))
        elif "csr" in str(_attribute(matrix, "encoding-type", "format")):
            yield from (run for _, run in _stored_runs(matrix, count, width))
        else:
            parts = turned_parts(_stored_runs(matrix, width, count), shape)
            yield from regrouped(parts, shape, len(matrix["data"]))


def _stored_runs(matrix: Any, count: int, width: int) -> Iterator[tuple[int, Sparse]]:
    """Along the side by which it is stored, each with its start."""
    bounds = matrix["indptr"][:].astype(np.int64)
    for span in row_runs(count, len(matrix["data"])):
        own = bounds[span.start : span.stop + 1]
        values = matrix["data"][own[0] : own[-1]]
        places = matrix["indices"][own[0] : own[-1]]
        run = sparse.csr_array(
            (values, places, (own - own[0]).astype(np.int32)), (span.stop - span.start, width)
        )
        run.check_format()  # scipy's loops trust the places, and would crash on bad ones
        yield span.start, run
