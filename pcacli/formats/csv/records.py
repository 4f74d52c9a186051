"""Split text into records and cells, respecting quotes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pcacli.data.cells.cells import Cells
from pcacli.data.cells.tricks import Bytes, bounds_from_ends
from pcacli.errors import PcaError
from pcacli.formats.csv.quotes import outside_quotes, quote_edges, unquote
from pcacli.formats.csv.separator import CR, LF, Separator
from pcacli.pca.arrays import Indices, Mask

MOST_COLUMNS = 2_000_000
_MOST_CELLS = 12 * MOST_COLUMNS  # in one text: the first few rows of the widest table
_NONE = np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Records:
    """The lines that are not empty."""

    cells: Cells  # of all the records in a row, without their quotes
    fields: Indices  # the number of cells in each record
    lines: Indices  # the line on which each starts, from 0
    offsets: Indices  # the byte at which each starts
    spanning: Indices  # the cells that hold line breaks

    @cached_property
    def firsts(self) -> Indices:
        """The number of each record's first cell."""
        return np.cumsum(self.fields) - self.fields

    @cached_property
    def are_even(self) -> bool:
        """Whether all have the same number of fields."""
        return bool((self.fields == self.fields[:1]).all())

    def only(self, kept: Mask) -> Records:
        cells = Cells(self.cells.data, self.cells.bounds[np.repeat(kept, self.fields)])
        return Records(cells, self.fields[kept], self.lines[kept], self.offsets[kept], _NONE)

    def span(self, record: int) -> slice:
        """The numbers of one record's cells."""
        first = int(self.firsts[record])
        return slice(first, first + int(self.fields[record]))


def split(text: bytes, separator: Separator, stop: int | None = None) -> Records:
    """The complete records in `text[:stop]`."""
    data = np.frombuffer(text, np.uint8)
    is_break = line_ends(text)[:stop]
    ends = _cell_ends(data[:stop], is_break, separator)
    hidden_breaks = _NONE
    has_quotes = separator.sees_quotes(text)
    if has_quotes:
        ends, hidden = outside_quotes(ends, quote_edges(text, separator))
        hidden_breaks = hidden[is_break[hidden]]

    lasts = np.flatnonzero(is_break.take(ends))  # the number of each record's last cell
    complete_cells = lasts[-1] + 1 if len(lasts) else 0
    bounds = bounds_from_ends(ends[:complete_cells])
    fields = lasts + 1
    fields[1:] -= lasts[:-1] + 1
    offsets = bounds[lasts - fields + 1, 0].astype(np.intp)
    lines = np.arange(len(lasts)) + hidden_breaks.searchsorted(offsets)
    if CR in text:
        ends_in_cr = (data[ends[lasts] - 1] == CR) & (bounds[lasts, 0] < bounds[lasts, 1])
        bounds[lasts[ends_in_cr], 1] -= 1

    records = _without_empties(Records(Cells(data, bounds), fields, lines, offsets, _NONE), lasts, separator)
    if has_quotes:
        unquote(records.cells)
    if len(hidden_breaks):
        holders = np.unique(records.cells.ends.searchsorted(hidden_breaks.astype(np.int32), side="right"))
        records = replace(records, spanning=holders[holders < len(records.cells.bounds)])
    return records


def line_ends(text: bytes) -> Mask:
    """The last byte of each line: LF, or a CR with no LF after it."""
    data = np.frombuffer(text, np.uint8)
    ends = data == LF
    if CR in text:
        is_lone_cr = data == CR
        is_lone_cr[:-1] &= ~ends[1:]
        ends |= is_lone_cr
    return ends


def too_wide(columns: int) -> PcaError:
    return PcaError(f"{columns:,} columns are more than the limit of {MOST_COLUMNS:,}", "try --transpose")


def _cell_ends(data: Bytes, is_break: Mask, separator: Separator) -> Indices:
    """Every separator and line end, whether or not it is within quotes."""
    is_end = data == separator.marks[0]
    for mark in separator.marks[1:]:
        is_end |= data == mark
    is_end |= is_break
    if len(is_end) > _MOST_CELLS:
        cells = np.count_nonzero(is_end)
        if cells > _MOST_CELLS:
            raise PcaError(f"a few lines hold {cells:,} separators, past the limit of {_MOST_CELLS:,}")
    return np.flatnonzero(is_end)


def _without_empties(records: Records, lasts: Indices, separator: Separator) -> Records:
    """Drop empty lines, and the empty cells within a run of separators."""
    cells = records.cells
    if separator.runs:
        keep = ~cells.blank
        fields = np.diff(np.cumsum(keep)[lasts], prepend=0)
    else:
        of_one_cell = np.flatnonzero(records.fields == 1)
        if not len(of_one_cell):
            return records
        empty = of_one_cell[cells[lasts[of_one_cell]].blank]
        if not len(empty):
            return records
        keep = np.ones(cells.shape, bool)
        keep[lasts[empty]] = False
        fields = records.fields.copy()
        fields[empty] = 0
    is_filled = fields > 0
    kept = Cells(cells.data, cells.bounds.compress(keep, axis=0))
    return Records(kept, fields[is_filled], records.lines[is_filled], records.offsets[is_filled], _NONE)
