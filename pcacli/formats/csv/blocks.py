"""The body of a text file as blocks: each chunk is split into cells, and those are parsed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pcacli.data.block import Block
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import Kind, classify
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.tricks import SPACE, is_digit
from pcacli.data.source import PendingBlock, Selection, Source, columns_at
from pcacli.errors import Note, PcaError, counted, naming_file
from pcacli.formats.csv.chunks import Chunk, cut_into_chunks
from pcacli.formats.csv.encoding import Encoding
from pcacli.formats.csv.layout import Layout
from pcacli.formats.csv.records import Records, split
from pcacli.formats.csv.swallowed import refuse_swallowed_rows
from pcacli.pca.arrays import Indices, Mask
from pcacli.pca.moments import NARROW
from pcacli.system.inputs import Input

CHUNK_BYTES = 2 << 20
PART_BYTES = 64 << 20
_SPOT_CHECKS = 32


@dataclass(eq=False, kw_only=True)
class CsvSource(Source):
    """A text file whose layout is known."""

    input: Input
    encoding: Encoding
    layout: Layout
    start: int  # of the data, in bytes of UTF-8
    line: int  # on which it starts
    stop: int | None = None
    keep_tail: bool = False  # whether rows of only separators at the end are rows
    unproven_text: Collection[int] = ()  # columns taken for text by their first rows alone

    def blocks(self, selection: Selection) -> Iterator[PendingBlock]:
        with naming_file(self.name):
            notation = self.notation(selection.numbers)
            wanted = np.zeros(self.layout.fields, bool)
            wanted[selection.numbers] = True
            for chunk in self.chunks(last_time=True):
                yield partial(self._block, chunk, selection, wanted, notation)

    def _block(self, chunk: Chunk, selection: Selection, wanted: Mask, notation: Notation) -> Block:
        with naming_file(self.name):
            grid, lines = self.grid(chunk)
        is_padded = SPACE in chunk.text and _starts_padded(grid, wanted)
        values, faults = notation.parse(grid.trimmed() if is_padded else grid, wanted)
        if faults is not None:
            row, column = np.argwhere(faults)[0]
            error = notation.complaint(
                grid[row, column, None], self.name, int(lines[row]), self.names[column]
            )
            raise self._with_heading_hint(error)
        self._require_text_to_stay_text(grid, selection, int(lines[-1]) if len(lines) else 0)
        return Block(
            values=np.ascontiguousarray(columns_at(values, selection.numbers)),
            columns=selection.columns,
            labels=tuple(grid[:, column].strings() for column in selection.labels),
            file=self.name,
            lines=lines,
            progress=chunk.stop / self.input.size if self.input.is_plain_file else 0.0,
        )

    def chunks(self, last_time: bool = False) -> Iterator[Chunk]:
        size = CHUNK_BYTES
        if NARROW // 2 < len(self.names) <= NARROW:
            size *= 2  # there, each block costs a large matrix
        if self.encoding.keeps_offsets:
            pieces: Iterator[bytes] = self.input.pieces(size, self.start, last_time)
            if self.stop is not None:
                pieces = _between(pieces, 0, self.stop - self.start)
            pieces = self.encoding.as_utf8(pieces)
        else:
            pieces = self.encoding.as_utf8(self.input.pieces(size, 0, last_time))
            pieces = _between(pieces, self.start, None)
        return cut_into_chunks(pieces, self.layout.separator, self.line, self.keep_tail)

    def grid(self, chunk: Chunk) -> tuple[Cells, Indices]:
        """The chunk's cells as rows by fields, and each row's line."""
        separator = self.layout.separator
        fields = self.layout.fields
        width = len(self.names)
        records = split(chunk.text, separator, chunk.stop)
        lines = records.lines + chunk.line
        refuse_swallowed_rows(records, separator, self.profile.numeric, {fields, width}, chunk.line)
        cells = records.cells
        if (records.fields != fields).any():
            self._refuse_ragged_rows(records, lines)
            cells = _to_equal_rows(records, fields)
        grid = Cells(cells.data, cells.bounds.reshape(-1, fields, 2))
        if fields > width:
            has_surplus = ~grid[:, width:].blank.all(axis=1)
            if has_surplus.any():
                raise self._ragged(fields, lines[has_surplus.argmax()])
        return grid, lines

    def parts(self, selection: Selection) -> Sequence[Source]:
        if not self.input.is_plain_file or not self.encoding.keeps_offsets or self.input.size <= PART_BYTES:
            return [self]
        starts = [self.start]
        lines = [self.line]
        offset = self.start
        for chunk in self.chunks():
            if offset - starts[-1] >= PART_BYTES:
                starts.append(offset)
                lines.append(chunk.line)
            offset += chunk.stop
        if not self.encoding.keeps_offsets:  # as the scan has just shown
            return [self]
        stops = [*starts[1:], offset]
        return [
            replace(self, start=start, line=line, stop=stop, keep_tail=True)
            for start, line, stop in zip(starts, lines, stops, strict=True)
        ]

    def notes_for(self, selection: Selection) -> list[Note]:
        notes = super().notes_for(selection)
        if not self.encoding.keeps_offsets:
            notes.insert(0, Note(f"read as {self.encoding}"))
        return notes

    def _refuse_ragged_rows(self, records: Records, lines: Indices) -> None:
        """A row of only separators, however many, is a row of gaps. Any other must have all its fields."""
        is_blank = records.cells.blank
        has_content = np.add.reduceat(~is_blank, records.firsts) > 0
        ends_blank = is_blank[records.firsts + records.fields - 1]
        lacks_only_trailing = (records.fields == len(self.names)) & ~ends_blank
        is_ragged = (records.fields != self.layout.fields) & has_content & ~lacks_only_trailing
        if is_ragged.any():
            row = is_ragged.argmax()
            trailing = self.layout.fields - len(self.names) if ends_blank[row] else 0
            raise self._ragged(records.fields[row] - trailing, lines[row])

    def _require_text_to_stay_text(self, grid: Cells, selection: Selection, last_line: int) -> None:
        for column in self.unproven_text:
            if column in selection.labels and _turns_to_numbers(grid[:, column]):
                message = "the column starts with text, but here it holds numbers"
                hint = "take the text as missing with --na, or carry the column with --label"
                raise PcaError(message, hint, file=self.name, line=last_line, column=self.names[column])

    def _ragged(self, fields: int, line: int) -> PcaError:
        message = f"{counted(fields, 'field')} where the table has {len(self.names):,}"
        hint = "mend or remove the line; a value that holds the separator needs quotes"
        return self._with_heading_hint(PcaError(message, hint, file=self.name, line=int(line)))

    def _with_heading_hint(self, error: PcaError) -> PcaError:
        if error.line == self.line and self.layout.has_header:
            error.hint += "; if this line belongs to the heading, remove it or see --skip"
        return error


def _starts_padded(grid: Cells, wanted: Mask) -> bool:
    """Padding is a file's habit, so one row shows it. A stray space elsewhere is tidied like any other."""
    first_row = grid[:1]
    return bool((first_row.trimmed().bounds != first_row.bounds)[:, wanted].any())


