"""The heading's rows below the names: units, tickers, a class, question wording. They are not data."""

import re
from typing import NamedTuple

import numpy as np

from pcacli.data.cells.kinds import Kind, is_text
from pcacli.formats.csv.heading.body import Body, Candidate
from pcacli.formats.csv.heading.doubt import has_form_of
from pcacli.formats.csv.heading.names_row import Header
from pcacli.formats.csv.heading.signs import is_year

_MOST_ROWS = 200
_MOST_OF_NUMBERS = 5  # rows in a row, between two of text
_RULE = re.compile(r"[\s|+:,;]*[-=_─]{3}[-=_─┼\s|+:,;]*")
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")
_CLASS = frozenset(["class", "group", "label", "batch"])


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
        if not (rows or is_transposed) and _is_plainly_data(body, record):
            break
        row = body.line_up(head, record)
        if (
            row is None
            or row.is_short
            or row.texts == header.row.texts
            or _has_label_of_data(body, record, row)
        ):
            break
        if _is_text(body, row) or (
            not waiting and _tells_of_columns(body, header, record, rows, is_transposed)
        ):
            rows |= {**waiting, record: row}
            waiting.clear()
            end = record + 1
        elif rows and not waiting and not row.named[body.numeric].any():
            return Annotations(rows, record + 1, row)
        elif (rows or is_transposed) and len(waiting) < _MOST_OF_NUMBERS and head.numbers[record]:
            waiting[record] = row
        else:
            break
    return Annotations(rows, end)


def _holds_no_row(body: Body, record: int) -> bool:
    """A comment, a rule of dashes, or units that have too few fields to line up."""
    head = body.head
    if head.is_marked[record]:
        is_padded = head.filled[record] == 1 and head.first_cell(record)[:2] in ("#", "# ")
        return bool(
            is_padded
            or head.records.fields[record] != head.width
            or (body.numeric[0] and head.numbers[record])
        )
    if head.numbers[record]:
        return False
    is_of_words = head.words[record] > max(1, np.count_nonzero(~body.numeric[: body.used_width]))
    is_rule = _RULE.fullmatch(head.line_text(record).decode())
    return bool(is_rule or (is_of_words and head.records.fields[record] < body.used_width))


def _is_plainly_data(body: Body, record: int) -> bool:
    """Decimals, with no word among them. It spares most tables any closer look."""
    span = body.head.records.span(record)
    kinds = body.head.kinds[span][: body.head.width]
    kinds = kinds[body.numeric[: len(kinds)]]
    ends_in_colon = body.cells[span][:1].last_bytes[0] == ord(":")
    return bool((kinds >= Kind.POINT).any() and not is_text(kinds).any() and not ends_in_colon)


def _has_label_of_data(body: Body, record: int, row: Candidate) -> bool:
    """As s1 is above s2, s3, ... Labels with no digit are all of different forms, and tell nothing."""
    label = row.texts[0]
    return any(map(str.isdigit, label)) and has_form_of(label, _labels_of_body(body, record))


def _is_text(body: Body, row: Candidate) -> bool:
    """Over the columns of numbers. A unit may be 1; but a fraction, or only words such as ERR, are data."""
    kinds = row.kinds[body.numeric]
    words = np.count_nonzero((kinds == Kind.WORD) | (kinds == Kind.WITH_UNIT))
    numbers = [row.texts[column] for column in np.flatnonzero(body.numeric & (row.kinds >= Kind.FLAGGED))]
    if not words or any("." in number or "," in number for number in numbers):
        return False
    return bool(words > len(numbers) or (words == len(numbers) and set(numbers) == {"1"}))


def _tells_of_columns(
    body: Body, header: Header, record: int, above: dict[int, Candidate], is_transposed: bool
) -> bool:
    """Of a row of numbers: 'Transform:', codes above dates, a class, or the years below 'Men' and 'Women'."""
    head = body.head
    label, *cells = head.texts(record)
    if label.endswith(":"):
        is_first = not any(row.texts[0].endswith(":") for row in above.values())
        return (
            is_first
            and np.mean([other.strip().endswith(":") for other in _labels_of_body(body, record)]).item() < 0.5
        )
    if not body.has_distinct_names(header.row) and _holds_years(body, record):
        return True
    if not label.isalpha():
        return False
    are_codes = all(len(cell) <= 1 for cell in cells)
    if is_transposed and are_codes and label.lower() in _CLASS:
        return True
    has_units = head.words[record] > np.count_nonzero(~body.numeric[: body.used_width])
    is_unlike_data = has_units or (
        are_codes and body.cells[body.below(record)[:, 1:]].lengths.max(initial=0) > 2
    )
    return bool(is_unlike_data) and all(map(_DATE.match, _labels_of_body(body, record)))


def _holds_years(body: Body, record: int) -> bool:
    """Where most of the values below are none."""
    if body.head.records.fields[record] != body.head.width or not len(body.below(record)):
        return False
    own = body.values_in(body.head.grid(np.array([record]))[:, body.numeric])
    own = own[~np.isnan(own)]
    if len(set(own.tolist())) < 2 or not is_year(own).all():
        return False
    return bool(is_year(body.values_in(body.below(record)[:, body.numeric])).mean() < 0.25)


def _labels_of_body(body: Body, record: int) -> list[str]:
    """From far enough below a record to be past any other annotations."""
    return body.labels_below(record + _MOST_OF_NUMBERS)
