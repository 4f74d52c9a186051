"""The stretch of a text file that holds the table, as --skip, --table, --header-row and --lines choose it."""

from collections.abc import Callable
from typing import NamedTuple

from pcacli.errors import PcaError, counted
from pcacli.formats.csv.chunks import cut_into_chunks
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.read_head import read_head
from pcacli.formats.csv.tables import Table, TableFinder, several_tables
from pcacli.formats.csv.text import Place, Text
from pcacli.options import ReadOptions

_CHUNK_BYTES = 1 << 20


class Extent(NamedTuple):
    start: Place  # of the heading, or of titles above it
    stop: int | None
    header_row: int | None  # the line of the names, where that is known already


def find_extent(text: Text, options: ReadOptions) -> Extent:
    first_line, last_line = options.line_range
    table = None
    if options.table:
        table, after = _numbered_table(text, options, options.table)
        if after:
            last_line = min(last_line or after.start, after.start - 1)
    elif first_line and not options.header_row:
        tables = list_tables(text, options, enough=lambda finder: finder.last_line > first_line)
        table = next((table for table in reversed(tables[1:]) if table.start <= first_line), None)

    header_row = options.header_row
    if table and table.is_headed_by_numbers and options.header is None:
        header_row = table.line
    start = header_row or (table.start if table else options.skip + 1)
    stop = text.place_of(last_line + 1).offset if last_line else None
    return Extent(text.place_of(start), stop, header_row)


def refuse_second_table(head: Head, text: Text, options: ReadOptions) -> None:
    """One that the head shows. If it is the longer, the first would else pass for its titles."""
    is_row = head.numbers > 0
    first = int(is_row.argmax())
    if is_row[first:].all() and head.line_of(-1) - head.line_of(first) == len(is_row) - 1 - first:
        return  # nothing comes between the rows
    finder = finder_for(options)
    finder.feed(head)
    first_allowed, _ = options.line_range
    if any(table.line > (first_allowed or 0) for table in finder.tables[1:]):
        raise several_tables(list_tables(text, options))


def finder_for(options: ReadOptions) -> TableFinder:
    """Where --lines says how far the table goes, its own header within that is only repeated."""
    _, last_line = options.line_range
    return TableFinder(joins_namesakes=last_line is not None and not options.table)


def list_tables(
    text: Text, options: ReadOptions, enough: Callable[[TableFinder], bool] = lambda finder: False
) -> list[Table]:
    """All those below the lines that --skip passes over, or as many as are `enough`."""
    head, offset, _ = read_head(text, text.place_of(options.skip + 1), None, options)
    finder = finder_for(options)
    pieces = text.pieces(_CHUNK_BYTES, offset)
    for chunk in cut_into_chunks(pieces, head.separator, head.first_line, keep_tail=False):
        finder.feed_text(chunk.content, chunk.line, head.separator, is_last=False)
        if enough(finder):
            return finder.tables
    finder.feed_text(b"", head.first_line, head.separator, is_last=True)
    return finder.tables


def _numbered_table(text: Text, options: ReadOptions, number: int) -> tuple[Table | None, Table | None]:
    """It, and the next. The first is None, since all above it are its titles."""
    tables = list_tables(text, options, enough=lambda finder: len(finder.tables) > number)
    count = max(len(tables), 1)
    if number > count:
        raise PcaError(f"there is no table {number}: it holds {counted(count, 'table')}")
    return tables[number - 1] if number > 1 else None, tables[number] if number < count else None
