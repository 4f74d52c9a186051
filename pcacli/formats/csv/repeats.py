"""A row of the heading that stands again among the data, as `cat a.csv b.csv` leaves it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.cells.tricks import as_mask
from pcacli.formats.csv.records import Records
from pcacli.pca.arrays import Indices


class HeadingRow(NamedTuple):
    """As it stands in the file."""

    texts: Sequence[str]  # stripped, and up to the last that is filled
    probe: int  # the cell that a row of data is least likely to share

    @classmethod
    def of(cls, texts: Sequence[str]) -> "HeadingRow":
        filled = list(texts)
        while not filled[-1]:
            filled.pop()
        return cls(filled, len(filled) - 1)

    def repeats_among(self, records: Records) -> list[int]:
        """One byte of each record rules out nearly all."""
        text = self.texts[self.probe]
        probes = records.cells[_cells_at(records, self.probe)]
        first_bytes = probes.first_bytes
        likely = np.flatnonzero((first_bytes == text.encode()[0]) | (first_bytes == ord(" ")))
        likely = likely[records.fields[likely] > self.probe]
        if not len(likely):
            return []
        padded = probes[likely].trimmed()
        as_long = np.flatnonzero(padded.lengths >= len(text.encode()))
        is_same = as_mask(pc.is_in(padded[as_long].strings(), arrow.strings([text])))
        return [
            record for record in likely[as_long[is_same]].tolist() if self._is_repeated_by(records, record)
        ]

    def _is_repeated_by(self, records: Records, record: int) -> bool:
        texts = [text.strip() for text in records.cells[records.span(record)].texts()]
        texts[0] = texts[0].removeprefix("\ufeff").strip('"')
        return texts[: len(self.texts)] == self.texts and not any(texts[len(self.texts) :])


def _cells_at(records: Records, position: int) -> slice | Indices:
    """The numbers of each record's cell at this position, or of its last."""
    width = int(records.fields[0])
    if position < width and records.are_even:
        return slice(position, None, width)
    return records.firsts + np.minimum(records.fields - 1, position)
