"""Look at the start of a text file and decide how to read it."""

import numpy as np

from pcacli.data.array_source import no_table
from pcacli.data.cells.profile import Profile
from pcacli.data.names import ROW
from pcacli.data.source import Rereading, Source
from pcacli.errors import PcaError
from pcacli.formats.csv.blocks import CsvSource
from pcacli.formats.csv.encoding import Encoding
from pcacli.formats.csv.layout import find_layout
from pcacli.formats.csv.read_head import read_head
from pcacli.formats.csv.records import MOST_COLUMNS, too_wide
from pcacli.formats.csv.survey import survey_if_needed
from pcacli.formats.csv.swallowed import refuse_swallowed_rows
from pcacli.formats.format import Expectation
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input

HEAD_BYTES = 128 << 10


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    encoding = Encoding(options.encoding)
    head, head_start, head_line, is_whole_file = read_head(input, encoding, options, HEAD_BYTES)
    if head.is_empty:
        return no_table(input.name)
    if head.width > MOST_COLUMNS:
        raise too_wide(head.width)
    records = head.records
    if len(records.spanning):  # here too, since a title or the header may have taken in the first rows
        refuse_swallowed_rows(records, head.separator, head.profile.numeric, {head.width}, head_line)
    try:
        layout = find_layout(head, options.header, expected.names)
    except PcaError as error:
        if error.line:
            error.line += head_line - 1
        raise

    rows = layout.first + np.flatnonzero(records.fields[layout.first :] == layout.fields)
    grid = head.grid(rows)[:, : len(layout.names)]
    has_data = layout.first < len(records.fields)
    header = "with a header" if layout.has_header else "no header"
    source = CsvSource(
        name=input.name,
        form=f"{layout.separator}, {header}",
        options=options,
        rereading=Rereading.IMPOSSIBLE if input.is_pipe else Rereading.COSTLY,
        notes=list(layout.notes),
        names=layout.names,
        has_own_names=layout.has_header,
        repeated=layout.repeated,
        marked_labels=(ROW,) if layout.has_row_names else (),
        profile=Profile.of(head.kinds[grid]),
        between_commas=layout.separator.is_comma,
        input=input,
        encoding=encoding,
        layout=layout,
        start=head_start + int(records.offsets[layout.first] if has_data else len(records.cells.data)),
        line=head_line + int(records.lines[layout.first] if has_data else 0),
        keep_tail=expected.are_scores,
    )
    if not is_whole_file:
        survey_if_needed(source, records.cells[grid], expected)
    return source
