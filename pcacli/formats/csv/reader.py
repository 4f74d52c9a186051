"""Look at the start of a text file and decide how to read it."""

import numpy as np

from pcacli.data.array_source import no_table
from pcacli.data.cells.profile import Profile
from pcacli.data.non_measurements import telling_names
from pcacli.data.source import FIRST_ROWS, Rereading, Source
from pcacli.errors import PcaError
from pcacli.formats.csv.blocks import CsvSource
from pcacli.formats.csv.encoding import Encoding
from pcacli.formats.csv.end import count_rows
from pcacli.formats.csv.extent import find_extent, refuse_second_table
from pcacli.formats.csv.layout import Layout, find_layout
from pcacli.formats.csv.read_head import PlacedHead, read_head
from pcacli.formats.csv.records import MOST_COLUMNS, too_wide
from pcacli.formats.csv.survey import survey_if_needed
from pcacli.formats.csv.swallowed import refuse_swallowed_rows
from pcacli.formats.csv.text import Text
from pcacli.formats.format import Expectation
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Indices
from pcacli.system.inputs import Input


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    if not options.encoding and input.start[:64].count(0) > 8 and input.start[:64].isascii():
        hint = "for UTF-16 with no byte-order mark, give --encoding utf-16-le"
        raise PcaError("this is not plain text", hint)
    text = Text(input, Encoding(options.encoding))
    extent = find_extent(text, options)
    placed = read_head(text, extent.start, extent.stop, options, width=len(expected.names))
    if placed.head.is_empty and options.header_row:
        raise PcaError(f"--header-row {options.header_row} is past the last line")
    if placed.head.is_empty:
        return no_table(input.name)
    _refuse_what_is_no_one_table(placed, text, options)
    layout = find_layout(placed.head, options, expected.names, extent.header_row)
    start = placed.place_of(layout.first)
    first = layout.first
    first_allowed, _ = options.line_range
    if first_allowed and first_allowed > start.line:
        start = text.place_of(first_allowed)
        placed = read_head(text, start, extent.stop, options, layout.separator)
        first = 0
        if placed.head.is_empty:
            raise PcaError(f"--lines {options.lines} holds no row")

    head = placed.head
    grid = _grid_of_rows(placed, first, layout, expected)
    header = "with a header" if layout.has_header else "no header"
    source = CsvSource(
        name=input.name,
        form=f"{layout.separator}, {header}",
        options=options,
        rereading=Rereading.IMPOSSIBLE if input.is_pipe else Rereading.COSTLY,
        is_live=input.is_live and not placed.is_whole,
        is_slow=input.pace.is_slow and not placed.is_whole,
        notes=list(layout.notes),
        names=layout.names,
        has_own_names=layout.has_header,
        repeated=layout.repeated,
        marked_labels=layout.names[:1] if layout.has_row_names else (),
        annotations=layout.annotations,
        profile=Profile.of(head.kinds[grid]),
        has_separator=True,
        between_commas=layout.separator.is_comma,
        text=text,
        layout=layout,
        start=start,
        stop=extent.stop,
        has_end=not expected.are_scores,
    )
    telling = {column for column in telling_names(layout.names) if not source.profile.textual[column]}
    telling.update(np.flatnonzero(source.profile.all_suffixed).tolist())
    if options.transpose or layout.annotations:
        telling.add(0)  # it may be an axis
    source.known_texts = {column: head.records.cells[grid[:FIRST_ROWS, column]].texts() for column in telling}
    if not placed.is_whole:
        survey_if_needed(source, head.records.cells[grid], expected)
    return source


def _refuse_what_is_no_one_table(placed: PlacedHead, text: Text, options: ReadOptions) -> None:
    head = placed.head
    if head.width > MOST_COLUMNS:
        raise too_wide(head.width)
    if len(head.records.spanning):  # here too, since a title or the header may have taken in the first rows
        refuse_swallowed_rows(
            head.records, head.separator, head.profile.numeric, {head.width}, head.first_line
        )
    refuse_second_table(head, text, options)


def _grid_of_rows(placed: PlacedHead, first: int, layout: Layout, expected: Expectation) -> Indices:
    """The cell numbers of the head's rows of data. Footnotes must have no say in the columns' roles."""
    head = placed.head
    records = head.records
    width = len(layout.names)
    stop = len(records.fields)
    if placed.is_whole and not expected.are_scores and head.width == layout.fields:
        stop = count_rows(records, head.profile.numeric[:width], layout.fields, (), is_cut=False)
    rows = first + np.flatnonzero(records.fields[first:stop] == layout.fields)
    return records.firsts[rows, None] + np.arange(width)
