"""Tell a file's tables apart: a header that follows a blank line or a title starts another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import Kind, is_text
from pcacli.data.cells.tricks import as_mask
from pcacli.data.omissions import shortened
from pcacli.errors import PcaError, counted, listing
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.heading.doubt import are_faults
from pcacli.formats.csv.heading.signs import are_years, run_one_way
from pcacli.formats.csv.separator import Separator
from pcacli.pca.arrays import Floats, Indices, Mask

_LEAST_NUMBERS = 2  # in a row. Lines such as "Serial,1234" are a preamble
_MOST_CARRIED = 1000  # lines
_MOST_LISTED = 12


@dataclass
class Table:
    start: int  # the first line of its titles
    line: int  # of its header, or else of its first row
    title: str = ""
    names: Sequence[str] = ()
    rows: int = 0
    first_row: str = ""  # which may be a header of numbers after all
    numbers: int = 0  # in that row


@dataclass
class TableFinder:
    """Takes a text in stretches. Begun with a table that has rows, it starts in that one's body."""

    tables: list[Table] = field(default_factory=list)
    last_line: int = 0  # of the rows so far
    _carried: bytes = b""  # from the last row on, since what follows that may yet be a heading
    _carried_line: int = 0

    def feed_text(self, text: bytes, line: int, separator: Separator) -> None:
        if self._carried:
            text = self._carried + text
            line = self._carried_line
        head = replace(Head.of(text, separator, ()), first_line=line)
        if head.is_empty:
            return
        self.feed(head)
        lines = head.records.lines + line
        first = int(lines.searchsorted(self.last_line))  # the last row, if this text has any
        self._carried = text[head.records.offsets[first] :] if len(lines) - first < _MOST_CARRIED else b""
        self._carried_line = int(lines[first])

    def feed(self, head: Head) -> None:
        lines = head.records.lines + head.first_line
        is_row = (head.numbers >= _LEAST_NUMBERS) & ~head.is_banner
        rows = np.flatnonzero(is_row & (lines > self.last_line))
        if not len(rows):
            return
        if not self.tables:
            self.tables.append(Table(head.first_line, int(lines[rows[0]])))
        stretch = _Stretch(head, is_row)
        counted_up_to = 0
        for header in stretch.headers(self.tables[0].first_row or stretch.text_of(rows[0])):
            if lines[header] > self.last_line:
                self._add_rows(stretch, rows[(rows >= counted_up_to) & (rows < header)])
                counted_up_to = header + 1
                self._start_table(stretch, header, lines)
        self._add_rows(stretch, rows[rows >= counted_up_to])
        self.last_line = int(lines[rows[-1]])

    def _add_rows(self, stretch: "_Stretch", rows: Indices) -> None:
        table = self.tables[-1]
        if len(rows) and not table.rows:
            table.first_row = stretch.text_of(rows[0])
            table.numbers = int(stretch.head.numbers[rows[0]])
        table.rows += len(rows)

    def _start_table(self, stretch: "_Stretch", header: int, lines: Indices) -> None:
        last = self.tables[-1]
        if last.names and not (last.rows and stretch.follows_break[header]):
            return  # a further row of its heading, or a repeated header
        if not last.names:
            is_as_wide = 2 * last.numbers > stretch.head.numbers[stretch.next_row[header]]
            if last.rows < 2 or not is_as_wide:
                self.tables.pop()  # a preamble with some numbers in it
            elif not stretch.follows_break[header]:
                return
        start = stretch.start_of_titles(header)
        titles = [text for record in range(start, header) for text in stretch.head.texts(record) if text]
        names = [name for name in stretch.head.texts(header) if name]
        self.tables.append(Table(int(lines[start]), int(lines[header]), titles[-1] if titles else "", names))


