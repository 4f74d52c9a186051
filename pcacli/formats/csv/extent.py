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


def find_extent(text: Text, options: ReadOptions) -> Extent:
    first_line, last_line = options.line_range
    start = options.header_row or options.skip + 1
    if options.table:
        start, next_table = _lines_of_table(text, options, options.table)
        if next_table:
            last_line = min(last_line or next_table, next_table - 1)
    elif first_line and not options.header_row:
        tables = list_tables(text, options, enough=lambda finder: finder.last_line > first_line)
        start = max([start, *(table.start for table in tables[1:] if table.start <= first_line)])
    stop = text.place_of(last_line + 1).offset if last_line else None
    return Extent(text.place_of(start), stop)


def refuse_second_table(head: Head, text: Text, options: ReadOptions) -> None:
    """One that the head shows. If it is the longer, the first would else pass for its titles."""
    is_row = head.numbers > 1
    first = int(is_row.argmax())
    if is_row[first:].all() and head.line_of(-1) - head.line_of(first) == len(is_row) - 1 - first:
        return  # nothing comes between the rows
    finder = TableFinder()
    finder.feed(head)
    first_allowed, _ = options.line_range
    if any(table.line > (first_allowed or 0) for table in finder.tables[1:]):
        raise several_tables(list_tables(text, options))


def list_tables(
    text: Text, options: ReadOptions, enough: Callable[[TableFinder], bool] = lambda finder: False
) -> list[Table]:
    """All those below the lines that --skip passes over, or as many as are `enough`."""
    head, offset, _ = read_head(text, text.place_of(options.skip + 1), None, options)
    finder = TableFinder()
    pieces = text.pieces(_CHUNK_BYTES, offset)
    for chunk in cut_into_chunks(pieces, head.separator, head.first_line, keep_tail=False):
        finder.feed_text(chunk.content, chunk.line, head.separator)
        if enough(finder):
            break
    return finder.tables


def _lines_of_table(text: Text, options: ReadOptions, number: int) -> tuple[int, int | None]:
    """Its first, and the next table's first."""
    tables = list_tables(text, options, enough=lambda finder: len(finder.tables) > number)
    starts = [options.skip + 1, *(table.start for table in tables[1:])]
    if number > len(starts):
        raise PcaError(f"there is no table {number}: it holds {counted(len(starts), 'table')}")
    return starts[number - 1], starts[number] if number < len(starts) else None
