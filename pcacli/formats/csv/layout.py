"""Where a file's table starts and what its columns are called: one small value, decided once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcacli.data.cells.kinds import Kind
from pcacli.data.names import ROW, numbered, repeated_among, unique
from pcacli.errors import Note, PcaError, counted
from pcacli.formats.csv.head import Sample
from pcacli.formats.csv.header_doubt import refuse_doubtful_header
from pcacli.formats.csv.header_search import ASKED, find_header, is_comment, past_comments
from pcacli.formats.csv.header_signs import LABEL, TEXT, Body, Candidate
from pcacli.formats.csv.records import Separator


@dataclass(frozen=True)
class Layout:
    separator: Separator
    names: tuple[str, ...]
    repeated: frozenset[str]
    has_header: bool
    has_row_names: bool
    fields: int  # in each row: the columns, and the empty ones after a trailing separator
    first: int  # the sample's first record of data
    notes: tuple[Note, ...]


def find_layout(sample: Sample, header: bool | None, expected: Sequence[str] = ()) -> Layout:
    """`header` is the user's word on it, and `expected` the names that a model is looking for."""
    body, notes = Body(sample, expected), list[Note]()
    data = _first_full_row(sample, body, header)
    found = None if header is False else find_header(sample, body, data, forced=bool(header))
    if found:
        if header is None:
            refuse_doubtful_header(found, body)
        top, row, reason = found
        first = past_comments(sample, body, top + 1)
        row_names = not row.texts[0] and sample.profile.counts[Kind.WORD :, 0].any()
        given = [ROW if row_names else row.texts[0], *row.texts[1 : _width(sample, body, row, first)]]
        names = unique(given, notes)
        repeated = repeated_among(given, names)
        if reason not in (TEXT, LABEL, ASKED):
            notes.append(
                Note(f"the first row is taken as the header, since it holds {reason} (see --no-header)")
            )
    else:
        top = first = _first_row(sample, body, data, header)
        row_names, names, repeated = False, numbered(sample.width), frozenset()
        if header is None:
            notes.append(
                Note("the first row is taken as data, so the columns are x1, x2, ... (see --header)")
            )
    if top:
        notes.append(Note(f"skipped {counted(top, 'line')} above the table"))
    return Layout(
        sample.separator, names, repeated, bool(found), bool(row_names), sample.width, first, tuple(notes)
    )


def _width(sample: Sample, body: Body, header: Candidate, first: int) -> int:
    """Up to the last column with a name or a value. `used` has seen all rows but the first."""
    if body.used == sample.width:
        return body.used
    rows = sample.body[:1][sample.body[:1] >= first]
    filled = header.named | ~sample.records.cells[sample.cells_of(rows)].blank.all(axis=0)
    return max(body.used, int(np.flatnonzero(filled)[-1]) + 1)


def _first_full_row(sample: Sample, body: Body, header: bool | None) -> int:
    """The first record with about as many numbers as the rows have. Those above need a closer look."""
    typical = np.sort(sample.numbers[sample.body])[len(sample.body) // 2]
    full = np.flatnonzero((sample.records.fields == sample.width) & (2 * sample.numbers > typical))
    return next(
        (int(at) for at in full if not is_comment(sample, body, int(at), header)), int(sample.body[0])
    )


def _first_row(sample: Sample, body: Body, data: int, header: bool | None) -> int:
    """With no header, rows with gaps above the first full one are data too."""
    records, first = sample.records, data
    filled = sample.count(~records.cells.blank)
    for at in reversed(range(data)):
        if sample.hashed[at] or not filled[at]:
            continue
        kinds = sample.kinds[records.record(at)]
        if len(kinds) != sample.width and filled[at] > 1 and at + 1 == first:
            message = f"{counted(len(kinds), 'field')} here, but {sample.width} in the rows below"
            hint = "mend the line, or pass over it with --skip"
            raise PcaError(message, hint, line=int(records.lines[at]) + 1)
        if len(kinds) != sample.width or ((kinds[body.numeric] == Kind.WORD).any() and header is None):
            break
        first = at
    return first
