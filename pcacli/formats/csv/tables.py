"""Tell a file's tables apart: a header that follows a blank line or a title starts another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pcacli.data.omissions import shortened
from pcacli.errors import PcaError, counted, listing
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.repeats import AROUND_A_NAME
from pcacli.formats.csv.separator import Separator
from pcacli.formats.csv.stretch import Stretch
from pcacli.pca.arrays import Indices

_MOST_CARRIED = 1000  # lines
_MOST_LISTED = 12
_SETTLED_ROWS = 6  # below so many, a row of words is no part of the heading


@dataclass
class Table:
    start: int  # the first line of its titles
    line: int  # of its header, or else of its first row
    title: str = ""
    names: Sequence[str] = ()
    rows: int = 0
    first_row: Sequence[str] = ()  # which may be a header of numbers after all
    numbers: int = 0  # in that row
    is_headed_by_numbers: bool = False  # which only the table above may show


@dataclass
class TableFinder:
    """Takes a text in stretches. Begun with a table that has rows, it starts in that one's body."""

    tables: list[Table] = field(default_factory=list)
    joins_namesakes: bool = False  # whether a table goes on below its own header again, even after a break
    last_line: int = 0  # of the rows counted so far
    _carried: bytes = b""  # from that row on
    _carried_line: int = 0

    def feed_text(self, text: bytes, line: int, separator: Separator, is_last: bool) -> None:
        if self._carried:
            text = self._carried + text
            line = self._carried_line
        head = replace(Head.of(text, separator, ()), first_line=line)
        if head.is_empty:
            return
        self.feed(head, is_last)
        lines = head.records.lines + line
        first = int(lines.searchsorted(self.last_line))
        self._carried = text[head.records.offsets[first] :] if len(lines) - first < _MOST_CARRIED else b""
        self._carried_line = int(lines[first])

    def feed(self, head: Head, is_last: bool = True) -> None:
        """Unless it `is_last`, its last row waits: only the next can show that it is a header of years."""
        lines = head.records.lines + head.first_line
        stretch = Stretch(head)
        rows = np.flatnonzero(stretch.is_row & (lines > self.last_line))
        if not is_last:
            rows = rows[:-1]
        if not len(rows):
            return
        if not self.tables:
            self.tables.append(Table(head.first_line, int(lines[rows[0]])))
        first = self.tables[0]
        counted_up_to = 0
        for header in stretch.headers(first.names or first.first_row):
            if lines[header] > self.last_line and header <= rows[-1]:
                self._add_rows(head, rows[(rows >= counted_up_to) & (rows < header)])
                follows_header = header == counted_up_to
                counted_up_to = header + 1
                if self._gives_way_to(stretch, header, follows_header):
                    self.tables.append(_table_at(stretch, header))
        self._add_rows(head, rows[rows >= counted_up_to])
        self.last_line = int(lines[rows[-1]])

    def _add_rows(self, head: Head, rows: Indices) -> None:
        table = self.tables[-1]
        if len(rows) and not table.rows:
            table.first_row = _filled(head, rows[0])
            table.numbers = int(head.numbers[rows[0]])
        table.rows += len(rows)

    def _gives_way_to(self, stretch: Stretch, header: int, follows_header: bool) -> bool:
        """Whether a new table starts here. If what stands above was only a preamble, that is taken back."""
        last = self.tables[-1]
        is_narrower = 2 * last.numbers <= stretch.head.numbers[stretch.next_row[header]]
        if last.names:
            is_preamble = (
                len(self.tables) == 1 and last.numbers == 1 and last.rows < _SETTLED_ROWS and is_narrower
            )
        else:
            is_preamble = last.rows < 2 or is_narrower
        if is_preamble:
            self.tables.pop()
            return True
        is_namesake = _filled(stretch.head, header) == (last.names or last.first_row)
        if not last.rows or (is_namesake and self.joins_namesakes):
            return False
        if stretch.follows_break[header]:
            return True
        return (
            not (is_namesake or follows_header) and last.rows >= _SETTLED_ROWS and stretch.stands_out(header)
        )


def table_begun(header: Sequence[str]) -> Table:
    """For a search that starts within a table's body."""
    return Table(0, 0, names=[name for name in header if name] or ["?"], rows=_SETTLED_ROWS)


def _table_at(stretch: Stretch, header: int) -> Table:
    head = stretch.head
    start = stretch.start_of_titles(header)
    titles = [text for record in range(start, header) for text in _filled(head, record)]
    table = Table(
        head.line_of(start), head.line_of(header), titles[-1] if titles else "", _filled(head, header)
    )
    table.is_headed_by_numbers = bool(head.numbers[header] > head.words[header])
    return table


def _filled(head: Head, record: int) -> list[str]:
    return [text.strip(AROUND_A_NAME) for text in head.texts(record) if text]


def several_tables(tables: Sequence[Table]) -> PcaError:
    described = [_describe(number, table) for number, table in enumerate(tables, 1)]
    message = f"it holds {len(tables):,} tables: {listing(described, _MOST_LISTED)}"
    largest = max(range(len(tables)), key=lambda at: tables[at].rows * tables[at].numbers) + 1
    return PcaError(message, f"pick one by its number, such as --table {largest}")


def _describe(number: int, table: Table) -> str:
    title = f" {shortened(table.title)}" if table.title else ""
    size = (
        f"{counted(table.rows, 'row')} of {listing(table.names, 3)}"
        if table.names
        else counted(table.rows, "line")
    )
    return f"[{number}]{title} at line {table.line} ({size})"
