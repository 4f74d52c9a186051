"""Some records of a file, and which of them are headers by the rows below them. No layout is assumed."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.cells.kinds import Kind, is_text
from pcacli.data.cells.tricks import as_mask
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.heading.signs import are_series, are_years
from pcacli.pca.arrays import Floats, Indices, Mask

_LEAST_NARROW_ROWS = 3


class Stretch:
    """A break is a blank line or a title."""

    def __init__(self, head: Head) -> None:
        self.head = head
        self.is_row = ((head.numbers > 1) | _narrow_rows(head)) & ~head.is_banner
        count = len(self.is_row)
        positions = np.arange(count)
        self._last_row = np.maximum.accumulate(np.append(-1, np.where(self.is_row, positions, -1)[:-1]))
        later_rows = np.append(np.where(self.is_row, positions, count)[1:], count)
        self.next_row = np.minimum.accumulate(later_rows[::-1])[::-1]  # `count` where there is none

        self._is_blank_above = np.diff(head.records.lines, prepend=-1) > 1
        self._is_blank_above[1:] |= head.filled[:-1] == 0
        is_unlike_next = np.diff(head.records.fields, append=0) != 0
        is_title = (head.filled <= 1) | (~self.is_row & is_unlike_next)
        is_after_break = self._is_blank_above | np.append(False, is_title[:-1])
        self.follows_break = np.maximum.accumulate(np.where(is_after_break, positions, -1)) > self._last_row

    def headers(self, first_header: Sequence[str]) -> list[int]:
        """`first_header` is the file's, or else its first row, if that came before this stretch."""
        head = self.head
        records = np.flatnonzero((self.next_row < len(self.is_row)) & (head.filled > 1) & ~head.is_banner)
        below = self.next_row[records]
        fits = np.abs(head.records.fields[records] - head.records.fields[below]) <= 1
        has_more_words = 2 * (head.words[records] - head.words[below] + 1) >= head.numbers[below]
        is_likely = fits & has_more_words & (head.words[records] > head.numbers[records])
        is_likely &= self.follows_break[records] | ~self.is_row[records] | (self._last_row[records] < 0)
        of_words = [record for record in records[is_likely].tolist() if self._names_numbers(record)]

        of_numbers = records[fits & (head.numbers[records] > 1)]
        first = min([*of_words[:1], int(self.is_row.argmax())])
        corner = first_header[0] if first_header else head.texts(first)[0]
        return sorted({*of_words, *self._of_years(of_numbers), *self._with_corner(of_numbers, corner)})

    def stands_out(self, header: int) -> bool:
        """Whether it needs no break to be told from the rows on both sides: its names all differ."""
        names = [text for text in self.head.texts(header) if text]
        return bool(self._last_row[header] == header - 1) and len(set(names)) == len(names) > 2

    def start_of_titles(self, header: int) -> int:
        """Below the first blank line since the last row, or else at the title just above the heading."""
        first = int(self._last_row[header]) + 1
        blanks = np.flatnonzero(self._is_blank_above[first : header + 1])
        if len(blanks):
            return first + int(blanks[0])
        titles = np.flatnonzero(self.head.filled[first:header] <= 1)
        return first + int(titles[-1]) if len(titles) else max(header - 1, first)

    def _names_numbers(self, record: int) -> bool:
        """Whether it has different words over most of the next row's numbers."""
        head = self.head
        own = head.kinds[head.records.span(record)]
        below = head.kinds[head.records.span(self.next_row[record])]
        if len(own) < len(below) and below[-1] != Kind.MISSING:
            below = below[1:]  # as R writes it
        columns = np.flatnonzero(below[: len(own)] >= Kind.NEARLY)
        named = columns[is_text(own[columns]) & (own[columns] != Kind.FAILED)]
        words = {head.texts(record)[column] for column in named}
        return 2 * len(named) >= len(columns) and len(words) >= min(len(columns), 2) > 0

    def _of_years(self, records: Indices) -> list[int]:
        """Those after a break, over values that are no years."""
        records = records[self.follows_break[records] | (self._last_row[records] < 0)]
        head = self.head
        lengths = head.records.cells.lengths
        are_like_years = (
            head.count((head.kinds == Kind.WHOLE) & (lengths >= 4) & (lengths <= 5)) == head.numbers
        )
        likely = records[are_like_years[records] & ~are_like_years[self.next_row[records]]]
        return [record for record in likely.tolist() if are_years(self._numbers_of(record))[0]]

    def _with_corner(self, records: Indices, corner: str) -> list[int]:
        """Those that start as the first header does, unlike their neighbours, and go on with a series."""
        cells = self.head.records.cells[self.head.records.firsts].trimmed()
        has_it = as_mask(pc.is_in(cells.strings(), arrow.strings([corner])))
        is_alone = has_it & ~np.append(has_it[1:], False) & ~np.append(False, has_it[:-1])
        likely = records[is_alone[records]].tolist()
        return [
            record
            for record in likely
            if are_series(self._numbers_of(record))[0]
            and not are_series(self._numbers_of(self.next_row[record]))[0]
        ]

    def _numbers_of(self, record: int) -> Floats:
        span = self.head.records.span(record)
        numbers = span.start + np.flatnonzero(self.head.kinds[span] >= Kind.NEARLY)
        return self.head.values(self.head.records.cells[numbers[None]])


def _narrow_rows(head: Head) -> Mask:
    """Lines of a label and one number. A few below a line of words are a table, and no preamble."""
    is_narrow = (head.numbers == 1) & (head.filled > 1) & (head.kinds[head.records.firsts] < Kind.NEARLY)
    edges = np.flatnonzero(np.diff(is_narrow, prepend=False, append=False))
    starts = edges[::2]
    lengths = edges[1::2] - starts
    is_below_words = (head.numbers[starts - 1] == 0) & (head.filled[starts - 1] > 1)
    is_table = ((lengths >= _LEAST_NARROW_ROWS) & is_below_words) | (starts == 0)  # it may go on from before
    is_narrow[is_narrow] = np.repeat(is_table, lengths)
    return is_narrow
