"""An array in memory, with or without columns of text beside it, as a source of blocks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pcacli.core.moments import NARROW
from pcacli.core.rows import Floats, Indices, spans
from pcacli.errors import PcaError
from pcacli.settings import Reading
from pcacli.tables import arrow
from pcacli.tables.cells import Cells
from pcacli.tables.kinds import classify
from pcacli.tables.names import numbered
from pcacli.tables.numbers import Notation
from pcacli.tables.profile import Profile
from pcacli.tables.source import Block, Piece, Selection, Source, columns_at


@dataclass(eq=False, kw_only=True)
class MemorySource(Source):
    matrix: NDArray[Any]  # the columns that are not in `others`, in order
    others: Mapping[int, pa.Array] = field(default_factory=dict)  # by position
    reading: Reading = field(default_factory=Reading)
    first_line: int = 1
    in_memory: bool = True

    def pieces(self, selection: Selection) -> Iterator[Piece]:
        width = len(selection.numbers)
        for span in spans(len(self.matrix), width, height=width * (width <= NARROW)):
            yield partial(self.block, span, selection)

    @cached_property
    def _slots(self) -> Indices:
        """Where each column is in the matrix, or -1."""
        in_matrix = np.ones(len(self.names), bool)
        in_matrix[list(self.others)] = False
        return np.where(in_matrix, np.cumsum(in_matrix) - 1, -1)

    def block(self, span: slice, selection: Selection) -> Block:
        slots = self._slots
        lines = range(self.first_line + span.start, self.first_line + span.stop)
        labels = tuple(
            self.others[column][span] if slots[column] < 0 else _as_label(self.matrix[span, slots[column]])
            for column in selection.labels
        )
        values = self._values(span, selection.numbers, slots[selection.numbers], lines)
        if np.isinf(values).any():
            row, column = np.argwhere(np.isinf(values))[0]
            cell = Cells.of(arrow.strings([str(values[row, column])]))
            raise Notation().complaint(cell, self.name, lines[row], self.names[selection.numbers[column]])
        return Block(values, labels, self.name, lines, len(lines) / len(self.matrix))

    def _values(self, span: slice, columns: Indices, slots: Indices, lines: range) -> Floats:
        notation = Notation(
            self.reading.decimal or self.profile.shown_decimal(columns) or ".", self.reading.na
        )
        if (slots >= 0).all() and not notation.na_values:
            return np.asarray(columns_at(self.matrix[span], slots), float)
        values = np.empty((len(lines), len(columns)))
        values[:, slots >= 0] = columns_at(self.matrix[span], slots[slots >= 0])
        for at in np.flatnonzero(slots < 0):
            cells = Cells.of(arrow.as_text(self.others[columns[at]][span]))[:, None]
            values[:, at, None], faults = notation.parse(cells, np.ones(1, bool))
            if faults is not None:
                row = int(faults.argmax())
                raise notation.complaint(cells[row], self.name, lines[row], self.names[columns[at]])
        return notation.without_marks(values)


def array_source(
    name: str, form: str, matrix: NDArray[Any], reading: Reading, names: Sequence[str] | None = None
) -> MemorySource:
    if matrix.ndim not in (1, 2) or matrix.dtype.kind not in "biuf":
        raise PcaError(f"expected a 2-D array of real numbers, not a {matrix.ndim}-D array of {matrix.dtype}")
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    names, profile = tuple(names or numbered(matrix.shape[1])), Profile.of_numbers(matrix.shape[1])
    return MemorySource(name=name, form=form, names=names, profile=profile, matrix=matrix, reading=reading)


def with_label(source: MemorySource, name: str, texts: Sequence[str]) -> MemorySource:
    """Put a column of row names in front, in place."""
    source.names, source.row_names, source.others = (name, *source.names), (name,), {0: arrow.strings(texts)}
    source.profile = Profile.of_numbers(len(source.names))
    return source


def no_table(name: str) -> Source:
    return array_source(name, "empty", np.empty((0, 0)), Reading())


def profile_with(width: int, others: Mapping[int, pa.Array], na: Sequence[str]) -> Profile:
    """Columns of text are judged as in a CSV file; the rest are numbers."""
    profile = Profile.of_numbers(width)
    for position, column in others.items():
        kinds = classify(Cells.of(arrow.as_text(column)), na)
        profile.counts[:, position, None] = Profile.of(kinds[:, None]).counts
    return profile


def _as_label(values: NDArray[Any]) -> pa.Array:
    return arrow.from_numpy(values.astype(values.dtype.newbyteorder("=")), valid=values == values)