class _Stretch:
    """Some records, and where among them a header could stand."""

    def __init__(self, head: Head, is_row: Mask) -> None:
        self.head = head
        self.is_row = is_row
        fields = head.records.fields
        count = len(fields)
        positions = np.arange(count)
        self.is_blank_above = np.diff(head.records.lines, prepend=-1) > 1
        self.is_blank_above[1:] |= head.filled[:-1] == 0
        is_title = (head.filled <= 1) | ((head.numbers <= 1) & (np.abs(np.diff(fields, append=0)) > 0))
        is_after_break = self.is_blank_above | np.append(False, is_title[:-1])
        self.last_row = np.maximum.accumulate(np.append(-1, np.where(is_row, positions, -1)[:-1]))
        self.follows_break = np.maximum.accumulate(np.where(is_after_break, positions, -1)) > self.last_row
        later_rows = np.append(np.where(is_row, positions, count)[1:], count)
        self.next_row = np.minimum.accumulate(later_rows[::-1])[::-1]

    def headers(self, first_row: str) -> list[int]:
        """`first_row` is a header too where it stands again, if its numbers are a series."""
        head = self.head
        may_start = (self.follows_break | (self.last_row < 0) | ~self.is_row) & ~head.is_banner
        records = np.flatnonzero(
            may_start & (self.next_row < len(self.is_row)) & (head.filled >= _LEAST_NUMBERS)
        )
        below = self.next_row[records]
        fits = np.abs(head.records.fields[records] - head.records.fields[below]) <= 1
        is_likely = 2 * (head.words[records] - head.words[below] + 1) >= head.numbers[below]
        is_likely &= head.words[records] > head.numbers[records]
        of_words = [record for record in records[fits & is_likely].tolist() if self._names_numbers(record)]
        of_numbers = records[fits & self.is_row[records]]
        return sorted({*of_words, *self._series_among(of_numbers, first_row)})

    def text_of(self, record: int) -> str:
        return self._texts_of(np.array([record])).texts()[0]

    def start_of_titles(self, header: int) -> int:
        """Below the first blank line since the last row, or else the line just above the heading."""
        first = int(self.last_row[header]) + 1
        blanks = np.flatnonzero(self.is_blank_above[first : header + 1])
        if len(blanks):
            return first + int(blanks[0])
        titles = np.flatnonzero(self.head.filled[first:header] <= 1)
        return first + int(titles[-1]) if len(titles) else max(header - 1, first)

    def _names_numbers(self, record: int) -> bool:
        """Whether it has different words over most of the next row's numbers."""
        head = self.head
        span = head.records.span(record)
        below = head.kinds[head.records.span(self.next_row[record])]
        shift = (
            1 if span.stop - span.start < len(below) and below[-1] != Kind.MISSING else 0
        )  # as R writes it
        columns = np.flatnonzero(below[shift:][: span.stop - span.start] >= Kind.NEARLY)
        texts = head.texts(record)
        words = [texts[column] for column in columns[is_text(head.kinds[span][columns])]]
        return 2 * len(words) >= len(columns) and len(set(words)) > 1 and not are_faults(words)

    def _series_among(self, records: Indices, first_row: str) -> list[int]:
        """Headers of numbers: years over other values, or the first table's own again."""
        if not len(records):
            return []
        head = self.head
        cells = head.records.cells
        may_be_year = (head.kinds == Kind.WHOLE) & (cells.lengths >= 4) & (cells.lengths <= 5)
        are_like_years = head.count(may_be_year) == head.numbers
        by_years = are_like_years[records] & ~are_like_years[self.next_row[records]]
        is_again = as_mask(pc.is_in(self._texts_of(records).strings(), arrow.strings([first_row])))
        is_again = is_again & self.follows_break[records] & (head.numbers[records] >= 8)
        found = [record for record in records[by_years].tolist() if are_years(self._numbers_of(record))[0]]
        return found + [
            record for record in records[is_again].tolist() if run_one_way(self._numbers_of(record))[0]
        ]

    def _texts_of(self, records: Indices) -> Cells:
        """From each one's first cell to its last."""
        cells = self.head.records.cells
        firsts = self.head.records.firsts[records]
        lasts = firsts + self.head.records.fields[records] - 1
        return Cells(cells.data, np.stack([cells.starts[firsts], cells.ends[lasts]], axis=-1))

    def _numbers_of(self, record: int) -> Floats:
        span = self.head.records.span(record)
        numbers = span.start + np.flatnonzero(self.head.kinds[span] >= Kind.NEARLY)
        return self.head.values(self.head.records.cells[numbers[None]])


def several_tables(tables: Sequence[Table]) -> PcaError:
    described = [_describe(number, table) for number, table in enumerate(tables, 1)]
    message = f"it holds {len(tables):,} tables: {listing(described, _MOST_LISTED)}"
    longest = max(range(len(tables)), key=lambda at: tables[at].rows) + 1
    return PcaError(message, f"pick one by its number, such as --table {longest}")


def _describe(number: int, table: Table) -> str:
    title = f" {shortened(table.title)}" if table.title else ""
    names = f" of {listing(table.names, 3)}" if table.names else ""
    return f"[{number}]{title} at line {table.line} ({counted(table.rows, 'row')}{names})"
