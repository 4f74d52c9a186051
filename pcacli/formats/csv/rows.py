"""A chunk's rows as a grid of cells, without the lines that are known to be no rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcacli.data.cells.cells import Cells
from pcacli.data.omissions import MOST_KEPT, Lines, Omissions
from pcacli.errors import PcaError, counted
from pcacli.formats.csv.chunks import Chunk
from pcacli.formats.csv.end import count_rows
from pcacli.formats.csv.layout import Layout
from pcacli.formats.csv.records import Records, split
from pcacli.formats.csv.swallowed import refuse_swallowed_rows
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Indices, Mask

_TELLING_CELLS = 20  # of a line, to see that it is no title


class Rows(NamedTuple):
    grid: Cells  # rows by fields
    lines: Indices
    omissions: Omissions


@dataclass(frozen=True, eq=False)
class RowCutter:
    """For the body of one table."""

    file: str
    layout: Layout
    numeric: Mask
    options: ReadOptions
    first_line: int

    def rows(self, chunk: Chunk, has_end: bool, refuse_second_table: Callable[[], None]) -> Rows:
        """`refuse_second_table` is called wherever a line could be a title or a header."""
        layout = self.layout
        records = split(chunk.text, layout.separator, chunk.stop)
        refuse_swallowed_rows(
            records, layout.separator, self.numeric, {layout.fields, len(layout.names)}, chunk.line
        )
        count = len(records.fields)
        is_last = has_end and not chunk.following
        stop = count
        if is_last:
            stop = count_rows(records, self.numeric, layout.fields, self.options.na, chunk.is_cut)
        repeats, has_namesakes = self._repeated_heading(records)
        has_other_lines = stop < count or bool(repeats)
        if has_other_lines or has_namesakes or (not is_last and _may_end_in_title(records)):
            refuse_second_table()
        omissions = Omissions()
        if has_other_lines:
            records, omissions = self._without(records, repeats, stop, chunk)
        lines = records.lines + chunk.line
        try:
            return Rows(self._grid(records, lines, is_last), lines, omissions)
        except PcaError:
            refuse_second_table()
            raise

    def _without(
        self, records: Records, repeats: list[int], stop: int, chunk: Chunk
    ) -> tuple[Records, Omissions]:
        """Leave out the repeated heading, and the end that begins at `stop`."""
        count = len(records.fields)
        repeats = [record for record in repeats if record < stop]
        ends = [at for at in range(stop, count) if not records.cells[records.span(at)].blank.all()]
        is_kept = np.arange(count) < stop
        is_kept[repeats] = False
        omissions = Omissions(
            headers=self._lines(records, repeats, chunk), ends=self._lines(records, ends, chunk)
        )
        return records.only(is_kept), omissions

    def _repeated_heading(self, records: Records) -> tuple[list[int], bool]:
        """The records that repeat one of its rows, and whether a few start as the header does."""
        if not len(records.fields) or not self.layout.heading:
            return [], False
        likely = [row.likely_among(records) for row in self.layout.heading]
        has_namesakes = (
            self.layout.heading[0].probe == 0 and 0 < len(likely[0]) <= len(records.fields) // 10 + 1
        )
        if self.options.suspects == "keep":
            return [], has_namesakes
        pairs = zip(self.layout.heading, likely, strict=True)
        return sorted(
            {record for row, own in pairs for record in row.repeats_among(records, own)}
        ), has_namesakes

    def _lines(self, records: Records, chosen: list[int], chunk: Chunk) -> Lines:
        texts = [records.cells[records.span(record)].texts() for record in chosen[:MOST_KEPT]]
        shown = [self.layout.separator.marks[:1].decode().join(filter(None, cells)) for cells in texts]
        return Lines.of(self.file, records.lines[chosen] + chunk.line, shown)

    def _grid(self, records: Records, lines: Indices, is_last: bool) -> Cells:
        fields = self.layout.fields
        width = len(self.layout.names)
        cells = records.cells
        if not records.are_even or (records.fields[:1] != fields).any():
            self._refuse_ragged_rows(records, lines, is_last)
            cells = _to_equal_rows(records, fields)
        grid = Cells(cells.data, cells.bounds.reshape(-1, fields, 2))
        if fields > width:
            has_surplus = ~grid[:, width:].blank.all(axis=1)
            if has_surplus.any():
                raise self._ragged(fields, int(lines[has_surplus.argmax()]), ends_table=False)
        return grid

    def _refuse_ragged_rows(self, records: Records, lines: Indices, is_last: bool) -> None:
        """A row of only separators, however many, is a row of gaps. Any other must have all its fields."""
        fields = self.layout.fields
        width = len(self.layout.names)
        is_blank = records.cells.blank
        has_content = np.add.reduceat(~is_blank, records.firsts) > 0
        ends_blank = is_blank[records.firsts + records.fields - 1]
        lacks_only_trailing = (records.fields == width) & ~ends_blank
        is_ragged = (records.fields != fields) & has_content & ~lacks_only_trailing
        if is_ragged.any():
            row = int(is_ragged.argmax())
            trailing = fields - width if ends_blank[row] else 0
            ends_table = is_last and row == len(lines) - 1 and row > 0
            raise self._ragged(records.fields[row] - trailing, int(lines[row]), ends_table)

    def _ragged(self, fields: int, line: int, ends_table: bool) -> PcaError:
        """--lines is offered only where it would leave out no other row."""
        width = len(self.layout.names)
        first, last = (line or "" for line in self.options.line_range)
        hint = "mend or remove the line"
        if ends_table:
            hint = f"the file may be cut short; if the rows above are all, give --lines {first}..{line - 1}"
        elif line == self.first_line and self.layout.has_header:
            hint += f"; if it belongs to the heading, give --lines {line + 1}..{last}"
        elif fields > width:
            hint += "; a value that holds the separator needs quotes"
        message = f"{counted(fields, 'field')} where the table has {width:,}"
        return PcaError(message, hint, file=self.file, line=line)


def _may_end_in_title(records: Records) -> bool:
    """Or in a blank line. The header that it would announce is in the next chunk."""
    if not len(records.fields):
        return True
    return bool(
        np.count_nonzero(records.cells[records.span(-1)][:_TELLING_CELLS].lengths) <= 1 < records.fields[-1]
    )


def _to_equal_rows(records: Records, fields: int) -> Cells:
    """Cut each record to so many fields, or fill it up with empty ones."""
    ends = np.cumsum(records.fields)[:, None]
    numbers = records.firsts[:, None] + np.arange(fields)
    bounds = records.cells.bounds[np.minimum(numbers, ends - 1)]
    is_padding = numbers >= ends
    bounds[is_padding, 0] = bounds[is_padding, 1]
    return Cells(records.cells.data, bounds)
