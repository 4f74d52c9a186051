"""A row that has the signs of a header may still be data. Taking it for names would lose it."""

import re
from collections.abc import Sequence

import numpy as np

from pcacli.data.cells.kinds import Kind, is_text
from pcacli.data.names import label_names
from pcacli.errors import PcaError, quoted
from pcacli.formats.csv.heading.body import Body, Candidate
from pcacli.formats.csv.heading.names_row import Header
from pcacli.formats.csv.heading.signs import SERIES, are_years, run_one_way
from pcacli.pca.arrays import Floats, Indices, Mask

_MOST_COLUMNS = 64  # as many as it takes to tell
_NEAR_ROWS = 12
_BY_CHANCE = 1e-3
_FAULT = re.compile(
    r"\W*(err(or)?|fail(ed)?|absent|missing|invalid|time[d ]*out|overflow|n\.?d|bdl)\W*\d*", re.I
)


def refuse_doubtful_header(header: Header, body: Body) -> None:
    row = header.row
    below = body.below(header.record)
    if row.is_short or body.is_expected(row) or not len(below):
        return
    words = [row.texts[column] for column in np.flatnonzero(body.numeric & is_text(row.kinds))]
    may_be_data = (
        (are_faults(words) and not label_names(row.texts))
        or _numbers_are_data(header, body, below, words)
        or _words_are_marks(row, body, below, words)
    )
    if may_be_data:
        marks = [
            word
            for word, kind in zip(row.texts, row.kinds, strict=True)
            if kind == Kind.WORD and word in words
        ]
        as_data = " ".join(["give --no-header", *(f"--na {quoted(mark)}" for mark in dict.fromkeys(marks))])
        raise PcaError(
            "cannot tell whether this line is the header or a row of data",
            f"if it names the columns, give --header; if it is data, {as_data}",
            line=body.head.line_of(header.record),
        )


def are_faults(words: Sequence[str]) -> bool:
    """Whether all are what stands for a reading that failed."""
    return bool(words) and all(map(_FAULT.fullmatch, words))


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
    if _are_series(values[None])[0] and _are_series(values_below).mean() <= 0.02:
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
    return all(labels) and all(map(has_form_of, labels, labels_below))


def _are_series(rows: Floats) -> Mask:
    """Too orderly for chance: years, equal steps, or a long run one way."""
    width = rows.shape[1]
    steps = np.diff(rows)
    have_equal_steps = np.isclose(steps, steps[:, :1]).all(axis=1) & (width >= 3)
    return run_one_way(rows) & (have_equal_steps | (width >= 8) | (are_years(rows) & (width >= 2)))


def has_form_of(text: str, others: Sequence[str]) -> bool:
    return _form(text) in map(_form, others)


def _form(text: str) -> str:
    """-12.3456 and 98.76 have one form, and so have S1 and S20."""
    unsigned = text.strip().lstrip("+-")
    long_fractions_alike = re.sub(r"(?<=[.,])\d\d+", "ff", unsigned)
    return re.sub(r"\d+", "9", long_fractions_alike)
