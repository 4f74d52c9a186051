"""What shows that a record is a header, and not a first row of data."""

from collections.abc import Callable
from enum import StrEnum

import numpy as np

from pcacli.data.cells.kinds import Kind, is_text
from pcacli.data.names import is_numbered, label_names
from pcacli.data.non_measurements import FIRST_YEAR, LAST_YEAR
from pcacli.formats.csv.heading.body import Body, Candidate
from pcacli.pca.arrays import Floats, Indices, Mask


class Sign(StrEnum):
    """In the words of the note that tells the user."""

    TEXT = "text"
    LABEL = "a label's name"
    EXPECTED = "the model's names"
    CORNER = "names after an empty first cell"
    YEARS = "years"
    COUNT = "a count"
    WAVELENGTHS = "wavelengths"
    SAMPLE_NUMBERS = "sample numbers"
    ASKED = "asked for"


def sign_of_header(row: Candidate, record: int, body: Body) -> Sign | None:
    if is_text(row.kinds[body.numeric]).any() or not body.numeric.any():
        return Sign.TEXT
    if body.is_expected(row):
        return Sign.EXPECTED
    if body.expected_names and all(map(is_numbered, body.expected_names)):
        return None  # the model was fitted without a header
    below = body.below(record)
    words = [row.texts[column] for column in np.flatnonzero(row.kinds == Kind.WORD)]
    for name in label_names(words):
        column = row.texts.index(name)
        if name not in body.cells[below[:, column]].texts():
            return Sign.LABEL
    if not row.texts[0] and len(below) and _has_row_names(row, below[:, 0], body):
        return Sign.CORNER
    return _sign_in_numbers(row, below, body)


def _has_row_names(row: Candidate, first_column: Indices, body: Body) -> bool:
    if body.head.profile.textual[0]:
        return True
    if row.is_short:
        return False
    are_distinct = len(set(body.cells[first_column].texts())) == len(first_column)
    return are_distinct and bool((body.head.kinds[first_column] == Kind.WHOLE).all())


def _sign_in_numbers(row: Candidate, below: Indices, body: Body) -> Sign | None:
    """Numbers that run in a way that most rows below do not."""
    columns = np.flatnonzero(body.numeric)
    if row.is_short:
        columns = columns[columns > 0]
    if len(columns) < 2:
        return None
    values = body.values_of(row, columns)
    values_below = body.values_in(below[:, columns])
    for sign, are_such in SERIES.items():
        if are_such(values[None])[0]:
            is_rare_below = 2 * are_such(values_below).sum() <= len(values_below)
            return sign if is_rare_below else None
    if len(set(values.tolist())) > 1 and len(values) > 3 and is_year(values).all():  # again for each group
        return Sign.YEARS if values_below.size and is_year(values_below).mean() < 0.25 else None
    return Sign.SAMPLE_NUMBERS if _are_sample_numbers(values, values_below) else None


@np.errstate(over="ignore")
def run_one_way(rows: Floats) -> Mask:
    steps = np.diff(rows)
    return np.logical_or((steps > 0).all(axis=1), (steps < 0).all(axis=1))


def is_year(values: Floats) -> Mask:
    return (values >= FIRST_YEAR) & (values <= LAST_YEAR) & (values == values.round())


def are_years(rows: Floats) -> Mask:
    return run_one_way(rows) & is_year(rows).all(axis=1)


@np.errstate(over="ignore", invalid="ignore")
def are_series(rows: Floats) -> Mask:
    """Too orderly for chance: years, equal steps, or a long run one way."""
    width = rows.shape[1]
    steps = np.diff(rows)
    have_equal_steps = np.isclose(steps, steps[:, :1]).all(axis=1) & (width >= 3)
    return run_one_way(rows) & (have_equal_steps | (width >= 8) | (are_years(rows) & (width >= 2)))


def _are_counts(rows: Floats) -> Mask:
    length = rows.shape[1]
    from_zero = (rows[:, 0] == 0) & (length >= 3)
    from_one = (rows[:, 0] == 1) & (length >= 5)
    return (np.diff(rows) == 1).all(axis=1) & (from_zero | from_one)


def _are_wavelengths(rows: Floats) -> Mask:
    return run_one_way(rows) & (rows.shape[1] >= 8)


def _are_sample_numbers(row: Floats, below: Floats) -> bool:
    """Distinct whole numbers, close together and far above all under them: 8042381, 8042384, ..."""
    if len(row) < 3 or len(below) < 3 or len(set(row)) < len(row) or (row != row.round()).any():
        return False
    are_close = np.ptp(row) <= max(row.min() / 100, 2 * len(row))
    largest_below = np.nan_to_num(np.abs(below)).max()
    return bool(are_close and row.min() / 2 > max(50, largest_below))


SERIES: dict[Sign, Callable[[Floats], Mask]] = {
    Sign.YEARS: are_years,
    Sign.COUNT: _are_counts,
    Sign.WAVELENGTHS: _are_wavelengths,
}
