"""Look at the start of a text file and decide how to read it."""

import codecs
import re
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from pcacli.errors import Note, PcaError
from pcacli.settings import Reading
from pcacli.system.inputs import Input
from pcacli.tables.cells import Cells
from pcacli.tables.kinds import Kind
from pcacli.tables.memory import no_table
from pcacli.tables.names import ROW, label_names, picked
from pcacli.tables.profile import Profile
from pcacli.tables.source import Source
from pcacli.tables.text.chunks import LONGEST_LINE, too_long
from pcacli.tables.text.encoding import as_utf8, encoding_of
from pcacli.tables.text.layout import find_layout
from pcacli.tables.text.records import COMMAS, line_ends
from pcacli.tables.text.sample import Sample, best_sample
from pcacli.tables.text.source import TextSource
from pcacli.tables.text.survey import open_columns, surveyed

HEAD_BYTES = 128 << 10
MOST_COLUMNS = 2_000_000
_LEAST_ROWS = 4
_SEPARATOR_LINE = re.compile(rb'"?sep=([^\r\n])"?[,;\t]*(\r\n?|\n)', re.I)
_ENCODING_NAMES = {"cp1252": "Windows-1252", "utf-16": "UTF-16"}


@dataclass(frozen=True)
class Hints:
    """What a saved model, or the command, knows of a file in advance."""

    names: tuple[str, ...] = ()
    decimal: str | None = None
    keep_tail: bool = False  # rows of only separators at the end are rows


def open_text(input: Input, reading: Reading, hints: Hints) -> Source:
    encoding, start, line, sample, is_whole = _first_records(input, reading)
    if not len(sample.firsts):
        return no_table(input.name)
    if sample.width > MOST_COLUMNS:
        raise PcaError(
            f"{sample.width:,} columns are more than the limit of {MOST_COLUMNS:,}", "try --transpose"
        )
    try:
        layout = find_layout(sample, reading.header, hints.names)
    except PcaError as error:
        error.line = error.line and error.line + line - 1
        raise
    records, width = sample.records, len(layout.names)
    rows = layout.first + np.flatnonzero(records.fields[layout.first :] == layout.fields)
    grid = sample.cells_of(rows)[:, :width]
    has_data = layout.first < len(records.fields)
    source = TextSource(
        name=input.name,
        form=f"{layout.separator}, {'with a' if layout.has_header else 'no'} header",
        names=layout.names,
        profile=Profile.of(sample.kinds[grid]),
        row_names=(ROW,) * layout.has_row_names,
        notes=[Note(f"read as {_ENCODING_NAMES.get(encoding, encoding)}")] * (encoding != "utf-8"),
        once_only=input.is_pipe,
        input=input,
        encoding=encoding,
        layout=layout,
        reading=reading,
        start=start + int(records.offsets[layout.first] if has_data else len(records.cells.data)),
        line=line + int(records.lines[layout.first] if has_data else 0),
        keep_tail=hints.keep_tail,
        usual_decimal=hints.decimal,
    )
    source.notes += layout.notes
    if records.cells.data.max() > 127:
        source.reading = replace(reading, encoding=encoding)  # shown by its text, so it holds for the rest
    if not is_whole:
        _settle(source, records.cells[grid], has_roles=bool(hints.names))
    return source


def _settle(source: TextSource, cells: Cells, has_roles: bool) -> None:
    """Survey the rest of the file, if a column's role or the decimal mark is still open."""
    profile, names, reading = source.profile, source.names, source.reading
    undecided, by_content = open_columns(cells, profile), np.full(len(names), not has_roles)
    doubtful = {names[index]: index for index in np.flatnonzero(undecided | profile.textual)}
    settled = {*label_names(list(doubtful)), *source.row_names, *picked(reading.label, names, "--label")}
    by_content[[doubtful[name] for name in settled & doubtful.keys()]] = False
    undecided &= by_content
    source.unproven_text = np.flatnonzero(by_content & ~undecided & (profile.words > 0)).tolist()
    # Between commas, only a quoted "1,265" leaves the mark in doubt.
    is_plain_csv = source.layout.separator == COMMAS and not profile.counts[Kind.MAYBE_COMMA].any()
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


def _first_records(input: Input, reading: Reading) -> tuple[str, int, int, Sample, bool]:
    """The encoding, the sample's first byte and line, the sample, and whether that is the whole file."""
    size = HEAD_BYTES
    while True:
        with closing(input.pieces(size)) as pieces:
            raw = next(pieces, b"")
        is_whole = len(raw) < size
        breaks = np.flatnonzero(line_ends(b"" if is_whole else raw))
        if is_whole or len(breaks) > _LEAST_ROWS + reading.skip or size > 8 * LONGEST_LINE:
            encoding, text = _decoded(raw, breaks, is_whole, reading.encoding)
            start, line, delimiter = _preamble(text, reading.skip)
            sample = best_sample(text[start:], reading.delimiter or delimiter, reading.na)
            if is_whole or size > LONGEST_LINE or _reaches_data(sample, size):
                return encoding, start, line, sample, is_whole
        if np.diff(breaks, prepend=0, append=len(raw)).max() > LONGEST_LINE:
            raise too_long()
        size *= 2


def _decoded(raw: bytes, breaks: np.ndarray, is_whole: bool, encoding: str | None) -> tuple[str, bytes]:
    """The head in UTF-8, up to the end of a line."""
    if not is_whole:
        is_wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or "utf-16" in (encoding or "")
        stop = int(breaks[-2]) + 1 if len(breaks) > 1 else len(raw)  # the last may be half of a CRLF
        raw = raw[: stop + stop % 2 * is_wide]
    if not encoding and raw[:64].count(0) > 8 and raw[:64].isascii():
        raise PcaError(
            "this is not plain text", "for UTF-16 with no byte-order mark, give --encoding utf-16-le"
        )
    encoding = encoding or encoding_of(raw)
    text = raw if raw.isascii() and encoding == "utf-8" else b"".join(as_utf8([raw], encoding))
    return encoding, text + b"\n" * is_whole


def _preamble(text: bytes, skip: int) -> tuple[int, int, str | None]:
    """Pass over a byte-order mark, the lines to skip and Excel's `sep=` line."""
    start = len(codecs.BOM_UTF8) * text.startswith(codecs.BOM_UTF8)
    if skip:
        breaks = np.flatnonzero(line_ends(text))
        start = int(breaks[skip - 1]) + 1 if skip <= len(breaks) else len(text)
    if declared := _SEPARATOR_LINE.match(text, start):
        return declared.end(), skip + 2, declared[1].decode(errors="ignore")
    return start, skip + 1, None


def _reaches_data(sample: Sample, size: int) -> bool:
    """Whether the sample gets past the comments. A table with no numbers in its first megabytes has none."""
    if not len(sample.firsts):
        return False
    has_rows = len(sample.body) >= _LEAST_ROWS and (sample.kinds >= Kind.NEARLY).any()
    ends_in_comments = sample.hashed[-1] and not sample.profile.numeric.any()
    return bool(has_rows and not ends_in_comments) or (size >= 4 << 20 and not sample.hashed[-1])
