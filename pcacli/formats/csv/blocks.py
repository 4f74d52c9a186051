"""The body of a text file as blocks: each chunk is split into cells, and those are parsed."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcacli.data.block import Block
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.faults import bad_cells
from pcacli.data.cells.kinds import Kind, classify
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.profile import Profile
from pcacli.data.cells.tricks import SPACE, is_digit
from pcacli.data.non_measurements import FIRST_YEAR, LAST_YEAR
from pcacli.data.omissions import exclude_rows
from pcacli.data.source import PendingBlock, Selection, Source, columns_at
from pcacli.errors import Note, PcaError, naming_file
from pcacli.formats.csv.chunks import Chunk, cut_into_chunks, looking_ahead
from pcacli.formats.csv.end import count_rows
from pcacli.formats.csv.extent import finder_for, list_tables
from pcacli.formats.csv.heading.signs import are_years
from pcacli.formats.csv.layout import Layout
from pcacli.formats.csv.records import split
from pcacli.formats.csv.rows import RowCutter, Rows
from pcacli.formats.csv.tables import several_tables, table_begun
from pcacli.formats.csv.text import Place, Text
from pcacli.pca.arrays import Floats, Mask
from pcacli.pca.moments import NARROW

CHUNK_BYTES = 2 << 20
END_BYTES = 256 << 10  # a table's footnotes are looked for in this much of its text, and 16 bytes a column
PART_BYTES = 64 << 20
_SPOT_CHECKS = 32


@dataclass(eq=False, kw_only=True)
class CsvSource(Source):
    """A text file whose layout is known."""

    has_lines = True

    text: Text
    layout: Layout
    start: Place  # of the data
    stop: int | None = None
    has_end: bool = True  # or else every last line is a row, even one of only separators
    unproven_text: Collection[int] = ()  # columns taken for text by their first rows alone
    look_further: Callable[[CsvSource, Chunk], Profile] | None = None  # for the decimal mark, on a slow pipe
    known_texts: Mapping[int, list[str]] = field(default_factory=dict)  # all that `first_texts` is asked for
    stand_ins: Mapping[str, str] = field(
        default_factory=dict
    )  # characters of labels, and what they stand for

    def blocks(self, selection: Selection) -> Iterator[PendingBlock]:
        with naming_file(self.name):
            notation = self.notation(selection)
            wanted = np.zeros(self.layout.fields, bool)
            wanted[selection.numbers] = True
            for chunk in self.chunks(last_time=True):
                if self.look_further and not self.profile.shown_decimal(selection.numbers):
                    self.profile = self.look_further(self, chunk)
                    notation = replace(self).notation(selection)
                yield partial(self._block, chunk, selection, wanted, notation)

    def first_texts(self, columns: Sequence[int]) -> list[list[str]]:
        return [self.known_texts.get(column, []) for column in columns]

    def _block(self, chunk: Chunk, selection: Selection, wanted: Mask, notation: Notation) -> Block:
        grid, lines, omissions = self.rows(chunk)
        if self.options.exclude_rows and len(selection.labels):
            labels = self._label(grid[:, selection.labels[selection.first_label]])
            is_named, excluded = exclude_rows(labels, self.options.exclude_rows, self.name, lines)
            grid = grid[~is_named]
            lines = lines[~is_named]
            omissions = omissions.joined(excluded)
        is_padded = SPACE in chunk.text and _starts_padded(grid, wanted)
        values, faults = notation.parse(grid.trimmed() if is_padded else grid, wanted)
        values = np.ascontiguousarray(columns_at(values, selection.numbers))
        if faults is not None:
            if 2 * faults.sum(axis=1).max() >= len(selection.numbers):
                self._refuse_second_table(chunk)
            rows, columns = np.nonzero(faults)
            below_names = self.start.line if self.layout.has_header else 0
            places = lines[rows], columns
            raise bad_cells(grid[rows, columns], *places, self.names, self.name, notation, below_names)
        if _has_a_row_of_years(values):
            self._refuse_second_table(chunk)
        self._require_text_to_stay_text(grid, selection, int(lines[-1]) if len(lines) else 0)
        input = self.text.input
        return Block(
            stored=values,
            columns=selection.columns,
            labels=tuple(self._label(grid[:, column]) for column in selection.labels),
            file=self.name,
            lines=lines,
            progress=chunk.stop / input.size if input.is_plain_file else 0.0,
            omissions=omissions,
        )

    def chunks(self, last_time: bool = False) -> Iterator[Chunk]:
        size = CHUNK_BYTES
        if NARROW // 2 < len(self.names) <= NARROW:
            size *= 2  # there, each block costs a large matrix
        pieces = self.text.pieces(size, self.start.offset, self.stop, last_time)
        chunks = cut_into_chunks(pieces, self.layout.separator, self.start.line, keep_tail=not self.has_end)
        return looking_ahead(chunks, END_BYTES + 16 * self.layout.fields, self._is_due)

    def _is_due(self, chunk: Chunk) -> bool:
        """Where a live pipe pauses after a row. What may be a footnote must wait for what follows it."""
        if not self.text.input.pace.has_paused:
            return False
        records = split(chunk.text, self.layout.separator, chunk.stop)
        rows = count_rows(records, self.profile.numeric, self.layout.fields, self.options.na, is_cut=False)
        return rows == len(records.fields)

    def rows(self, chunk: Chunk) -> Rows:
        cutter = RowCutter(self.name, self.layout, self.profile.numeric, self.options, self.start.line)
        with naming_file(self.name):
            return cutter.rows(chunk, self.has_end, partial(self._refuse_second_table, chunk))

    def parts(self, selection: Selection) -> Sequence[Source]:
        input = self.text.input
        if not input.is_plain_file or not self.text.encoding.keeps_offsets or input.size <= PART_BYTES:
            return [self]
        starts = [self.start]
        offset = self.start.offset
        for chunk in self.chunks():
            if offset - starts[-1].offset >= PART_BYTES:
                starts.append(Place(offset, chunk.line))
            offset += chunk.stop
        if not self.text.encoding.keeps_offsets:  # as the scan has just shown
            return [self]
        inner = [
            replace(self, start=start, stop=after.offset, has_end=False) for start, after in pairwise(starts)
        ]
        return [*inner, replace(self, start=starts[-1])]

    def notes_for(self, selection: Selection) -> list[Note]:
        notes = super().notes_for(selection)
        if not self.text.encoding.keeps_offsets:
            notes.insert(0, Note(f"read as {self.text.encoding}"))
        return notes

    def _label(self, cells: Cells) -> pa.Array:
        texts = cells.strings()
        for stand_in, character in self.stand_ins.items():
            texts = pc.replace_substring(texts, stand_in, character)
        return texts

    def _refuse_second_table(self, chunk: Chunk) -> None:
        """If one starts in this chunk, or just after it. It is asked only where a line is not like a row."""
        finder = finder_for(self.options)
        finder.tables.append(table_begun(self.layout.heading[0].texts if self.layout.heading else ()))
        text = b"".join(part.content for part in (chunk, *chunk.following))
        finder.feed_text(text, chunk.line, self.layout.separator, is_last=True)
        if len(finder.tables) == 1:
            return
        second = finder.tables[1]
        tables = [] if self.text.input.is_pipe else list_tables(self.text, self.options)
        hint = f"for the first, give --lines ..{second.start - 1}"
        if self.text.input.is_pipe:
            hint = f"pick one with --table N; {hint}"
        error = PcaError("another table starts here", hint, line=second.line)
        if any(table.line == second.line for table in tables[1:]):
            error = several_tables(tables)
        error.file = self.name
        raise error

    def _require_text_to_stay_text(self, grid: Cells, selection: Selection, last_line: int) -> None:
        for column in self.unproven_text:
            if column in selection.labels and _turns_to_numbers(grid[:, column]):
                message = "the column starts with text, but here it holds numbers"
                hint = "take the text as missing with --na, or carry the column with --label"
                raise PcaError(message, hint, file=self.name, line=last_line, column=self.names[column])


def _starts_padded(grid: Cells, wanted: Mask) -> bool:
    """Padding is a file's habit, so one row shows it. A stray space elsewhere is tidied like any other."""
    first_row = grid[:1]
    return bool((first_row.trimmed().bounds != first_row.bounds)[:, wanted].any())


def _has_a_row_of_years(values: Floats) -> bool:
    """As most rows are not. It may be another table's header, which would parse like any row."""
    if values.shape[1] < 2 or not len(values):
        return False
    last = values[:, -1]
    likely = values[(last >= FIRST_YEAR) & (last <= LAST_YEAR), 1 if values.shape[1] > 2 else 0 :]
    return len(likely) > 0 and 0 < int(are_years(likely).sum()) < len(values) / 2


def _turns_to_numbers(column: Cells) -> bool:
    """Whether a long stretch of a column is numbers, by a few cells spread over it."""
    spread = column[:: max(column.shape[0] // _SPOT_CHECKS, 1)]
    if spread.shape[0] < _SPOT_CHECKS or is_digit(spread.last_bytes).mean() < 0.75:
        return False
    return bool((classify(Cells.of(spread.strings())) >= Kind.WHOLE).mean() >= 0.75)