def _to_equal_rows(records: Records, fields: int) -> Cells:
    """Cut each record to so many fields, or fill it up with empty ones."""
    ends = np.cumsum(records.fields)[:, None]
    numbers = records.firsts[:, None] + np.arange(fields)
    bounds = records.cells.bounds[np.minimum(numbers, ends - 1)]
    is_padding = numbers >= ends
    bounds[is_padding, 0] = bounds[is_padding, 1]
    return Cells(records.cells.data, bounds)


def _turns_to_numbers(column: Cells) -> bool:
    """Whether a long stretch of a column is numbers, by a few cells spread over it."""
    spread = column[:: max(column.shape[0] // _SPOT_CHECKS, 1)]
    if spread.shape[0] < _SPOT_CHECKS or is_digit(spread.last_bytes).mean() < 0.75:
        return False
    return bool((classify(Cells.of(spread.strings())) >= Kind.WHOLE).mean() >= 0.75)


def _between(pieces: Iterator[bytes], start: int, stop: int | None) -> Iterator[bytes]:
    """The stream's bytes from `start` to `stop`."""
    offset = 0
    for piece in pieces:
        first = max(start - offset, 0)
        part = piece[first:] if stop is None else piece[first : stop - offset]
        if part:
            yield part
        offset += len(piece)
        if stop is not None and offset >= stop:
            return
