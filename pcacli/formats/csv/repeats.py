"""A row of the heading that stands again among the data, as `cat a.csv b.csv` leaves it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.tricks import QUOTE, SPACE, as_mask, is_digit
from pcacli.formats.csv.records import Records

AROUND_A_NAME = '\ufeff" '  # a second file brings its byte-order mark, which keeps quotes from opening


class HeadingRow(NamedTuple):
    """As it stands in the file."""

    texts: Sequence[str]  # stripped, and up to the last that is filled
    probe: int  # the cell to look at first

    @classmethod
    def of(cls, texts: Sequence[str]) -> HeadingRow:
        filled = list(texts)
        while not filled[-1]:
            filled.pop()
        return cls(filled, 0 if filled[0][-1:].isalpha() else len(filled) - 1)

    def likely_among(self, records: Records) -> list[int]:
        """The records that have its probe. One byte of each rules out nearly all."""
        text = self.texts[self.probe]
        probes = _cells_at(records, self.probe)
        last_bytes = probes.last_bytes
        likely = np.flatnonzero(
            (last_bytes == text.encode()[-1]) | (last_bytes == SPACE) | (last_bytes == QUOTE)
        )
        if len(likely) and text[0].isalpha() and text[-1].isdigit():  # such as v50, which ends as numbers do
            first_bytes = probes[likely].first_bytes
            likely = likely[~is_digit(first_bytes) & (first_bytes != ord("-"))]
        if not len(likely):
            return []
        names = pc.utf8_trim(probes[likely].strings(), AROUND_A_NAME)
        return likely[as_mask(pc.is_in(names, arrow.strings([text.strip(AROUND_A_NAME)])))].tolist()

    def repeats_among(self, records: Records, likely: Sequence[int]) -> list[int]:
        """Where a label is also its column's name, many are likely. Their last cells sort them out."""
        if not likely:
            return []
        last = HeadingRow(self.texts, len(self.texts) - 1)
        fewer = sorted(set(likely).intersection(last.likely_among(records)))
        return [record for record in fewer if self._is_repeated_by(records, record)]

    def _is_repeated_by(self, records: Records, record: int) -> bool:
        texts = [text.strip() for text in records.cells[records.span(record)].texts()]
        texts[0] = texts[0].strip(AROUND_A_NAME)
        return texts[: len(self.texts)] == self.texts and not any(texts[len(self.texts) :])


def _cells_at(records: Records, position: int) -> Cells:
    """Each record's cell at this position, or its last."""
    width = int(records.fields[0])
    if position < width and records.are_even:
        return records.cells[position::width]
    return records.cells[records.firsts + np.minimum(records.fields - 1, position)]
