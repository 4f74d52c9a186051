"""An array in memory, with or without columns of text beside it, as a source."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pcacli.data import arrow
from pcacli.data.block import Block
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.profile import Profile
from pcacli.data.names import numbered
from pcacli.data.source import PendingBlock, Rereading, Selection, Source
from pcacli.data.typed_rows import TypedRows, require_real_table, row_spans
from pcacli.options import ReadOptions


@dataclass(eq=False, kw_only=True)
class ArraySource(Source):
    """It also holds pictures, transposed tables and DataFrames."""

    matrix: NDArray[Any]  # the columns that are not in `others`, in order
    others: Mapping[int, pa.Array] = field(default_factory=dict)  # by position
    split_by_input: Callable[[], Sequence[ArraySource]] | None = None
    rereading: Rereading = Rereading.IN_MEMORY

    def blocks(self, selection: Selection) -> Iterator[PendingBlock]:
        notation = self.notation(selection)
        for span in row_spans(len(self.matrix), len(selection.numbers)):
            yield partial(self._block, span, selection, notation)

    def _block(self, span: slice, selection: Selection, notation: Notation) -> Block:
        others = {column: texts[span] for column, texts in self.others.items()}
        return TypedRows(self, span, self.matrix[span], others).block(selection, notation, len(self.matrix))

    def each_input(self) -> Sequence[Source]:
        return self.split_by_input() if self.split_by_input else []


def array_source(
    name: str,
    form: str,
    matrix: NDArray[Any],
    options: ReadOptions,
    columns: Sequence[str] | None = None,
    labels: Mapping[str, Sequence[str]] = {},
) -> ArraySource:
    """Without `columns`, they are x1, x2, ... The `labels`, by their names, stand before them."""
    require_real_table(matrix.shape, matrix.dtype)
    if matrix.ndim == 1:
        matrix = matrix[:, None]
    names = (*labels, *(columns or numbered(matrix.shape[1])))
    return ArraySource(
        name=name,
        form=form,
        options=options,
        names=names,
        has_own_names=bool(columns),
        marked_labels=tuple(labels),
        profile=Profile.of_numbers(len(names)),
        matrix=matrix,
        others=dict(enumerate(map(arrow.strings, labels.values()))),
    )


def no_table(name: str) -> Source:
    """An input with nothing in it. That is no fault in one of several shards."""
    return array_source(name, "empty", np.empty((0, 0)), ReadOptions())
