"""Where a file's table starts and what its columns are called: one small value, decided once."""

import re
from dataclasses import dataclass

import numpy as np

from pcacli.data.cells.kinds import Kind
from pcacli.data.names import ROW, numbered, repeated_among, unique
from pcacli.errors import Note, PcaError, counted
from pcacli.formats.csv.body import Body, Candidate
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.header_doubt import refuse_doubtful_header
from pcacli.formats.csv.header_search import Header, find_header
from pcacli.formats.csv.header_signs import Sign
from pcacli.formats.csv.separator import Separator


@dataclass(frozen=True)
class Layout:
    """All that it takes to read the rest of the file."""

    separator: Separator
    names: tuple[str, ...]
    fields: int  # in each row: the columns, and the empty ones after a trailing separator
    first: int  # the head's first record of data
    notes: tuple[Note, ...]
    has_header: bool = False
    has_row_names: bool = False
    repeated: frozenset[str] = frozenset()


def find_layout(head: Head, header: bool | None, expected_names: tuple[str, ...] = ()) -> Layout:
    """`header` is the user's word on it, and `expected_names` are what a model is looking for."""
    body = Body(head, expected_names)
    data = _first_full_row(body, header)
    found = None if header is False else find_header(body, data, is_forced=bool(header))
    if found is None:
        return _without_header(body, data, header)
    if header is None:
        refuse_doubtful_header(found, body)
    return _with_header(body, found)


def _with_header(body: Body, header: Header) -> Layout:
    head = body.head
    first = _past_comments(body, header.record + 1)
    given = header.row.texts[: _width(body, header.row, first)]
    has_row_names = not given[0] and bool(head.profile.counts[Kind.WORD :, 0].any())
    if has_row_names:
        given[0] = ROW
    notes: list[Note] = []
    names = unique(given, notes)
    if header.sign not in (Sign.TEXT, Sign.LABEL, Sign.ASKED):
        text = f"the first row is taken as the header, since it holds {header.sign} (see --no-header)"
        notes.append(Note(text))
    return Layout(
        head.separator,
        names,
        head.width,
        first,
        notes=(*notes, *_about_skipped(header.record)),
        has_header=True,
        has_row_names=has_row_names,
        repeated=repeated_among(given, names),
    )


def _without_header(body: Body, data: int, header: bool | None) -> Layout:
    head = body.head
    first = _first_row(body, data, header)
    notes = []
    if header is None:
        notes.append(Note("the first row is taken as data, so the columns are x1, x2, ... (see --header)"))
    return Layout(head.separator, numbered(head.width), head.width, first, (*notes, *_about_skipped(first)))


def _about_skipped(lines: int) -> list[Note]:
    return [Note(f"skipped {counted(lines, 'line')} above the table")] if lines else []


def _width(body: Body, header: Candidate, first: int) -> int:
    """Up to the last column with a name or a value. `used_width` has seen all rows but the first."""
    head = body.head
    if body.used_width == head.width:
        return head.width
    is_filled = header.named
    if head.rows[0] >= first:
        is_filled = is_filled | ~body.cells[head.grid(head.rows[:1])[0]].blank
    return max(body.used_width, int(np.flatnonzero(is_filled)[-1]) + 1)


def _first_full_row(body: Body, header: bool | None) -> int:
    """The first record with about as many numbers as the rows have. Those above need a closer look."""
    head = body.head
    typical = np.sort(head.numbers[head.rows])[len(head.rows) // 2]
    is_full = (head.records.fields == head.width) & (2 * head.numbers > typical)
    for record in map(int, np.flatnonzero(is_full)):
        if not _is_comment(body, record, header):
            return record
    return int(head.rows[0])


def _first_row(body: Body, data: int, header: bool | None) -> int:
    """With no header, rows with gaps above the first full one are data too."""
    head = body.head
    filled_cells = head.count(~body.cells.blank)
    first = data
    for record in reversed(range(data)):
        if head.starts_with_hash[record] or not filled_cells[record]:
            continue
        kinds = head.kinds[head.records.span(record)]
        fits = len(kinds) == head.width
        if not fits and filled_cells[record] > 1 and record + 1 == first:
            message = f"{counted(len(kinds), 'field')} here, but {head.width} in the rows below"
            hint = "mend the line, or pass over it with --skip"
            raise PcaError(message, hint, line=int(head.records.lines[record]) + 1)
        if not fits or (header is None and (kinds[body.numeric] == Kind.WORD).any()):
            break
        first = record
    return first


def _is_comment(body: Body, record: int, header: bool | None) -> bool:
    """In a full row whose first column is text, # may start a label: #1, #ff0000, or one of many."""
    head = body.head
    if not head.starts_with_hash[record]:
        return False
    if head.records.fields[record] != head.width or not head.numbers[record] or body.numeric[0]:
        return True
    next_plain = record + int(head.starts_with_hash[record:].argmin())
    if not head.numbers[next_plain]:
        return True  # a header follows
    label = head.first_cell(record)
    if header is False and not label.startswith("# "):
        return False
    return not (re.fullmatch(r"#[0-9a-fA-F]+", label) or head.starts_with_hash[next_plain:].any())


def _past_comments(body: Body, record: int) -> int:
    """Under a header, only a line that cannot be a row is a comment."""
    head = body.head
    while record < len(head.starts_with_hash) and head.starts_with_hash[record]:
        if head.records.fields[record] == head.width and not body.numeric[0]:
            break
        record += 1
    return record
