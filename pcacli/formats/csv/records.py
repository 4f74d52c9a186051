"""Split text into records and cells, respecting quotes."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcacli.data.cells.cells import QUOTE, SPACE, Bytes, Cells, find_all, past_spaces
from pcacli.errors import PcaError
from pcacli.pca.rows import Indices, Mask

LF, CR = b"\n\r"
MOST_COLUMNS = 2_000_000
_MOST_CELLS = 12 * MOST_COLUMNS  # in one text: the first few rows of the widest table


class Separator(NamedTuple):
    marks: bytes
    runs: bool = False  # whether several in a row count as one
    quotes: bool | None = None  # False: they are only text. None: they enclose cells, but not whole rows

    @property
    def is_comma(self) -> bool:
        return self.marks == b","

    def sees_quotes(self, text: bytes) -> bool:
        return self.quotes is not False and QUOTE in text

    def __str__(self) -> str:
        names = {b",": "comma", b";": "semicolon", b"\t": "tab", b"|": "pipe", b" \t": "blank"}
        return names.get(self.marks, f"'{self.marks.decode()}'") + "-separated"


COMMAS, TABS = Separator(b","), Separator(b"\t")
BLANKS, TAB_RUNS = Separator(b" \t", runs=True), Separator(b"\t", runs=True)


@dataclass(frozen=True, eq=False)
class Records:
    """The lines that are not empty."""

    cells: Cells  # of all the records in a row, without their quotes
    fields: Indices  # the number of cells in each record
    lines: Indices  # the line on which each starts, from 0
    offsets: Indices  # the byte at which each starts
    spanning: Indices  # the cells that hold line breaks

    @property
    def firsts(self) -> Indices:
        return np.cumsum(self.fields) - self.fields

    def record(self, index: int) -> slice:
        first = int(self.fields[:index].sum())
        return slice(first, first + int(self.fields[index]))


def split(text: bytes, separator: Separator, stop: int | None = None) -> Records:
    """The complete records in `text[:stop]`."""
    data = np.frombuffer(text, np.uint8)
    is_break = line_ends(text)[:stop]
    is_end = data[:stop] == separator.marks[0]
    for mark in separator.marks[1:]:
        is_end |= data[:stop] == mark
    is_end |= is_break
    if len(is_end) > _MOST_CELLS and (cells := np.count_nonzero(is_end)) > _MOST_CELLS:
        raise PcaError(f"a few lines hold {cells:,} separators, past the limit of {_MOST_CELLS:,}")
    ends, hidden = np.flatnonzero(is_end), np.empty(0, np.intp)
    if has_quotes := separator.sees_quotes(text):
        ends, hidden = _outside_quotes(ends, quote_edges(text, separator))
    lasts = np.flatnonzero(is_break.take(ends))
    ends = ends[: lasts[-1] + 1 if len(lasts) else 0]

    bounds = _bounds(ends)
    fields = lasts + 1
    fields[1:] -= lasts[:-1] + 1
    offsets = bounds[lasts - fields + 1, 0].astype(np.intp)
    hidden_breaks = hidden[is_break[hidden]]
    lines = np.arange(len(lasts)) + hidden_breaks.searchsorted(offsets)
    if CR in text:
        bounds[lasts, 1] -= (data[ends[lasts] - 1] == CR) & (bounds[lasts, 0] < bounds[lasts, 1])

    records = _without_gaps(
        Records(Cells(data, bounds), fields, lines, offsets, hidden[:0]), lasts, separator
    )
    if has_quotes:
        _unquote(records.cells)
    if len(hidden_breaks):
        holders = np.unique(records.cells.ends.searchsorted(hidden_breaks.astype(np.int32), side="right"))
        return replace(records, spanning=holders[holders < len(records.cells.bounds)])
    return records


def too_wide(columns: int) -> PcaError:
    return PcaError(f"{columns:,} columns are more than the limit of {MOST_COLUMNS:,}", "try --transpose")


def _bounds(ends: Indices) -> NDArray[np.int32]:
    """A cell starts after the last one's end: 0, a, a+1, b, b+1, ... Each pair is one 64-bit write."""
    words = np.empty(len(ends) + 1, "<i8")
    words[0] = 0
    np.multiply(ends, (1 << 32) + 1, out=words[1:])
    words[1:] += 1 << 32
    return words.view("<i4")[1:-1].reshape(-1, 2)


