"""Which of the lines above the data is the header. The others are titles and comments."""

import re
from typing import NamedTuple

import numpy as np

from pcacli.data.cells.kinds import Kind
from pcacli.formats.csv.body import Body, Candidate
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.header_signs import Sign, sign_of_header

_MOST_TITLES = 1000


class Header(NamedTuple):
    """The record that names the columns, and what showed it."""

    record: int
    row: Candidate
    sign: Sign


def find_header(body: Body, data: int, is_forced: bool) -> Header | None:
    """Of the records above `data` that could be a header, the one that names most; or else `data` itself."""
    above = _best_above(body, data, is_forced)
    if above is None:
        own = _as_header(body, data, is_forced)
        if own is None:
            return _commented_header(body, data)
        if body.head.starts_with_hash[data]:
            return _commented_header(body, data + 1) or own
        return own
    names_all = body.covered(above.row) == body.numeric.sum() and not above.row.is_short
    if names_all and not _may_hold_years(body, data):
        return above
    own = _as_header(body, data, is_forced=False)
    return own if own and _outranks(own, above, body) else above


def _best_above(body: Body, data: int, is_forced: bool) -> Header | None:
    head = body.head
    records = head.records
    candidates = [at for at in range(data) if not head.starts_with_hash[at] or _is_named_hash(head, at)]
    best = None
    best_merit = (0, False, 0, 0)
    misfits = 0
    for record in candidates[:_MOST_TITLES]:
        if records.fields[record] < body.used_width - 1:
            misfits += 1
        header = _as_header(body, record, is_forced)
        if header is None:
            continue
        # Of two equal headers, the table's is the one after an empty line, or after one that does not fit.
        breaks = int(records.lines[record]) - record + misfits
        merit = (body.covered(header.row), not header.row.is_short, int(header.row.named.sum()), breaks)
        if merit > best_merit:
            best = header
            best_merit = merit
    return best


def _as_header(body: Body, record: int, is_forced: bool) -> Header | None:
    span = body.head.records.span(record)
    row = body.line_up(body.cells[span], body.head.kinds[span])
    if row is None or 2 * row.named.sum() < body.used_width:
        return None
    if sign := sign_of_header(row, record, body):
        return Header(record, row, sign)
    return Header(record, row, Sign.ASKED) if is_forced else None


def _outranks(of_numbers: Header, of_words: Header, body: Body) -> bool:
    """Whether a row of mostly numbers is the header, and the words above it only a title."""
    more = body.covered(of_numbers.row) - body.covered(of_words.row)
    if of_numbers.sign == Sign.YEARS:
        return more > 0 or _is_far_from_years_below(body, of_numbers.record)
    if of_numbers.sign in (Sign.LABEL, Sign.EXPECTED):
        return more > 0 or of_words.row.is_short
    return more > body.covered(of_words.row)


def _may_hold_years(body: Body, record: int) -> bool:
    kinds = body.head.kinds[body.head.records.span(record)]
    return bool((kinds[body.numeric] == Kind.WHOLE).all())


def _is_far_from_years_below(body: Body, record: int) -> bool:
    """Whether no value below is of a size that could pass for a year."""
    sizes = np.abs(body.values_in(body.below(record)[:, body.numeric]))
    return len(sizes) > 1 and not ((sizes > 500) & (sizes < 8000)).any()


def _is_named_hash(head: Head, record: int) -> bool:
    """Whether the record's # is a whole cell: the usual name of a column that numbers the rows."""
    return not head.separator.runs and head.first_cell(record) == "#"


def _commented_header(body: Body, stop: int) -> Header | None:
    """The last comment before record `stop`, if without its # it has the fields of the data."""
    head = body.head
    comments = np.flatnonzero(head.starts_with_hash[:stop])
    if not len(comments):
        return None
    record = int(comments[-1])
    if _is_named_hash(head, record):
        return None
    offsets = head.records.offsets
    end = offsets[record + 1] if record + 1 < len(offsets) else None
    text = body.cells.data[offsets[record] : end].tobytes()
    line = Head.of(re.sub(rb'^("?)#+ *', rb"\1", text), head.separator, ())
    if line.is_empty:
        return None
    row = body.line_up(line.records.cells[line.records.span(0)], line.kinds)
    if row is None or row.is_short or not row.named[1 : body.used_width].all():
        return None
    return Header(record, row, Sign.TEXT)
