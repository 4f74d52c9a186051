"""Look at the start of a text file and decide how to read it."""

from dataclasses import dataclass

import numpy as np

from pcacli.data.array_source import no_table
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.decimal_mark import Convention
from pcacli.data.cells.kinds import Kind
from pcacli.data.cells.profile import Profile
from pcacli.data.names import ROW, label_names, picked
from pcacli.data.source import Source
from pcacli.errors import PcaError
from pcacli.formats.csv.blocks import TextSource
from pcacli.formats.csv.encoding import Encoding
from pcacli.formats.csv.layout import find_layout
from pcacli.formats.csv.read_head import read_head
from pcacli.formats.csv.records import MOST_COLUMNS, too_wide
from pcacli.formats.csv.survey import open_columns, surveyed
from pcacli.formats.csv.swallowed import refuse_swallowed_rows
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input

HEAD_BYTES = 128 << 10


@dataclass(frozen=True)
class Hints:
    """What a saved model, or the command, knows of a file in advance."""

    names: tuple[str, ...] = ()
    convention: Convention | None = None
    keep_tail: bool = False  # rows of only separators at the end are rows


def open_text(input: Input, reading: ReadOptions, hints: Hints) -> Source:
    encoding = Encoding(reading.encoding)
    sample, start, line, is_whole = read_head(input, encoding, reading, HEAD_BYTES)
    if not len(sample.firsts):
        return no_table(input.name)
    if sample.width > MOST_COLUMNS:
        raise too_wide(sample.width)
    records = sample.records
    if len(records.spanning):  # here too, since a title or the header may have taken in the first rows
        refuse_swallowed_rows(records, sample.separator, sample.profile.numeric, {sample.width}, line)
    try:
        layout = find_layout(sample, reading.header, hints.names)
    except PcaError as error:
        error.line = error.line and error.line + line - 1
        raise
    rows = layout.first + np.flatnonzero(records.fields[layout.first :] == layout.fields)
    grid = sample.cells_of(rows)[:, : len(layout.names)]
    has_data = layout.first < len(records.fields)
    source = TextSource(
        name=input.name,
        form=f"{layout.separator}, {'with a' if layout.has_header else 'no'} header",
        names=layout.names,
        has_own_names=layout.has_header,
        repeated=layout.repeated,
        profile=Profile.of(sample.kinds[grid]),
        row_names=(ROW,) * layout.has_row_names,
        notes=list(layout.notes),
        reading=reading,
        between_commas=layout.separator.is_comma,
        once_only=input.is_pipe,
        input=input,
        encoding=encoding,
        layout=layout,
        start=start + int(records.offsets[layout.first] if has_data else len(records.cells.data)),
        line=line + int(records.lines[layout.first] if has_data else 0),
        keep_tail=hints.keep_tail,
    )
    if not is_whole:
        _settle(source, records.cells[grid], hints)
    return source


def _settle(source: TextSource, cells: Cells, hints: Hints) -> None:
    """Survey the rest of the file, if a column's role or the decimal mark is still open."""
    profile, names, reading = source.profile, source.names, source.reading
    undecided, by_content = open_columns(cells, profile), np.full(len(names), not hints.names)
    doubtful = {names[index]: index for index in np.flatnonzero(undecided | profile.textual)}
    settled = {*label_names(list(doubtful)), *source.row_names, *picked(reading.label, names, "--label")}
    by_content[[doubtful[name] for name in settled & doubtful.keys()]] = False
    undecided &= by_content
    source.unproven_text = np.flatnonzero(by_content & ~undecided & (profile.words > 0)).tolist()
    # Between commas, only a quoted "1,265" leaves the mark in doubt.
    expects_commas = hints.convention is not None and hints.convention.mark == ","
    is_plain_csv = source.between_commas and not (expects_commas or profile.counts[Kind.MAYBE_COMMA].any())
    is_known = reading.decimal or is_plain_csv or profile.shown_decimal(profile.numeric)
    if undecided.any() or not is_known:
        source.profile = surveyed(
            profile,
            source.chunks(),
            lambda chunk: source.grid(chunk)[0][:, : len(names)],
            undecided,
            not is_known,
            source.reading.na,
        )
