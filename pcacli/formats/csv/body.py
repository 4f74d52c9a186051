"""The rows of data in a file's head, and other records laid over their columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import Kinds
from pcacli.data.cells.notation import Notation
from pcacli.formats.csv.head import Head
from pcacli.pca.arrays import Floats, Indices, Mask

_ROWS_COMPARED = 100


@dataclass(frozen=True, eq=False)
class Candidate:
    """A record that may be the header, lined up with the body's columns."""

    texts: list[str]  # one for each column, stripped
    kinds: Kinds
    is_short: bool  # by one field, as R writes it: the first column has row names

    @cached_property
    def named(self) -> Mask:
        return np.fromiter(map(bool, self.texts), bool, len(self.texts))


@dataclass(frozen=True, eq=False)
class Body:
    """What candidates are held against."""

    head: Head
    expected_names: tuple[str, ...]  # that a model is looking for

    @property
    def cells(self) -> Cells:
        return self.head.records.cells

    @property
    def numeric(self) -> Mask:
        return self.head.profile.numeric

    @cached_property
    def used_width(self) -> int:
        """Without the fields that a trailing separator leaves empty in every row."""
        head = self.head
        firsts = head.records.firsts[head.rows_past_header]
        has_values = head.profile.numbers + head.profile.words > 0
        for last in reversed(range(1, head.width)):
            if has_values[last] or not self.cells[firsts + last].blank.all():
                return last + 1
        return 1

    def line_up(self, cells: Cells, kinds: Kinds) -> Candidate | None:
        """None if the record does not fit the columns."""
        width = self.head.width
        texts = list(map(str.strip, cells.texts()))
        fields = len(texts)
        while texts and not texts[-1]:
            texts.pop()
        is_short = fields < width and len(texts) == self.used_width - 1
        if not texts or len(texts) > width or (fields < self.used_width and not is_short):
            return None
        first = 1 if is_short else 0
        all_texts = [""] * width
        all_texts[first : first + len(texts)] = texts
        all_kinds = np.zeros(width, np.uint8)
        all_kinds[first : first + len(texts)] = kinds[: len(texts)]
        return Candidate(all_texts, all_kinds, is_short)

    def covered(self, row: Candidate) -> int:
        """How many columns of numbers the row would name."""
        return int(row.named[self.numeric].sum())

    def is_expected(self, row: Candidate) -> bool:
        return bool(self.expected_names) and set(self.expected_names) <= set(row.texts)

    def below(self, record: int) -> Indices:
        """The grid of cell numbers of the first rows under a record."""
        rows = self.head.rows
        return self.head.grid(rows[rows > record][:_ROWS_COMPARED])

    def values_in(self, grid: Indices) -> Floats:
        """NaN for whatever is not a number."""
        return self._parse(self.cells[grid])

    def values_of(self, row: Candidate, columns: Indices) -> Floats:
        texts = arrow.strings([row.texts[column] for column in columns])
        return self._parse(Cells.of(texts)[None])[0]

    def _parse(self, cells: Cells) -> Floats:
        notation = Notation(self.head.profile.shown_decimal(self.numeric) or ".")
        values, faults = notation.parse(cells, np.ones(cells.shape[1], bool))
        return values if faults is None else np.where(faults, np.nan, values)
