"""Which row of the heading gives the names. Those above it are titles."""

import re
from typing import NamedTuple

import numpy as np

from pcacli.data.cells.kinds import Kind, is_text
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.heading.body import Body, Candidate
from pcacli.formats.csv.heading.signs import Sign, sign_of_header

_MOST_TITLES = 1000


class Header(NamedTuple):
    """A record that could name the columns, and what shows it."""

    record: int
    row: Candidate
    sign: Sign


def find_header(body: Body, data: int, is_forced: bool) -> Header | None:
    """`data` is the first record that is full of numbers. It may be the header itself, as years are."""
    above = _names_among(body, _blocks_above(body, data, is_forced))
    if above is None:
        own = _as_header(body, data, is_forced)
        if own is None:
            return _commented_header(body, data)
        if body.head.is_marked[data]:
            return _commented_header(body, data + 1) or own
        if own.sign == Sign.TEXT and body.head.numbers[data] > body.head.words[data]:
            return _commented_header(body, data) or own  # its words are rather marks for gaps
        return own
    names_all = body.covered(above.row) == body.numeric.sum() and not above.row.is_short
    if names_all and not _may_hold_years(body, data):
        return above
    own = _as_header(body, data, is_forced=False)
    return own if own and _outranks(own, above, body) else above


def header_at_top(body: Body) -> Header | None:
    """For --header-row. None if the first record does not fit the columns."""
    row = body.line_up(body.head, 0)
    if body.head.is_marked[0] and not _is_named_hash(body.head, 0):
        row = _uncommented(body, 0) or row
    return None if row is None else Header(0, row, Sign.ASKED)


def _blocks_above(body: Body, data: int, is_forced: bool) -> list[list[Header]]:
    """The rows that could be a header, in runs with no blank line or title between them."""
    head = body.head
    blocks: list[list[Header]] = []
    plain = [record for record in range(data) if not head.is_marked[record] or _is_named_hash(head, record)]
    for record in plain[:_MOST_TITLES]:
        if header := _as_header(body, record, is_forced):
            if not blocks or body.has_break_between(blocks[-1][-1].record, record):
                blocks.append([])
            blocks[-1].append(header)
    return blocks


def _names_among(body: Body, blocks: list[list[Header]]) -> Header | None:
    """The first with distinct names, in the nearest block that has one. Or else the one that names most."""
    for block in reversed(blocks):
        distinct = [header for header in block if body.has_distinct_names(header.row)]
        expected = [header for header in distinct if body.is_expected(header.row)]
        for header in expected or distinct:
            later = [other.row for other in distinct if other.record > header.record]
            if expected or not (later and _is_banner(header.row, later[0], body.used_width)):
                return header

    def merit(header: Header) -> tuple[int, bool, int]:
        return body.covered(header.row), not header.row.is_short, int(header.row.named.sum())

    return max((header for block in reversed(blocks) for header in block), key=merit, default=None)


def _is_banner(row: Candidate, below: Candidate, used_width: int) -> bool:
    """Whether a line only happens to have a field for each column: a program's banner, or a sentence."""
    numbers = np.count_nonzero(row.kinds >= Kind.NEARLY)
    has_serial_numbers = 0 < numbers < is_text(row.kinds).sum() and is_text(below.kinds[:used_width]).all()
    is_sentence = row.is_spaced and not below.is_spaced
    return bool(has_serial_numbers or is_sentence or (row.is_short and not below.is_short))


def _as_header(body: Body, record: int, is_forced: bool) -> Header | None:
    row = body.line_up(body.head, record)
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
    """Of the last comments before record `stop` that have the data's fields, the last with distinct names."""
    block = []
    for record in np.flatnonzero(body.head.is_marked[:stop])[::-1][:_MOST_TITLES].tolist():
        if not any(map(str.isalnum, "".join(body.head.texts(record)))):
            continue  # a bare # or a rule
        row = None if _is_named_hash(body.head, record) else _uncommented(body, record)
        if row is None:
            break
        block.append(Header(record, row, Sign.TEXT))
        if body.has_distinct_names(row):
            return block[-1]
    return block[0] if block else None


def _uncommented(body: Body, record: int) -> Candidate | None:
    text, marks = re.subn(rb'^\s*("?)#+ *', rb"\1", body.head.line_text(record))
    line = Head.of(text, body.head.separator, ())
    row = body.line_up(line, 0) if marks and not line.is_empty else None
    if row is None or row.is_short or not row.named[1 : body.used_width].all():
        return None
    return row
