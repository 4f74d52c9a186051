"""Split a file's head by the separator that makes the best table of it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pcacli.data.cells.kinds import Kind
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.separator import BLANKS, COMMAS, TAB_RUNS, TABS, Separator

_RARER_THAN_COMMAS = (Separator(b"|"), Separator(b";"), TABS)


class _Merit(NamedTuple):
    """How much of the text a separator turns into columns of numbers; then, into rows at all."""

    digits: int
    rows: int


def split_head(text: bytes, delimiter: str | None, na: Sequence[str], quotes: bool | None = None) -> Head:
    """By the separator given, or else by the one that gives the most numbers."""

    def split_by(separator: Separator) -> Head:
        return Head.of(text, separator._replace(quotes=quotes), na)

    if delimiter:
        best = split_by(BLANKS if delimiter == " " else Separator(delimiter.encode()))
    else:
        best = split_by(COMMAS)
        if others := [split_by(separator) for separator in _RARER_THAN_COMMAS if separator.marks in text]:
            best = max([best, *others], key=_rank)
        if _is_one_column(best, text):
            return split_by(TABS)
        if b" " in text and not best.is_empty:
            best = _or_blanks(best, split_by)
    if best.separator.marks == TABS.marks and not best.is_empty and _is_ragged(best):
        aligned = split_by(TAB_RUNS)
        if not aligned.is_empty and not _is_ragged(aligned):
            return aligned
    return best


def _merit(head: Head) -> _Merit:
    if head.is_empty or head.width < 2:
        return _Merit(0, 0)
    grid = head.grid(head.rows)[:, head.profile.numeric]
    numbers = head.records.cells[grid[head.kinds[grid] >= Kind.NEARLY]]
    return _Merit(int(numbers.trimmed().lengths.sum()), len(head.rows))


def _rank(head: Head) -> tuple[int, _Merit]:
    """First by the lines that fit, header included: numbers alone would favour lists like 1;2;3."""
    merit = _merit(head)
    if not merit.digits:
        return 0, merit
    above = slice(head.likely_data[0])
    fields = head.records.fields[above][~head.starts_with_hash[above]]
    has_header = ((fields > 1) & (abs(fields - head.width) <= 1)).any()
    fitting_lines = len(head.rows) + 1 if has_header else len(head.rows)
    return fitting_lines, merit


def _is_ragged(head: Head) -> bool:
    return bool((head.records.fields[head.likely_data[1:]] != head.width).any())


def _is_one_column(head: Head, text: bytes) -> bool:
    """One name over lines such as 6,78 is a column with decimal commas. R would have quoted its row names."""
    if not head.separator.is_comma or head.is_empty or head.width != 2 or b'",' in text:
        return False
    has_one_name = head.records.fields[0] == 1 and head.numbers[0] == 0 and head.numbers[1:2].all()
    return bool(has_one_name and np.isin(head.kinds[1:], (Kind.WHOLE, Kind.CODE, Kind.MISSING)).all())


def _or_blanks(best: Head, split_by: Callable[[Separator], Head]) -> Head:
    """Labels hold blanks too, so blanks separate only where nothing else does."""
    merit = _merit(best)
    # Cutting 1,5 2,5 at the commas gives numbers as well, but leaves a blank between two digits.
    if merit.digits and not (best.separator.is_comma and best.profile.words[1:].any()):
        return best
    by_blanks = split_by(BLANKS)
    merit_of_blanks = _merit(by_blanks)
    if merit_of_blanks <= merit or not merit_of_blanks.digits:
        return best
    words = by_blanks.records.cells[np.flatnonzero(by_blanks.kinds == Kind.WORD)].texts()
    if merit.digits and any("," in word for word in words):
        return best
    return by_blanks
