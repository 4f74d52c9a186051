"""Split a file's head by the separator that makes the best table of it."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pcacli.data.cells.kinds import Kind, is_text
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.separator import BLANKS, COMMAS, TAB_RUNS, TABS, Separator
from pcacli.options import ReadOptions

_RARER_THAN_COMMAS = (Separator(b"|"), Separator(b";"), TABS)
_LONE_QUOTE = re.compile(rb'^"[^"\r\n]*[\r\n]', re.M)


class _Merit(NamedTuple):
    """How much of the text a separator turns into columns of numbers; then, into rows at all."""

    digits: int
    rows: int


def split_head(text: bytes, delimiter: str | None, options: ReadOptions, first_line: int = 1) -> Head:
    """By the separator given, or else by the one that gives the most numbers."""
    data_line, _ = options.line_range

    def split_by(separator: Separator) -> Head:
        quotes = options.quotes
        if quotes is None and separator == BLANKS and _LONE_QUOTE.search(text):
            quotes = False  # no program that separates by blanks lets a cell span lines
        head = Head.of(text, separator._replace(quotes=quotes), options.na)
        return replace(head, first_line=first_line, data_line=data_line or 0)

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
    numbers = head.records.cells[grid[head.kinds[grid] >= Kind.FLAGGED]]
    return _Merit(int(numbers.trimmed().lengths.sum()), len(head.rows))


def _rank(head: Head) -> tuple[int, _Merit]:
    """First by the lines that fit, header included: numbers alone would favour lists like 1;2;3."""
    merit = _merit(head)
    if not merit.digits:
        return 0, merit
    above = slice(head.likely_data[0])
    fields = head.records.fields[above][~head.is_marked[above]]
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
    is_comma = best.separator.is_comma
    fits_few_lines = is_comma and 2 * merit.rows < len(best.records.fields)  # as where labels end in commas
    if merit.digits and not fits_few_lines and not (is_comma and best.profile.words[1:].any()):
        return best
    by_blanks = split_by(BLANKS)
    merit_of_blanks = _merit(by_blanks)
    if merit_of_blanks <= merit or not merit_of_blanks.digits:
        return best
    if fits_few_lines and merit_of_blanks.rows > 2 * merit.rows:
        return by_blanks
    words = by_blanks.records.cells[np.flatnonzero(is_text(by_blanks.kinds))].texts()
    if merit.digits and any("," in word for word in words):
        return best
    return by_blanks
