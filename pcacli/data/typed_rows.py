"""Blocks from a source that stores its numbers as numbers, perhaps with columns of text beside them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.block import Block
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.faults import BadCells, bad_cells
from pcacli.data.cells.notation import Notation
from pcacli.data.omissions import exclude_rows
from pcacli.data.source import Selection, Source, columns_at
from pcacli.errors import PcaError
from pcacli.pca.arrays import Floats, Indices, Stored, dense, is_sparse, spans
from pcacli.pca.moments import NARROW

_NOT_IN_MATRIX = -1
# The narrow ones spare memory and the spool.
_KEPT_AS_STORED = frozenset(map(np.dtype, ["f8", "f4", "i2", "u2", "i1", "u1"]))


class TypedRows(NamedTuple):
    """Some rows as they are stored."""

    source: Source
    rows: slice  # which they are, from 0
    matrix: Stored  # the columns that are not in `others`, in order
    others: Mapping[int, pa.Array]  # by position
    lines: Indices | None = None  # where they are not the rows' own numbers

    def block(self, selection: Selection, notation: Notation, total_rows: int) -> Block:
        slots = self._slots()
        labels = tuple(self._label(column, slots[column]) for column in selection.labels)
        with np.errstate(over="ignore"):  # a long double may not fit
            values = self._values(selection.numbers, slots[selection.numbers], notation)
        lines = self._lines()
        block = Block(
            values, selection.columns, labels, self.source.name, lines, progress=len(lines) / total_rows
        )
        if self.source.options.exclude_rows and labels:
            block = self._without_excluded(block, labels[selection.first_label])
        if not is_sparse(values) and values.dtype.kind == "f" and np.isinf(block.stored).any():
            raise self._bad_cells(block, selection, notation)
        return block

    def _lines(self) -> Indices | range:
        return range(self.rows.start + 1, self.rows.stop + 1) if self.lines is None else self.lines

    def _without_excluded(self, block: Block, labels: pa.Array) -> Block:
        lines = block.lines_at(np.arange(len(block)))
        is_named, omissions = exclude_rows(labels, self.source.options.exclude_rows, block.file, lines)
        return replace(block.take_rows(np.flatnonzero(~is_named)), omissions=omissions)

    def _slots(self) -> Indices:
        """Where each of the source's columns stands in the matrix."""
        return _slots(len(self.source.names), tuple(self.others))

    def _label(self, column: int, slot: int) -> pa.Array:
        if slot == _NOT_IN_MATRIX:
            return self.others[column]
        numbers = self.matrix[:, [slot]].toarray()[:, 0] if is_sparse(self.matrix) else self.matrix[:, slot]
        return arrow.from_numpy(numbers.astype(label_dtype(numbers.dtype)), valid=~np.isnan(numbers))

    def _values(self, columns: Indices, slots: Indices, notation: Notation) -> Stored:
        in_matrix = slots != _NOT_IN_MATRIX
        if in_matrix.all() and not notation.na_values:
            values = columns_at(self.matrix, slots)
            return values if values.dtype in _KEPT_AS_STORED else dense(values)
        values = np.empty((len(self.matrix), len(columns)))
        values[:, in_matrix] = columns_at(self.matrix, slots[in_matrix])
        for at in np.flatnonzero(~in_matrix):
            values[:, at] = self._parse_text(columns[at], notation)
        notation.blank_na_values(values)
        return values

    def _parse_text(self, column: int, notation: Notation) -> Floats:
        """A fault becomes an infinity, and is refused with those unless its row is excluded."""
        cells = Cells.of(arrow.as_text(self.others[column]))[:, None]
        values, faults = notation.parse(cells, np.ones(1, bool), column)
        if faults is not None:
            values[faults] = np.inf
        return values[:, 0]

    def _bad_cells(self, block: Block, selection: Selection, notation: Notation) -> BadCells:
        rows, places = np.nonzero(np.isinf(block.values))
        lines = block.lines_at(rows)
        columns = selection.numbers[places]
        texts = block.values[rows, places].astype(str).astype(object)
        for column in set(columns.tolist()) & self.others.keys():
            own_rows = np.searchsorted(self._lines(), lines[columns == column])
            texts[columns == column] = arrow.as_text(arrow.take(self.others[column], own_rows)).to_pylist()
        cells = Cells.of(arrow.strings(texts.tolist()))
        return bad_cells(cells, lines, columns, self.source.names, block.file, notation)


@lru_cache(2)  # each block asks again, and a wide table has many columns
def _slots(width: int, others: tuple[int, ...]) -> Indices:
    in_matrix = np.ones(width, bool)
    in_matrix[list(others)] = False
    return np.where(in_matrix, np.cumsum(in_matrix) - 1, _NOT_IN_MATRIX)


def row_spans(rows: int, width: int) -> list[slice]:
    """A narrow table's blocks each cost a square matrix, so they are at least square."""
    return spans(rows, width, height=width if width <= NARROW else 0)


def require_real_table(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if len(shape) not in (1, 2) or dtype.kind not in "biuf":
        raise PcaError(f"expected a 2-D array of real numbers, not a {len(shape)}-D array of {dtype}")


def label_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The nearest that Arrow can print."""
    return np.dtype(float) if dtype in (np.float16, np.longdouble) else dtype.newbyteorder("=")
