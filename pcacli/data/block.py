"""The unit in which rows travel, from a format through the steps to the solver."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.omissions import Omissions
from pcacli.errors import PcaError
from pcacli.pca.arrays import Floats, Indices, Mask, Stored, Weights, dense, is_sparse, rows_at
from pcacli.pca.sparse import pieces


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows. Whatever drops or changes rows keeps their labels, lines and weights with them."""

    stored: Stored  # (rows, columns); NaN where missing. Only busy paths need take them in this form
    columns: tuple[str, ...]
    labels: tuple[pa.Array, ...]
    file: str
    lines: Indices | range  # of each row in that file, for messages
    weights: Floats | None = None  # of each row in a fit; 0 leaves it out. None is 1 for all
    gaps: Mask | None = None  # the cells that were missing, once a step has dealt with them
    progress: float = 0.0  # its share of the whole source; 0 where unknown
    omissions: Omissions | None = None  # the lines that its reader left out

    def __len__(self) -> int:
        return self.stored.shape[0]

    @cached_property
    def values(self) -> Floats:
        return dense(self.stored)

    @property
    def floats(self) -> Floats:
        """Like `values`, but float32 is spared a copy."""
        return self.stored if self.stored.dtype == np.float32 else self.values

    @property
    def fitted_values(self) -> Stored:
        """Those of the rows that count in a fit, as they are stored."""
        if self.weights is None or self.weights.all():
            return self.stored
        return rows_at(self.stored, np.flatnonzero(self.weights))

    @property
    def fitted_weights(self) -> Weights:
        """Of the same rows."""
        if self.weights is None:
            return None
        weights = self.weights[self.weights > 0]
        return None if (weights == 1).all() else weights

    @property
    def nbytes(self) -> int:
        stored = self.stored
        parts = (stored.data, stored.indices) if is_sparse(stored) else (stored,)
        arrays = [array for array in (*parts, self.weights, self.gaps) if array is not None]
        in_labels = sum(label.get_total_buffer_size() for label in self.labels)
        return sum(array.nbytes for array in arrays) + in_labels + 8 * len(self.lines)

    def with_values(self, values: Stored) -> Block:
        return replace(self, stored=values)

    def pieces(self) -> list[Indices]:
        """Runs of its rows that are small enough to be made dense."""
        return [np.arange(span.start, span.stop) for span in pieces(*self.stored.shape)]

    def dense_piece(self, rows: Indices) -> Block:
        piece = self.take_rows(rows)
        progress = self.progress * len(rows) / len(self)
        return replace(piece, stored=piece.values, progress=progress)

    def take_rows(self, positions: Indices) -> Block:
        return replace(
            self,
            stored=rows_at(self.stored, positions),
            labels=tuple(arrow.take(label, positions) for label in self.labels),
            lines=self.lines_at(positions),
            weights=None if self.weights is None else self.weights[positions],
            gaps=None if self.gaps is None else self.gaps[positions],
        )

    def lines_at(self, positions: Indices) -> Indices:
        lines = self.lines
        return lines.start + positions if isinstance(lines, range) else lines[positions]

    def label_texts(self, positions: Indices) -> list[tuple[str, ...]]:
        """The labels of each of these rows."""
        by_label = [arrow.as_text(arrow.take(label, positions)).to_pylist() for label in self.labels]
        return list(zip(*by_label, strict=True)) if by_label else [()] * len(positions)

    def error(self, message: str, hint: str, row: int, column: int | None = None) -> PcaError:
        """An error that names the place of a row or a cell."""
        name = None if column is None else self.columns[column]
        return PcaError(message, hint, file=self.file, line=int(self.lines[row]), column=name)


def incomplete_rows(values: Stored) -> Mask:
    """A gap makes its row's sum NaN, and a matrix product is the quickest way to those sums."""
    if is_sparse(values) or values.dtype.kind != "f":
        return np.zeros(values.shape[0], bool)
    too_small_to_overflow = np.full(values.shape[1], 2.0**-32, np.result_type(values, np.float32))
    return np.isnan(values @ too_small_to_overflow)
