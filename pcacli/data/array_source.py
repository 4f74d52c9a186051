"""An array in memory, with or without columns of text beside it, as a source of blocks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import classify
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.profile import Profile
from pcacli.data.names import numbered
from pcacli.data.source import Block, Piece, Selection, Source, columns_at
from pcacli.errors import PcaError
from pcacli.options import ReadOptions
from pcacli.pca.moments import NARROW
from pcacli.pca.rows import Floats, Indices, spans


class TypedRows(NamedTuple):
    """Some rows of a source that stores its numbers as numbers."""

    source: Source
    rows: slice  # which they are, from 0
    matrix: NDArray[Any]  # the columns that are not in `others`, in order
    others: Mapping[int, pa.Array]  # by position

    def block(self, selection: Selection, notation: Notation, total_rows: int) -> Block:
        in_matrix = np.ones(len(self.source.names), bool)
        in_matrix[list(self.others)] = False
        slots = np.where(in_matrix, np.cumsum(in_matrix) - 1, -1)
        labels = tuple(
            _as_label(self.matrix[:, slots[column]]) if in_matrix[column] else self.others[column]
            for column in selection.labels
        )
        with np.errstate(over="ignore"):  # a long double may not fit
            values = self._values(selection.numbers, slots[selection.numbers], notation)
        if np.isinf(values).any():
            row, column = np.argwhere(np.isinf(values))[0]
            cell = Cells.of(arrow.strings([str(values[row, column])]))
            raise self._complaint(notation, cell, row, selection.numbers[column])
        lines = range(self.rows.start + 1, self.rows.stop + 1)
        return Block(values, labels, self.source.name, lines, len(lines) / total_rows)

    def _values(self, columns: Indices, slots: Indices, notation: Notation) -> Floats:
        if (slots >= 0).all() and not notation.na_values:
            return np.asarray(columns_at(self.matrix, slots), float)
        values = np.empty((len(self.matrix), len(columns)))
        values[:, slots >= 0] = columns_at(self.matrix, slots[slots >= 0])
        for at in np.flatnonzero(slots < 0):
            cells = Cells.of(arrow.as_text(self.others[columns[at]]))[:, None]
            values[:, at, None], faults = notation.parse(cells, np.ones(1, bool))
            if faults is not None:
                row = int(faults.argmax())
                raise self._complaint(notation, cells[row], row, columns[at])
        return notation.without_marks(values)

    def _complaint(self, notation: Notation, cell: Cells, row: int, column: int) -> PcaError:
        line = self.rows.start + int(row) + 1
        return notation.complaint(cell, self.source.name, line, self.source.names[column])


@dataclass(eq=False, kw_only=True)
class MemorySource(Source):
    matrix: NDArray[Any]  # the columns that are not in `others`, in order
    others: Mapping[int, pa.Array] = field(default_factory=dict)  # by position
    in_memory: bool = True

    def pieces(self, selection: Selection) -> Iterator[Piece]:
        notation = self.notation(selection.numbers)
        for span in row_spans(len(self.matrix), len(selection.numbers)):
            others = {column: texts[span] for column, texts in self.others.items()}
            rows = TypedRows(self, span, self.matrix[span], others)
            yield partial(rows.block, selection, notation, len(self.matrix))


def row_spans(rows: int, width: int) -> list[slice]:
    """A narrow table's blocks each cost a square matrix, so they are at least square."""
    return spans(rows, width, height=width if width <= NARROW else 0)


def require_real_table(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if len(shape) not in (1, 2) or dtype.kind not in "biuf":
        raise PcaError(f"expected a 2-D array of real numbers, not a {len(shape)}-D array of {dtype}")


def array_source(
    name: str, form: str, matrix: NDArray[Any], reading: ReadOptions, names: Sequence[str] | None = None
) -> MemorySource:
    require_real_table(matrix.shape, matrix.dtype)
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    return MemorySource(
        name=name,
        form=form,
        names=tuple(names or numbered(matrix.shape[1])),
        has_own_names=bool(names),
        profile=Profile.of_numbers(matrix.shape[1]),
        matrix=matrix,
        reading=reading,
    )


def with_label(source: MemorySource, name: str, texts: Sequence[str]) -> MemorySource:
    """Put a column of row names in front, in place."""
    source.names, source.row_names, source.others = (name, *source.names), (name,), {0: arrow.strings(texts)}
    source.profile = Profile.of_numbers(len(source.names))
    return source


def no_table(name: str) -> Source:
    return array_source(name, "empty", np.empty((0, 0)), ReadOptions())


def text_counts(column: pa.Array, na: Sequence[str]) -> NDArray[np.int64]:
    """A column's part of a profile. Its text is judged as in a CSV file."""
    return Profile.of(classify(Cells.of(arrow.as_text(column)), na)[:, None]).counts[:, 0]


def label_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The nearest that Arrow can print."""
    return np.dtype(float) if dtype in (np.float16, np.longdouble) else dtype.newbyteorder("=")


def _as_label(values: NDArray[Any]) -> pa.Array:
    return arrow.from_numpy(values.astype(label_dtype(values.dtype)), valid=values == values)
