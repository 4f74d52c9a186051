"""A row that has the signs of a header may still be data. Taking it for names would lose it."""

import re
from collections.abc import Sequence

import numpy as np

from pcacli.data.cells.kinds import Kind, is_text
from pcacli.data.names import label_names
from pcacli.errors import PcaError, quoted
from pcacli.formats.csv.heading.body import Body, Candidate
from pcacli.formats.csv.heading.names_row import Header
from pcacli.formats.csv.heading.signs import SERIES, are_series
from pcacli.pca.arrays import Indices

_MOST_COLUMNS = 64  # as many as it takes to tell
_NEAR_ROWS = 12
_BY_CHANCE = 1e-3


def refuse_doubtful_header(header: Header, body: Body) -> None:
    row = header.row
    below = body.below(header.record)
    if row.is_short or body.is_expected(row) or not len(below):
        return
    words = [row.texts[column] for column in np.flatnonzero(body.numeric & is_text(row.kinds))]
    may_be_data = (
        _words_are_faults(row, body, words)
        or _numbers_are_data(header, body, below, words)
        or _words_are_marks(row, body, below, words)
    )
    if may_be_data:
        marks = [word for word in dict.fromkeys(words) if not word[0].isdigit()]
        as_data = " ".join(f"--na {quoted(mark)}" for mark in marks) or "--no-header"
        raise PcaError(
            "cannot tell whether this line is the header or a row of data",
            f"if it names the columns, give --header; if it is data, {as_data}; "
            "if the names are on another line, --header-row N",
            line=body.head.line_of(header.record),
        )


def _words_are_faults(row: Candidate, body: Body, words: list[str]) -> bool:
    failed = np.count_nonzero(row.kinds[body.numeric] == Kind.FAILED)
    return bool(0 < failed == len(words)) and not label_names(row.texts)


def _numbers_are_data(header: Header, body: Body, below: Indices, words: list[str]) -> bool:
    """Whether the row's numbers are like those under them, and not a series or a few among names."""
    row = header.row
    columns = np.flatnonzero(body.numeric & (row.kinds > Kind.NEARLY))[:_MOST_COLUMNS]
    if not len(columns):
        return False
    values = body.values_of(row, columns)
    values_below = body.values_in(below[:, columns])
    if header.sign in SERIES:  # the only sign of a header, so could chance have given it?
        chance = (values_below == values).mean(axis=0).prod()
        allowed = _BY_CHANCE if values[0] == 0 else 0  # pandas names columns 0, 1, 2, ... unasked
        if chance > allowed:
            return True
    if are_series(values[None])[0] and are_series(values_below).mean() <= 0.02:
        return False
    are_whole = (row.kinds[columns] == Kind.WHOLE).all()
    if are_whole and (label_names(row.texts) or len(set(words)) > len(columns)):
        return False
    if words and len(values) > 1 and (values == values[0]).all():
        return True  # such as the zeros with which an instrument starts
    if words and columns[0] == 0 and len(values) > len(words):
        return True  # in a header of numbers, the words come first

    low = np.fmin.reduce(values_below)
    high = np.fmax.reduce(values_below)
    margin = high - low if words else (high - low) / 4
    in_range = (values >= low - margin) & (values <= high + margin)
    in_form = [has_form_of(row.texts[column], body.cells[below[:, column]].texts()) for column in columns]
    return bool((in_range & in_form).mean() >= 0.5)


def _words_are_marks(row: Candidate, body: Body, below: Indices, words: list[str]) -> bool:
    """Whether the words over the numbers stand beside labels like those below, or are all one word."""
    if not words:
        return False
    columns = np.flatnonzero(body.head.profile.textual)[:_MOST_COLUMNS]
    if not len(columns):
        return len(words) > 1 and len(set(words)) == 1
    labels = [row.texts[column] for column in columns]
    if label_names(labels):
        return False
    if len(set(words)) > 1 and not any(map(str.isdigit, "".join(labels))):
        return False  # a column may be named after one of its values, as Treatment is
    if _form(labels[0]) == _form(words[0]):
        return False  # one family of names, such as V1, V2, V3
    labels_below = [body.cells[below[:_NEAR_ROWS, column]].texts() for column in columns]
    return all(labels) and all(map(has_form_of, labels, labels_below, strict=True))


def has_form_of(text: str, others: Sequence[str]) -> bool:
    return _form(text) in map(_form, others)


def _form(text: str) -> str:
    """-12.3456 and 98.76 have one form, and so have S1 and S20."""
    unsigned = text.strip().lstrip("+-")
    long_fractions_alike = re.sub(r"(?<=[.,])\d\d+", "ff", unsigned)
    return re.sub(r"\d+", "9", long_fractions_alike)
