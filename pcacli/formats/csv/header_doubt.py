"""A row that has the signs of a header may still be data. Taking it for names would lose it."""

import re
from collections.abc import Sequence

import numpy as np

from pcacli.data.cells.kinds import Kind
from pcacli.data.names import label_names
from pcacli.errors import PcaError
from pcacli.formats.csv.header_search import Header
from pcacli.formats.csv.header_signs import SERIES, Body, Candidate, one_way, years
from pcacli.pca.rows import Floats, Indices, Mask

_MOST_COLUMNS = 64  # as many as it takes to tell
_NEAR_ROWS = 12
_BY_CHANCE = 1e-3
_FAULT = re.compile(
    r"\W*(err(or)?|fail(ed)?|absent|missing|invalid|time[d ]*out|overflow|n\.?d|bdl)\W*\d*", re.I
)


def refuse_doubtful_header(header: Header, body: Body) -> None:
    row = header.row
    is_expected = bool(body.expected) and set(body.expected) <= set(row.texts)
    grid = body.below(header.at)
    if row.short or is_expected or not len(grid):
        return
    words = [row.texts[column] for column in np.flatnonzero(body.numeric & (row.kinds == Kind.WORD))]
    numbers = np.flatnonzero(body.numeric & (row.kinds > Kind.NEARLY))[:_MOST_COLUMNS]
    are_faults = bool(words) and all(map(_FAULT.fullmatch, words)) and not label_names(row.texts)
    if (
        are_faults
        or _numbers_are_data(header, body, grid, numbers, words)
        or _words_are_marks(row, body, grid, words)
    ):
        as_data = f"take '{words[0]}' as missing with --na '{words[0]}'" if words else "give --no-header"
        raise PcaError(
            "cannot tell whether this line is the header or a row of data",
            f"if it names the columns, give --header; if it is data, {as_data}",
            line=int(body.sample.records.lines[header.at]) + 1,
        )


def _numbers_are_data(header: Header, body: Body, grid: Indices, columns: Indices, words: list[str]) -> bool:
    """Whether the row's numbers are like those under them, and not a series or a few among names."""
    if not len(columns):
        return False
    row, cells = header.row, body.sample.records.cells
    values, below = body.values_of(row, columns)[0], body.values(cells[grid[:, columns]])
    if header.reason in SERIES:  # the only sign of a header, so could chance have given it?
        chance = (below == values).mean(axis=0).prod()
        if chance > (_BY_CHANCE if values[0] == 0 else 0):  # pandas names columns 0, 1, 2, ... unasked
            return True
    if _is_series(values[None])[0] and _is_series(below).mean() <= 0.02:
        return False
    are_whole = (row.kinds[columns] == Kind.WHOLE).all()
    if are_whole and (label_names(row.texts) or len(set(words)) > len(columns)):
        return False
    if words and len(values) > 1 and (values == values[0]).all():
        return True  # such as the zeros with which an instrument starts
    if words and columns[0] == 0 and len(values) > len(words):
        return True  # in a header of numbers, the words come first
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    margin = (high - low) * (1 if words else 0.25)
    in_range = (values >= low - margin) & (values <= high + margin)
    in_form = [_has_form_of(row.texts[column], cells[grid[:, column]].texts()) for column in columns]
    return bool((in_range & in_form).mean() >= 0.5)


def _words_are_marks(row: Candidate, body: Body, grid: Indices, words: list[str]) -> bool:
    """Whether the words over the numbers stand beside labels like those below, or are all one word."""
    if not words:
        return False
    columns = np.flatnonzero(body.sample.profile.textual)[:_MOST_COLUMNS]
    if not len(columns):
        return len(words) > 1 and len(set(words)) == 1
    labels = [row.texts[column] for column in columns]
    if label_names(labels):
        return False
    if len(set(words)) > 1 and not any(map(str.isdigit, "".join(labels))):
        return False  # a column may be named after one of its values, as Treatment is
    if _form(labels[0]) == _form(words[0]):
        return False  # one family of names, such as V1, V2, V3
    below = [body.sample.records.cells[grid[:_NEAR_ROWS, column]].texts() for column in columns]
    return all(labels) and all(map(_has_form_of, labels, below))


def _is_series(rows: Floats) -> Mask:
    """Too orderly for chance: years, equal steps, or a long run one way."""
    width = rows.shape[1]
    steps = np.diff(rows)
    is_even = np.isclose(steps, steps[:, :1]).all(axis=1) & (width >= 3)
    return one_way(rows) & (is_even | (width >= 8) | (years(rows) & (width >= 2)))


def _has_form_of(text: str, others: Sequence[str]) -> bool:
    return _form(text) in set(map(_form, others))


def _form(text: str) -> str:
    """-12.3456 and 98.76 are both 9.99; S1 and S20 are both S9."""
    fraction = re.sub(r"(?<=[.,])\d\d+", "ff", text.strip().lstrip("+-"))
    return re.sub(r"\d+", "9", fraction)
