"""The rows of data in a file's head, and other records laid over their columns."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import Kinds
from pcacli.data.cells.tricks import SPACE
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.repeats import HeadingRow
from pcacli.pca.arrays import Floats, Indices, Mask

_ROWS_COMPARED = 100
_ENDS_IN_BLANK_LINE = re.compile(rb"(\n\s*\n|\r\s*\r\n?)\Z")


@dataclass(frozen=True, eq=False)
class Candidate:
    """A record that may be the header, lined up with the body's columns."""

    texts: list[str]  # one for each column, stripped
    kinds: Kinds
    is_short: bool  # by one field, as R writes it: the first column has row names
    is_spaced: bool  # after each separator, as a sentence is after its commas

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

    def line_up(self, head: Head, record: int) -> Candidate | None:
        """None if the record does not fit the columns. It may be of another head than the body's."""
        width = self.head.width
        span = head.records.span(record)
        kinds = head.kinds[span]
        texts = list(head.texts(record))
        fields = len(texts)
        while texts and not texts[-1]:
            texts.pop()
        is_short = fields < width and len(texts) == self.used_width - 1
        if not texts or len(texts) > width or (fields < self.used_width and not is_short):
            return None
        is_spaced = len(texts) > 1 and (head.records.cells[span][1 : len(texts)].first_bytes == SPACE).all()
        first = 1 if is_short else 0
        all_texts = [""] * width
        all_texts[first : first + len(texts)] = texts
        all_kinds = np.zeros(width, np.uint8)
        all_kinds[first : first + len(texts)] = kinds[: len(texts)]
        return Candidate(all_texts, all_kinds, is_short, bool(is_spaced))

    def covered(self, row: Candidate) -> int:
        """How many columns of numbers the row would name."""
        return int(row.named[self.numeric].sum())

    def has_distinct_names(self, row: Candidate) -> bool:
        """For all the columns of numbers, but for a first one of row names."""
        names = list(filter(None, row.texts))
        return bool(row.named[1:][self.numeric[1:]].all()) and len(set(names)) == len(names)

    def is_expected(self, row: Candidate) -> bool:
        return bool(self.expected_names) and set(self.expected_names) <= set(row.texts)

    def below(self, record: int) -> Indices:
        """The grid of cell numbers of the first rows under a record.

        Where it stands again, as `cat` leaves a header, that is no row; but 0,1,2 may well be one.
        """
        head = self.head
        rows = head.rows[head.rows > record][:_ROWS_COMPARED]
        if head.numbers[record] and max(map(len, head.texts(record))) > 2:
            own = HeadingRow.of(head.texts(record))
            rows = rows[~np.isin(rows, own.repeats_among(head.records, rows.tolist()))]
        return head.grid(rows)

    def labels_below(self, record: int) -> list[str]:
        """The first cells of the rows under a record, or of the last two in a shorter table."""
        rows = self.head.rows
        chosen = rows[rows > record][:_ROWS_COMPARED] if record < rows[-1] else rows[-2:]
        return self.cells[self.head.records.firsts[chosen]].texts()

    def has_break_between(self, upper: int, lower: int) -> bool:
        """A blank line, unless the rows have them too, or a line that is not of the full width."""
        head = self.head
        spacing = np.diff(head.records.lines[head.rows[:_ROWS_COMPARED]])
        usual_step = spacing.min() if len(spacing) else 1
        has_blank_line = bool(np.diff(head.records.lines[upper : lower + 1]).max() > usual_step)
        if has_blank_line and len(head.records.spanning):
            has_blank_line = bool(_ENDS_IN_BLANK_LINE.search(head.line_text(lower - 1)))
        between = slice(upper + 1, lower)
        is_narrow = (head.records.fields[between] < self.used_width - 1) | (head.filled[between] <= 1)
        return bool(has_blank_line or is_narrow.any())

    def row_just_above(self, record: int) -> Candidate | None:
        """If it belongs to the heading, and is no title."""
        head = self.head
        if not record or head.is_marked[record - 1] or head.words[record - 1] < 2:
            return None
        return None if self.has_break_between(record - 1, record) else self.line_up(head, record - 1)

    def values_in(self, grid: Indices) -> Floats:
        return self.head.values(self.cells[grid])

    def values_of(self, row: Candidate, columns: Indices) -> Floats:
        texts = arrow.strings([row.texts[column] for column in columns])
        return self.head.values(Cells.of(texts)[None])[0]