def line_ends(text: bytes) -> Mask:
    """The last byte of each line: LF, or a CR with no LF after it."""
    data = np.frombuffer(text, np.uint8)
    ends = data == LF
    if CR in text:
        lone = data == CR
        lone[:-1] &= ~ends[1:]
        ends |= lone
    return ends


def quote_edges(text: bytes, separator: Separator) -> Indices:
    """Where quoted text opens and closes, in turn. A quote within a cell, as in 5" disk, is text."""
    if not separator.sees_quotes(text):
        return np.empty(0, np.intp)
    data = np.frombuffer(text, np.uint8)
    quotes = find_all(data, QUOTE)
    odd_runs = quotes
    if (joined := quotes[1:] == quotes[:-1] + 1).any():  # a pair of quotes changes nothing
        run_starts = np.flatnonzero(np.append(True, ~joined))
        odd_runs = quotes[run_starts[np.diff(run_starts, append=len(quotes)) & 1 == 1]]

    # At a cell's start, a quote opens or closes. Anywhere else it can only close: what follows is outside.
    toggles = _starts_cell(data, odd_runs, separator)
    if toggles[::2].all():
        return odd_runs  # as in any well-formed file
    count = np.cumsum(toggles)
    inside = (count - np.maximum.accumulate(np.where(toggles, 0, count))) & 1
    return odd_runs[np.diff(inside, prepend=0) != 0]


def _starts_cell(data: Bytes, positions: Indices, separator: Separator) -> Mask:
    before = positions - 1
    if SPACE not in separator.marks:
        before = past_spaces(data, before, -1)
    is_boundary = np.zeros(256, bool)
    is_boundary[[LF, CR, *separator.marks]] = True
    return is_boundary.take(data.take(before)) | (before < 0)


def _outside_quotes(ends: Indices, edges: Indices) -> tuple[Indices, Indices]:
    """The separators and line ends that count, and those that quotes hide."""
    at = np.searchsorted(ends, edges)
    firsts, counts = at[::2], np.diff(at, append=len(ends))[::2]
    if not counts.any():
        return ends, ends[:0]
    hidden = np.repeat(firsts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    return np.delete(ends, hidden), ends[hidden]


def _without_gaps(records: Records, lasts: Indices, separator: Separator) -> Records:
    """Drop empty lines, and the empty cells within a run of separators."""
    cells, fields = records.cells, records.fields
    if separator.runs:
        keep = ~cells.blank
        fields = np.diff(np.cumsum(keep)[lasts], prepend=0)
    else:
        lone = np.flatnonzero(fields == 1)
        if not len(lone) or not len(empty := lone[cells[lasts[lone]].blank]):
            return records
        keep = np.ones(cells.shape, bool)
        keep[lasts[empty]], fields[empty] = False, 0
    filled = fields > 0
    kept = Cells(cells.data, cells.bounds.compress(keep, axis=0))
    return Records(kept, fields[filled], records.lines[filled], records.offsets[filled], records.spanning)


def _unquote(cells: Cells) -> None:
    """Move the bounds inside the quotes, in place. Spaces outside them do not count."""
    first = cells.first_bytes
    likely = np.flatnonzero((first == QUOTE) | (first == SPACE))
    inner = Cells(cells.data, cells.bounds.take(likely, axis=0))
    if not ((inner.first_bytes == QUOTE) & (inner.last_bytes == QUOTE)).all():
        inner = inner.trimmed()
    quoted = (inner.first_bytes == QUOTE) & (inner.last_bytes == QUOTE) & (inner.ends - inner.starts > 1)
    cells.starts[likely[quoted]] = inner.starts[quoted] + 1
    cells.ends[likely[quoted]] = inner.ends[quoted] - 1
