"""Sort out the lines above the data: titles, comments and the header."""

import re
from typing import NamedTuple

import numpy as np

from pcacli.formats.csv.head import Sample
from pcacli.formats.csv.header_signs import EXPECTED, LABEL, TEXT, YEARS, Body, Candidate

_MOST_TITLES = 1000
ASKED = "asked for"


class Header(NamedTuple):
    at: int  # the number of its record
    row: Candidate
    reason: str


def find_header(sample: Sample, body: Body, data: int, forced: bool) -> Header | None:
    """Of the records above `data` that could be a header, the one that names most; or else `data` itself."""
    records, best, best_merit = sample.records, None, (0, False, 0, 0)
    breaks = 0  # lines that are empty or do not fit: of two equal headers, that after a break is the table's
    above = [at for at in range(data) if not sample.hashed[at] or _is_named_hash(sample, at)]
    for at in above[:_MOST_TITLES]:
        found = _as_header(sample, body, at, forced)
        breaks += records.fields[at] < body.used - 1
        if found:
            paragraph = int(records.lines[at] - at + breaks)
            merit = (body.covered(found.row), not found.row.short, int(found.row.named.sum()), paragraph)
            best, best_merit = (found, merit) if merit > best_merit else (best, best_merit)
    if best is None:
        own = _as_header(sample, body, data, forced)
        if own is None or sample.hashed[data]:
            return _commented_header(sample, body, data + bool(own)) or own
        return own
    is_complete = best_merit[0] == body.numeric.sum() and not best.row.short
    if is_complete and not body.may_hold_years(data):
        return best
    own = _as_header(sample, body, data, forced=False)
    return own if own and _outranks(own, best, body) else best


def _as_header(sample: Sample, body: Body, at: int, forced: bool) -> Header | None:
    span = sample.records.record(at)
    row = body.lay(sample.records.cells[span], sample.kinds[span])
    if row is None or 2 * row.named.sum() < body.used:
        return None
    reason = body.why_header(row, at) or (ASKED if forced else None)
    return Header(at, row, reason) if reason else None


def _outranks(numbers: Header, words: Header, body: Body) -> bool:
    """Whether a row of mostly numbers is the header, and the words above it only a title."""
    more = body.covered(numbers.row) - body.covered(words.row)
    if numbers.reason == YEARS:
        return more > 0 or body.far_from_years(numbers.at)
    if numbers.reason in (LABEL, EXPECTED):
        return more > 0 or words.row.short
    return more > body.covered(words.row)


def _is_named_hash(sample: Sample, at: int) -> bool:
    """Whether the record's # is a whole cell: the usual name of a column that numbers the rows."""
    return not sample.separator.runs and sample.records.cells[sample.firsts[at], None].texts() == ["#"]


def _commented_header(sample: Sample, body: Body, below: int) -> Header | None:
    """The last comment, if without its # it has the fields of the data."""
    comments = np.flatnonzero(sample.hashed[:below])
    if not len(comments) or _is_named_hash(sample, at := int(comments[-1])):
        return None
    offsets, data = sample.records.offsets, sample.records.cells.data
    text = data[offsets[at] : offsets[at + 1] if at + 1 < len(offsets) else None].tobytes()
    line = Sample.of(re.sub(rb'^("?)#+ *', rb"\1", text), sample.separator, ())
    if not len(line.firsts):
        return None
    row = body.lay(line.records.cells[line.records.record(0)], line.kinds)
    fits = row is not None and not row.short and row.named[1 : body.used].all()
    return Header(at, row, TEXT) if row and fits else None


def is_comment(sample: Sample, body: Body, at: int, header: bool | None) -> bool:
    """In a full row whose first column is text, # may start a label: #1, #ff0000, or one of many."""
    if not sample.hashed[at]:
        return False
    if sample.records.fields[at] != sample.width or not sample.numbers[at] or body.numeric[0]:
        return True
    plain = at + int(sample.hashed[at:].argmin())
    if not sample.numbers[plain]:
        return True  # a header follows
    label = sample.records.cells[sample.firsts[at], None].texts()[0]
    if header is False and not label.startswith("# "):
        return False
    return not (re.fullmatch(r"#[0-9a-fA-F]+", label) or sample.hashed[plain:].any())


def past_comments(sample: Sample, body: Body, at: int) -> int:
    """Under a header, only a line that cannot be a row is a comment."""
    while at < len(sample.hashed) and sample.hashed[at]:
        if sample.records.fields[at] == sample.width and not body.numeric[0]:
            break
        at += 1
    return at
