"""A matrix that is read a run of rows at a time and may be sparse, with any labels beside it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from pcacli.data.block import Block
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.profile import Profile, kind_counts
from pcacli.data.names import numbered, output_names, repeated_among, unique
from pcacli.data.source import PendingBlock, Rereading, Selection, Source
from pcacli.data.typed_rows import TypedRows, require_real_table
from pcacli.errors import Note, naming_file
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Sparse, Stored, cut, dense, is_sparse
from pcacli.pca.sparse import pieces, with_numbers
from pcacli.system.memory import require_memory
from pcacli.system.spool import Spool

BLOCK_VALUES = 1 << 20  # that are stored
_MOST_BLOCK_ROWS = 1 << 15
_NAME_BYTES = 400  # what a column costs, however empty it is

type Runs = Callable[[], Iterable[Stored]]  # gives all the rows anew, in order


@dataclass(eq=False, kw_only=True)
class SparseSource(Source):
    runs: Runs
    row_count: int
    labels: tuple[pa.Array, ...]  # its first columns
    has_set_roles: bool = True

    def blocks(self, selection: Selection) -> Iterator[PendingBlock]:
        notation = self.notation(selection)
        may_be_sparse = not notation.na_values and bool((selection.numbers >= len(self.labels)).all())
        start = 0
        with naming_file(self.name):
            for run in self.runs():
                count, width = run.shape
                # Gaps, and cells that must be refused, are left to the code for dense rows.
                if not is_sparse(run) or (may_be_sparse and np.isfinite(run.data).all()):
                    yield partial(self._block, run, start, _tidied, selection, notation)
                else:
                    for span in pieces(count, width):
                        yield partial(self._block, run[span], start + span.start, dense, selection, notation)
                start += count

    def label_type(self, column: int) -> pa.DataType:
        return self.labels[column].type if column < len(self.labels) else pa.float64()

    def _block(
        self,
        run: Stored,
        start: int,
        convert: Callable[[Stored], Stored],
        selection: Selection,
        notation: Notation,
    ) -> Block:
        span = slice(start, start + run.shape[0])
        others = {at: label[span] for at, label in enumerate(self.labels)}
        return TypedRows(self, span, convert(run), others).block(selection, notation, self.row_count)


def sparse_source(
    name: str,
    form: str,
    runs: Runs,
    shape: tuple[int, int],
    options: ReadOptions,
    columns: Sequence[str] | None = None,
    labels: Mapping[str, pa.Array] = {},
) -> SparseSource:
    """Without `columns`, they are x1, x2, ... The `labels`, by their names, stand before them."""
    row_count, width = shape
    require_memory(_NAME_BYTES * width, f"a table of {width:,} columns", "leave out the empty ones")
    notes: list[Note] = []
    own = unique(columns, notes) if columns else numbered(width)
    names = output_names(list(labels), own, notes)
    profile = Profile.of_numbers(len(names))
    for at, label in enumerate(labels.values()):
        profile.counts[:, at] = kind_counts(label[:1000], options.na)
    return SparseSource(
        name=name,
        form=form,
        options=options,
        notes=notes,
        names=names,
        has_own_names=bool(columns),
        repeated=repeated_among(columns or own, own),
        marked_labels=names[: len(labels)],
        profile=profile,
        is_sparse=True,
        runs=runs,
        row_count=row_count,
        labels=tuple(labels.values()),
    )


def scipy_source(
    matrix: Any, options: ReadOptions, columns: Sequence[str] | None, labels: Mapping[str, pa.Array] = {}
) -> SparseSource:
    """Of any of scipy's sparse arrays or matrices, which is left as it is."""
    require_real_table(matrix.shape, matrix.dtype)
    rows = sparse.csr_array(matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix)
    spans = row_runs(rows.shape[0], rows.nnz)
    source = sparse_source(
        "array", "sparse", lambda: (rows[span] for span in spans), rows.shape, options, columns, labels
    )
    source.rereading = Rereading.IN_MEMORY
    return source


def row_runs(count: int, stored: int) -> list[slice]:
    """Cut `count` rows, which have so many values between them, into blocks."""
    return cut(count, min(max(count * BLOCK_VALUES // max(stored, 1), 1), _MOST_BLOCK_ROWS))


def regrouped(parts: Iterable[Sparse], shape: tuple[int, int], stored: int) -> Iterator[Sparse]:
    """Runs of rows, from parts of this shape that each have some of the values, wherever those stand."""
    spans = row_runs(shape[0], stored)
    height = spans[0].stop if spans else 1
    spool = Spool(32 << 20)
    shares: list[list[Callable[[], Any]]] = [[] for _ in spans]
    for part in parts:
        rows, columns = part.coords
        numbers = (rows // height).astype(np.min_scalar_type(len(spans)))  # small ones sort far sooner
        order = np.argsort(numbers, kind="stable")
        ends = np.cumsum([0, *np.bincount(numbers)])
        for number in np.flatnonzero(np.diff(ends)).tolist():
            own = order[ends[number] : ends[number + 1]]
            share = part.data[own], rows[own] - number * height, columns[own]
            shares[number].append(spool.put(share, sum(array.nbytes for array in share)))
    for span, getters in zip(spans, shares, strict=True):
        size = span.stop - span.start, shape[1]
        if not getters:
            yield sparse.csr_array(size)
            continue
        values, rows, columns = map(np.concatenate, zip(*(get() for get in getters), strict=True))
        getters.clear()
        yield sparse.csr_array((values, (rows, columns)), shape=size)


def turned_parts(runs: Iterable[tuple[int, Sparse]], shape: tuple[int, int]) -> Iterator[Sparse]:
    """Runs of a matrix's rows, each with its start, as parts of the transposed matrix of this shape."""
    for start, run in runs:
        columns, rows = run.tocoo().coords
        yield sparse.coo_array((run.data, (rows, columns + start)), shape)


def _tidied(run: Stored) -> Stored:
    """With each cell stored once, as a float64."""
    if not is_sparse(run):
        return run
    run = with_numbers(run, run.data.astype(float))
    if not run.has_canonical_format:
        run = run.copy()
        run.sum_duplicates()
    return run
