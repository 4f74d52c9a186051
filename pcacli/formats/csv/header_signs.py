"""Tell a header from a first row of data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import Kind, Kinds
from pcacli.data.cells.notation import Notation
from pcacli.data.names import is_numbered, label_names
from pcacli.formats.csv.head import Sample
from pcacli.pca.rows import Floats, Indices, Mask

TEXT, YEARS, EXPECTED, CORNER = "text", "years", "the model's names", "names after an empty first cell"
LABEL = "a label's name"
_ROWS_COMPARED = 100


@dataclass(frozen=True, eq=False)
class Candidate:
    """A record laid over the body's columns."""

    texts: list[str]  # one for each column, stripped
    kinds: Kinds
    short: bool  # one field short, as R writes it: the first column has row names

    @cached_property
    def named(self) -> Mask:
        return np.fromiter(map(bool, self.texts), bool, len(self.texts))


@dataclass(frozen=True, eq=False)
class Body:
    """The sample's rows of data, to hold candidates against."""

    sample: Sample
    expected: Sequence[str]

    @cached_property
    def numeric(self) -> Mask:
        return self.sample.profile.numeric

    @cached_property
    def used(self) -> int:
        """The width without the fields that a trailing separator leaves empty in every row."""
        sample, used = self.sample, self.sample.width
        rows = sample.body[len(sample.body) > 1 :]
        has_cells = sample.profile.numbers + sample.profile.words
        while (
            used > 1
            and not has_cells[used - 1]
            and sample.records.cells[sample.firsts[rows] + used - 1].blank.all()
        ):
            used -= 1
        return used

    def lay(self, cells: Cells, kinds: Kinds) -> Candidate | None:
        """Line a record up with the columns, if it fits them."""
        texts, width = list(map(str.strip, cells.texts())), self.sample.width
        fields = len(texts)
        while texts and not texts[-1]:
            texts.pop()
        short = fields < width and len(texts) == self.used - 1
        if not texts or len(texts) > width or (fields < self.used and not short):
            return None
        laid = np.zeros(width, np.uint8)
        laid[short : short + len(texts)] = kinds[: len(texts)]
        return Candidate([""] * short + texts + [""] * (width - short - len(texts)), laid, short)

    def why_header(self, row: Candidate, at: int) -> str | None:
        """What shows that this record, number `at`, is a header."""
        if (row.kinds[self.numeric] == Kind.WORD).any() or not self.numeric.any():
            return TEXT
        if self.expected and set(self.expected) <= set(row.texts):
            return EXPECTED
        if self.expected and all(map(is_numbered, self.expected)):
            return None  # the model was fitted without a header
        grid = self.below(at)
        words = [row.texts[index] for index in np.flatnonzero(row.kinds == Kind.WORD)]
        for name in label_names(words):
            if name not in self.sample.records.cells[grid[:, row.texts.index(name)]].texts():
                return LABEL
        if not row.texts[0] and len(grid) and self._names_rows(grid[:, 0], by_number=not row.short):
            return CORNER
        return self._series(row, grid)

    def covered(self, row: Candidate) -> int:
        """How many columns of numbers the row would name."""
        return int(row.named[self.numeric].sum())

    def may_hold_years(self, at: int) -> bool:
        return bool((self.sample.kinds[self.sample.records.record(at)][self.numeric] == Kind.WHOLE).all())

    def far_from_years(self, at: int) -> bool:
        """Whether no value below is of a size that could pass for a year."""
        sizes = np.abs(self.values(self.sample.records.cells[self.below(at)[:, self.numeric]]))
        return len(sizes) > 1 and not ((sizes > 500) & (sizes < 8000)).any()

    def values(self, cells: Cells) -> Floats:
        """NaN for whatever is not a number."""
        notation = Notation(self.sample.profile.shown_decimal(self.numeric) or ".")
        values, faults = notation.parse(cells, np.ones(cells.shape[1], bool))
        return values if faults is None else np.where(faults, np.nan, values)

    def values_of(self, row: Candidate, columns: Indices) -> Floats:
        return self.values(Cells.of(arrow.strings([row.texts[column] for column in columns]))[None])

    def below(self, at: int) -> Indices:
        """The cell numbers of the first rows under a record."""
        return self.sample.cells_of(self.sample.body[self.sample.body > at][:_ROWS_COMPARED])

    def _names_rows(self, column: Indices, by_number: bool) -> bool:
        if self.sample.profile.textual[0]:
            return True
        distinct = len(set(self.sample.records.cells[column].texts())) == len(column)
        return by_number and distinct and bool((self.sample.kinds[column] == Kind.WHOLE).all())

    def _series(self, row: Candidate, grid: Indices) -> str | None:
        """Numbers that run in a way that most rows below do not."""
        columns = np.flatnonzero(self.numeric)[int(row.short and self.numeric[0]) :]
        if len(columns) < 2:
            return None
        values = self.values_of(row, columns)
        below = self.values(self.sample.records.cells[grid[:, columns]])
        for name, test in SERIES.items():
            if test(values)[0]:
                return name if 2 * test(below).sum() <= len(below) else None
        return "sample numbers" if _sample_numbers(values[0], below) else None


def one_way(rows: Floats) -> Mask:
    steps = np.diff(rows)
    return np.logical_or((steps > 0).all(axis=1), (steps < 0).all(axis=1))


def years(rows: Floats) -> Mask:
    return one_way(rows) & ((rows >= 1800) & (rows <= 2100) & (rows == rows.round())).all(axis=1)


def _count(rows: Floats) -> Mask:
    start, length = rows[:, 0], rows.shape[1]
    return (np.diff(rows) == 1).all(axis=1) & ((start == 0) & (length >= 3) | (start == 1) & (length >= 5))


def _wavelengths(rows: Floats) -> Mask:
    return one_way(rows) & (rows.shape[1] >= 8)


def _sample_numbers(row: Floats, below: Floats) -> bool:
    """Distinct whole numbers, close together and far above all under them: 8042381, 8042384, ..."""
    if len(row) < 3 or len(below) < 3 or len(set(row)) < len(row) or (row != row.round()).any():
        return False
    is_tight = np.ptp(row) <= max(row.min() / 100, 2 * len(row))
    return bool(is_tight and row.min() > max(100, 2 * np.nan_to_num(np.abs(below)).max()))


SERIES: dict[str, Callable[[Floats], Mask]] = {YEARS: years, "a count": _count, "wavelengths": _wavelengths}
