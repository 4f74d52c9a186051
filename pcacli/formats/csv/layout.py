"""Where a file's table starts and what its columns are called: one small value, decided once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from pcacli.data.cells.kinds import Kind, is_text
from pcacli.data.names import ROW, label_names, numbered, repeated_among, unique
from pcacli.data.non_measurements import telling_names
from pcacli.data.omissions import shortened
from pcacli.errors import Note, PcaError, counted, listing
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.heading.annotations import Annotations, find_annotations
from pcacli.formats.csv.heading.body import Body, Candidate
from pcacli.formats.csv.heading.doubt import refuse_doubtful_header
from pcacli.formats.csv.heading.names_row import Header, find_header, header_at_top
from pcacli.formats.csv.heading.signs import Sign
from pcacli.formats.csv.repeats import HeadingRow
from pcacli.formats.csv.separator import Separator
from pcacli.options import ReadOptions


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
    annotations: Sequence[Sequence[str]] = ()
    heading: Sequence[HeadingRow] = ()  # the rows that cannot be data if they stand again


def find_layout(
    head: Head, options: ReadOptions, expected_names: tuple[str, ...] = (), header_row: int | None = None
) -> Layout:
    """`expected_names` are what a model is looking for. With a `header_row`, the head starts there."""
    body = Body(head, expected_names)
    if header_row:
        return _with_header(body, _asked_header(body, header_row), options)
    data = _first_full_row(body, options.header)
    found = None if options.header is False else find_header(body, data, is_forced=bool(options.header))
    if found is None:
        return _without_header(body, data, options.header)
    if options.header is None:
        refuse_doubtful_header(found, body)
    return _with_header(body, found, options)


def _asked_header(body: Body, line: int) -> Header:
    head = body.head
    if head.line_of(0) != line or not head.filled[0]:
        raise PcaError("--header-row names an empty line", "lines count from 1, empty ones too", line=line)
    header = header_at_top(body)
    if header is None:
        message = f"{counted(head.records.fields[0], 'field')} here, but {head.width} in the rows below"
        raise PcaError(message, "give --header-row the line of the names; lines count from 1", line=line)
    return header


def _with_header(body: Body, header: Header, options: ReadOptions) -> Layout:
    head = body.head
    stop = head.first_allowed if head.first_allowed > header.record else len(head.records.fields)
    annotations = find_annotations(body, header, stop, options.transpose)
    width = _width(body, header.row, annotations.stop)
    given = _given_names(body, header, annotations)[:width]
    has_row_names = not header.row.texts[0] and bool(head.profile.counts[Kind.WORD :, 0].any())
    if has_row_names:
        given[0] = given[0] or ROW
    notes: list[Note] = []
    names = unique(given, notes)
    if header.sign not in (Sign.TEXT, Sign.LABEL, Sign.ASKED):
        text = f"the first row is taken as the header, since it holds {header.sign} (see --no-header)"
        notes.append(Note(text))
    return Layout(
        head.separator,
        names,
        head.width,
        annotations.stop,
        notes=(*notes, *_about_skipped(header.record), *_about_annotations(head, header, annotations)),
        has_header=True,
        has_row_names=has_row_names,
        repeated=repeated_among(given, names),
        annotations=[row.texts[:width] for row in annotations.rows.values()],
        heading=_heading_rows(head, header, annotations.stop),
    )


def _given_names(body: Body, header: Header, annotations: Annotations) -> list[str]:
    """A column that the header leaves blank may be named in another row of the heading."""
    names = list(header.row.texts)
    if not header.row.named[1 : body.used_width].all():
        for row in filter(None, [body.row_just_above(header.record), *list(annotations.rows.values())[:1]]):
            names[1:] = [name or other for name, other in zip(names[1:], row.texts[1:], strict=True)]
            names[0] = names[0] or ("" if row in annotations.rows.values() else row.texts[0])
    last = annotations.completion or next(reversed(annotations.rows.values()), None)
    if last and not last.named[1:].any():
        (index_name, *_) = last.texts
        if not names[0] or label_names([index_name]) or (index_name and telling_names([index_name])):
            names[0] = index_name
    return names


def _heading_rows(head: Head, header: Header, stop: int) -> list[HeadingRow]:
    """A short header such as 0,1,2 may well stand again as data."""
    if header.sign == Sign.COUNT and head.numbers[header.record] == head.records.fields[header.record] < 8:
        return []
    rows = (head.texts(record) for record in range(header.record, stop) if head.filled[record])
    return [HeadingRow.of(texts) for texts in rows if any(map(str.isalnum, chain.from_iterable(texts)))]


def _without_header(body: Body, data: int, header: bool | None) -> Layout:
    head = body.head
    first = _first_row(body, data, header)
    notes = []
    if header is None:
        notes.append(Note("the first row is taken as data, so the columns are x1, x2, ... (see --header)"))
    return Layout(head.separator, numbered(head.width), head.width, first, (*notes, *_about_skipped(first)))


def _about_skipped(lines: int) -> list[Note]:
    return [Note(f"skipped {counted(lines, 'line')} above the table")] if lines else []


def _about_annotations(head: Head, header: Header, annotations: Annotations) -> list[Note]:
    records = [record for record in range(header.record + 1, annotations.stop) if head.filled[record]]
    if not records:
        return []
    shown = [shortened(", ".join(filter(None, head.texts(record)[:12]))) for record in records]
    lines = counted(len(records), "line")
    hint = f"if they are data, give --lines {head.line_of(records[0])}.."
    return [Note(f"took {lines} below the names as part of the heading: {listing(shown, 3)} ({hint})")]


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
    is_full[: head.first_allowed] &= head.first_allowed > head.rows[-1]
    for record in map(int, np.flatnonzero(is_full)):
        if not _is_comment(body, record, header):
            return record
    return int(head.rows[0])


def _first_row(body: Body, data: int, header: bool | None) -> int:
    """With no header, rows with gaps above the first full one are data too."""
    head = body.head
    filled_cells = head.count(~body.cells.blank)
    first = data
    for record in reversed(range(head.first_allowed, data)):
        if head.is_marked[record] or not filled_cells[record]:
            continue
        kinds = head.kinds[head.records.span(record)]
        if _gives_the_size(body, record):
            break
        fits = len(kinds) == head.width
        if not fits and filled_cells[record] > 1 and record + 1 == first:
            line = head.line_of(record)
            message = f"{counted(len(kinds), 'field')} here, but {head.width} in the rows below"
            raise PcaError(message, f"mend the line or, if it is a title, give --skip {line}", line=line)
        if not fits or (header is None and is_text(kinds[body.numeric]).any()):
            break
        first = record
    return first


def _gives_the_size(body: Body, record: int) -> bool:
    """Above labelled rows, a line such as '1762 10' that counts them and their numbers."""
    sizes = [text for text in body.head.texts(record) if text]
    return sizes[1:] == [str(body.numeric.sum())] and sizes[0].isdigit() and not body.numeric[0]


def _is_comment(body: Body, record: int, header: bool | None) -> bool:
    """In a full row whose first column is text, # may start a label: #1, #ff0000, or one of many."""
    head = body.head
    if not head.is_marked[record]:
        return False
    if head.records.fields[record] != head.width or not head.numbers[record] or body.numeric[0]:
        return True
    next_plain = record + int(head.is_marked[record:].argmin())
    if not head.numbers[next_plain]:
        return True  # a header follows
    label = head.first_cell(record)
    if header is False and not label.startswith("# "):
        return False
    return not (re.fullmatch(r"#[0-9a-fA-F]+", label) or head.is_marked[next_plain:].any())
