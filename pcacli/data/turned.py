"""A table's blocks, kept so that its columns can be read as rows. A large one waits on disk."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from pcacli.data import arrow
from pcacli.data.array_source import array_source
from pcacli.data.source import Rereading, Source
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Floats, Indices, Sparse, Stored
from pcacli.system.shelf import Shelf
from pcacli.system.spool import Spool

_HELD_BYTES = 32 << 20
_LEAST_PANEL_ROWS = 256  # each panel costs a read for each new block

type Labels = Mapping[str, Sequence[str]]


@dataclass(eq=False)
class Turned:
    """Once all blocks are added, it is sliced like the transposed matrix."""

    width: int = 0
    ndim = 2
    dtype = np.dtype(float)
    _samples: Indices = field(init=False)  # the columns to give
    _panels: list[Any] = field(default_factory=list)  # transposed
    _waiting: list[Floats] = field(default_factory=list)
    _size: int = 0
    _shelf: Shelf | None = None

    def source(
        self,
        name: str,
        form: str,
        samples: Indices,
        options: ReadOptions,
        columns: Sequence[str],
        labels: Labels,
    ) -> Source:
        self._finish_panel()
        self._samples = samples
        matrix: Any = self if self._shelf else self[0 : len(self)]
        source = array_source(name, form, matrix, options, columns, labels)
        return replace(source, rereading=Rereading.CHEAP) if self._shelf else source

    def add(self, values: Floats) -> None:
        self.width += len(values)
        self._waiting.append(values)
        rows = sum(map(len, self._waiting))
        if rows >= _LEAST_PANEL_ROWS or 8 * rows * values.shape[1] >= _HELD_BYTES:
            self._finish_panel()

    def _finish_panel(self) -> None:
        if not self._waiting:
            return
        first, *others = self._waiting
        panel = (np.concatenate(self._waiting) if others else first).T
        self._waiting = []
        self._size += panel.nbytes
        if self._size > _HELD_BYTES and not self._shelf:
            self._shelf = Shelf()
            self._panels = list(map(self._shelf.put, self._panels))
        self._panels.append(self._shelf.put(panel) if self._shelf else panel)

    def __len__(self) -> int:
        return len(self._samples)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    def __getitem__(self, span: slice) -> Floats:
        rows = span if len(self) == len(self._panels[0]) else self._samples[span]
        values = np.empty((span.stop - span.start, self.width))
        start = 0
        for panel in self._panels:
            values[:, start : start + panel.shape[1]] = panel[rows]
            start += panel.shape[1]
        return values


class TurnedSparse:
    """Once all blocks are added, it gives the transposed table as a source."""

    def __init__(self) -> None:
        self._spool = Spool(_HELD_BYTES)
        self._parts: list[tuple[int, Callable[[], Sparse]]] = []  # each with its first row
        self.width = 0
        self._stored = 0

    def add(self, values: Stored) -> None:
        from scipy import sparse

        part = sparse.csr_array(values)
        self._parts.append((self.width, self._spool.put(part, 12 * part.nnz)))
        self.width += part.shape[0]
        self._stored += part.nnz

    def source(
        self,
        name: str,
        form: str,
        samples: Indices,
        options: ReadOptions,
        columns: Sequence[str],
        labels: Labels,
    ) -> Source:
        from pcacli.data.sparse_source import sparse_source

        texts = {label: arrow.strings(own) for label, own in labels.items()}
        shape = len(samples), self.width
        return sparse_source(name, form, partial(self._runs, samples), shape, options, columns, texts)

    def _runs(self, samples: Indices) -> Iterator[Sparse]:
        from pcacli.data.sparse_source import regrouped, turned_parts

        shape = len(samples), self.width
        parts = ((start, get()[:, samples]) for start, get in self._parts)
        return regrouped(turned_parts(parts, shape), shape, self._stored)
