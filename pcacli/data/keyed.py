"""One file of several, with labels that hold for all its rows: its partition's keys, or its name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.block import Block
from pcacli.data.cells.kinds import Kind
from pcacli.data.cells.profile import Profile
from pcacli.data.omissions import exclude_rows
from pcacli.data.partitions import Keys
from pcacli.data.source import PendingBlock, Selection, Source
from pcacli.errors import Note, UsageError


def with_keys(source: Source, keys: Keys) -> Source:
    """They become its last columns, unless it has them already."""
    if not keys or not source.names:
        return source
    added = {name: value for name, value in keys if name not in source.names}
    counts = np.zeros_like(source.profile.counts, shape=(len(source.profile.counts), len(added)))
    counts[Kind.WORD] = 1
    common = {field.name: getattr(source, field.name) for field in fields(Source) if field.init}
    own: dict[str, Any] = {
        "names": (*source.names, *added),
        "marked_labels": (*source.marked_labels, *(name for name, _ in keys)),
        "profile": Profile(np.hstack([source.profile.counts, counts])),
    }
    return _KeyedSource(**common | own, file=source, keys=tuple(added.values()))


@dataclass(eq=False, kw_only=True)
class _KeyedSource(Source):
    has_lines = True  # the file answers for itself

    file: Source
    keys: tuple[str | None, ...]

    def blocks(self, selection: Selection) -> Iterator[PendingBlock]:
        width = len(self.file.names)
        if (selection.numbers >= width).any():
            raise UsageError("a partition's key is a label, and cannot be analysed", "see --categories")
        is_own = selection.labels < width
        keys = [self.keys[at - width] for at in selection.labels[~is_own]]
        file = replace(self.file, usual_convention=self.usual_convention)
        for read in file.blocks(selection._replace(labels=selection.labels[is_own])):
            yield partial(self._with_keys, read, keys)

    def notes_for(self, selection: Selection) -> list[Note]:
        return self.file.notes_for(selection)

    def first_texts(self, columns: Sequence[int]) -> list[list[str]]:
        return self.file.first_texts(columns)

    def label_type(self, column: int) -> pa.DataType:
        return self.file.label_type(column) if column < len(self.file.names) else pa.string()

    def _with_keys(self, read: PendingBlock, keys: list[str | None]) -> Block:
        block = read()
        labels = [
            pa.nulls(len(block), pa.string())
            if key is None
            else pa.repeat(arrow.strings([key])[0], len(block))
            for key in keys
        ]
        if self.options.exclude_rows and labels and not block.labels:
            lines = block.lines_at(np.arange(len(block)))
            is_named, omissions = exclude_rows(labels[0], self.options.exclude_rows, block.file, lines)
            return replace(block, labels=tuple(labels), omissions=omissions).take_rows(
                np.flatnonzero(~is_named)
            )
        return replace(block, labels=(*block.labels, *labels))
