"""The heading's rows below the names: units, tickers, a class, question wording. They are not data."""

import re
from typing import NamedTuple

import numpy as np

from pcacli.data.cells.kinds import Kind
from pcacli.formats.csv.heading.body import Body, Candidate
from pcacli.formats.csv.heading.doubt import are_faults, has_form_of
from pcacli.formats.csv.heading.names_row import Header

_MOST_ROWS = 200
_MOST_OF_NUMBERS = 5  # rows in a row, between two of text
_RULE = re.compile(r"[\s|+:,;]*[-=_─]{3}[-=_─┼\s|+:,;]*")
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")
_CLASS = frozenset(["class", "group", "label"])


class Annotations(NamedTuple):
    rows: dict[int, Candidate]  # by their records
    stop: int  # the record after the heading
    completion: Candidate | None = None  # a last row of only labels, as pandas writes its index's name


def find_annotations(body: Body, header: Header, stop: int, is_transposed: bool) -> Annotations:
    """Up to the last row with text over the columns of numbers. Records from `stop` on are data."""
    head = body.head
    rows: dict[int, Candidate] = {}
    waiting: dict[int, Candidate] = {}  # rows of numbers, which belong only if a row of text follows
    end = header.record + 1
    for record in range(end, min(stop, end + _MOST_ROWS)):
        if not waiting and _holds_no_row(body, record):
            end = record + 1
            continue
        if not head.filled[record]:
            continue
        if head.numbers[record] > head.words[record] and not (
            rows or is_transposed or _may_be_codes(body, record)
        ):
            break
        row = body.line_up(head, record)
        if (
            row is None
            or row.is_short
            or row.texts == header.row.texts
            or _has_label_of_data(body, record, row)
        ):
            break
        if _is_text(body, row) or (not waiting and _holds_codes(body, record, row, is_transposed)):
            rows |= {**waiting, record: row}
            waiting.clear()
            end = record + 1
        elif rows and not waiting and _has_only_labels(body, row):
            return Annotations(rows, record + 1, row)
        elif (rows or is_transposed) and len(waiting) < _MOST_OF_NUMBERS and head.numbers[record]:
            waiting[record] = row
        else:
            break
    return Annotations(rows, end)


def _holds_no_row(body: Body, record: int) -> bool:
    """A comment, a rule of dashes, or units that have too few fields to line up."""
    head = body.head
    is_full = head.records.fields[record] == head.width
    if head.is_marked[record]:
        return not is_full or bool(body.numeric[0])
    if head.numbers[record]:
        return False
    is_of_words = head.words[record] > max(1, np.count_nonzero(~body.numeric[: body.used_width]))
    is_rule = _RULE.fullmatch(head.line_text(record).decode())
    return bool(is_rule or (is_of_words and head.records.fields[record] < body.used_width))


def _is_text(body: Body, row: Candidate) -> bool:
    """Over the columns of numbers. A reading that failed, such as ERR, is data."""
    kinds = row.kinds[body.numeric]
    is_word = body.numeric & ((row.kinds == Kind.WORD) | (row.kinds == Kind.WITH_UNIT))
    words = [row.texts[column] for column in np.flatnonzero(is_word)]
    return len(words) > int((kinds >= Kind.FLAGGED).sum()) and not are_faults(words)


def _has_only_labels(body: Body, row: Candidate) -> bool:
    return not row.named[body.numeric].any()


def _has_label_of_data(body: Body, record: int, row: Candidate) -> bool:
    """As s1 is above s2, s3, ... Labels with no digit are all of different forms, and tell nothing."""
    label = row.texts[0]
    return any(map(str.isdigit, label)) and has_form_of(label, body.labels_below(record + _MOST_OF_NUMBERS))


def _may_be_codes(body: Body, record: int) -> bool:
    """By its first cell, and the lengths of the others. It spares a plain table any closer look."""
    span = body.head.records.span(record)
    cells = body.cells[span]
    is_labelled = body.head.kinds[span.start] == Kind.WORD
    return bool(
        is_labelled and (cells[:1].last_bytes[0] == ord(":") or cells.lengths[1:].max(initial=0) <= 2)
    )


def _holds_codes(body: Body, record: int, row: Candidate, is_transposed: bool) -> bool:
    """Numbers about the columns, as their label shows: 'Transform:', or a word above dates."""
    label = row.texts[0]
    if label.endswith(":"):
        return not all(other.strip().endswith(":") for other in body.labels_below(record + _MOST_OF_NUMBERS))
    if not label.isalpha() or any(len(text) > 1 for text in row.texts[1:]):
        return False
    if is_transposed and label.lower() in _CLASS:
        return True
    return all(map(_DATE.match, body.labels_below(record + _MOST_OF_NUMBERS)))
