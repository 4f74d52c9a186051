"""Delimited text as a source of blocks."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pcacli.data.cells.cells import SPACE, Cells
from pcacli.data.cells.notation import Notation
from pcacli.data.source import Block, Piece, Selection, Source, columns_at
from pcacli.errors import Note, PcaError, counted, naming_file
from pcacli.formats.csv.chunks import Chunk, chunks
from pcacli.formats.csv.encoding import Encoding
from pcacli.formats.csv.layout import Layout
from pcacli.formats.csv.records import split
from pcacli.formats.csv.survey import turns_to_numbers
from pcacli.formats.csv.swallowed import refuse_swallowed_rows
from pcacli.pca.moments import NARROW
from pcacli.pca.rows import Indices, Mask
from pcacli.system.inputs import Input

CHUNK_BYTES = 2 << 20
PART_BYTES = 64 << 20


@dataclass(eq=False, kw_only=True)
class TextSource(Source):
    input: Input
    encoding: Encoding
    layout: Layout
    start: int  # of the data, in bytes of UTF-8
    line: int
    stop: int | None = None
    keep_tail: bool = False
    unproven_text: Collection[int] = ()  # columns taken for text by their first rows alone

    def pieces(self, selection: Selection) -> Iterator[Piece]:
        with naming_file(self.name):
            notation = self.notation(selection.numbers)
            wanted = np.zeros(self.layout.fields, bool)
            wanted[selection.numbers] = True
            for chunk in self.chunks(last_time=True):
                yield partial(self._block, chunk, selection, wanted, notation)

    def parts(self, selection: Selection) -> Sequence[Source]:
        if not self.input.is_plain_file or not self.encoding.keeps_offsets or self.input.size <= PART_BYTES:
            return [self]
        cuts, offset = [(self.start, self.line)], self.start
        for chunk in self.chunks():
            if offset - cuts[-1][0] >= PART_BYTES:
                cuts.append((offset, chunk.line))
            offset += chunk.stop
        if not self.encoding.keeps_offsets:  # as the scan has just shown
            return [self]
        stops = [start for start, _ in cuts[1:]] + [offset]
        spans = zip(cuts, stops, strict=True)
        return [
            replace(self, start=start, line=line, stop=stop, keep_tail=True) for (start, line), stop in spans
        ]

    def notes_for(self, selection: Selection) -> list[Note]:
        notes = super().notes_for(selection)
        if not self.encoding.keeps_offsets:
            notes.insert(0, Note(f"read as {self.encoding}"))
        return notes

    def chunks(self, last_time: bool = False) -> Iterator[Chunk]:
        width = len(self.names)
        size = CHUNK_BYTES * (
            2 if NARROW // 2 < width <= NARROW else 1
        )  # there, each block costs a large matrix
        if self.encoding.keeps_offsets:
            pieces: Iterator[bytes] = self.input.pieces(size, self.start, last_time)
            pieces = pieces if self.stop is None else _between(pieces, 0, self.stop - self.start)
            pieces = self.encoding.as_utf8(pieces)
        else:
            pieces = _between(self.encoding.as_utf8(self.input.pieces(size, 0, last_time)), self.start, None)
        return chunks(pieces, self.layout.separator, self.line, self.keep_tail)

    def grid(self, chunk: Chunk) -> tuple[Cells, Indices]:
        """The chunk's cells as rows by fields, and each row's line."""
        separator = self.layout.separator
        records = split(chunk.text, separator, chunk.stop)
        fields, width, lines = self.layout.fields, len(self.names), records.lines + chunk.line
        refuse_swallowed_rows(records, separator, self.profile.numeric, {fields, width}, chunk.line)
        cells, wrong = records.cells, np.flatnonzero(records.fields != fields)
        if len(wrong):
            cells = self._evened(cells, records.fields, lines, wrong)
        grid = Cells(cells.data, cells.bounds.reshape(-1, fields, 2))
        if fields > width and len(surplus := np.flatnonzero(~grid[:, width:].blank.all(axis=1))):
            raise self._ragged(fields, lines[surplus[0]])
        return grid, lines

    def _evened(self, cells: Cells, fields: Indices, lines: Indices, wrong: Indices) -> Cells:
        """A row of only separators, however many, is a row of gaps. Any other must have all its fields."""
        ends = np.cumsum(fields)
        filled = np.add.reduceat(~cells.blank, ends - fields)
        lacks_only_trailing = (fields == len(self.names)) & ~cells[ends - 1].blank
        if len(faulty := wrong[(filled[wrong] > 0) & ~lacks_only_trailing[wrong]]):
            spare = self.layout.fields - len(self.names)
            trailing = spare if spare and cells[ends[faulty[:1]] - 1].blank[0] else 0
            raise self._ragged(fields[faulty[0]] - trailing, lines[faulty[0]])
        index = (ends - fields)[:, None] + np.arange(self.layout.fields)
        bounds = cells.bounds[np.minimum(index, ends[:, None] - 1)]
        padding = index >= ends[:, None]
        bounds[padding, 0] = bounds[padding, 1]
        return Cells(cells.data, bounds)

    def _ragged(self, fields: int, line: int) -> PcaError:
        message = f"{counted(fields, 'field')} where the table has {len(self.names):,}"
        hint = "mend or remove the line; a value that holds the separator needs quotes"
        return self._hinted(PcaError(message, hint, file=self.name, line=int(line)))

    def _block(self, chunk: Chunk, selection: Selection, wanted: Mask, notation: Notation) -> Block:
        with naming_file(self.name):
            grid, lines = self.grid(chunk)
        # Padding is a file's habit, so one row shows it. A stray space is tidied like any other.
        padded = SPACE in chunk.text and (grid[:1].trimmed().bounds != grid[:1].bounds)[:, wanted].any()
        values, faults = notation.parse(grid.trimmed() if padded else grid, wanted)
        if faults is not None:
            row, column = np.argwhere(faults)[0]
            raise self._hinted(
                notation.complaint(grid[row, column, None], self.name, int(lines[row]), self.names[column])
            )
        for column in self.unproven_text:
            if column in selection.labels and turns_to_numbers(grid[:, column]):
                message = "the column starts with text, but here it holds numbers"
                hint = "take the text as missing with --na, or carry the column with --label"
                raise PcaError(message, hint, file=self.name, line=int(lines[-1]), column=self.names[column])
        labels = tuple(grid[:, column].strings() for column in selection.labels)
        share = chunk.stop / self.input.size if self.input.is_plain_file else 0.0
        return Block(
            np.ascontiguousarray(columns_at(values, selection.numbers)), labels, self.name, lines, share
        )

    def _hinted(self, error: PcaError) -> PcaError:
        if error.line == self.line and self.layout.has_header:
            error.hint += "; if this line belongs to the heading, remove it or see --skip"
        return error


def _between(pieces: Iterator[bytes], start: int, stop: int | None) -> Iterator[bytes]:
    offset = 0
    for piece in pieces:
        if part := piece[max(start - offset, 0) : None if stop is None else stop - offset]:
            yield part
        offset += len(piece)
        if stop is not None and offset >= stop:
            return
