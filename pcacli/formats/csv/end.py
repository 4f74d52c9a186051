"""Where a table's rows stop, and its end begins: footnotes, a source, an end mark."""

import re
from collections.abc import Sequence

import numpy as np

from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import Kind, Kinds, classify, is_text
from pcacli.data.cells.tricks import is_digit
from pcacli.formats.csv.heading.doubt import has_form_of
from pcacli.formats.csv.records import Records
from pcacli.pca.arrays import Mask

_SURE_NOTE = re.compile(
    r"[!#%]\s"  # a comment
    r"|.*[^\W\d]\)? ?:(?:\s|$)"  # Source: ...
    r"|(?:end|eof|eod|notes?|footnotes?|sources?|copyright|©|(?:last )?updated)(?:\s|$)",
    re.I,
)
_FOOTNOTE = re.compile(r"[!#%*†‡©¹²³`=_~/+\[(<-]|\w{1,2}[.)]\s+\S+\s")  # its mark, or its number
_MOST_LINES = 1000
_NEAR_ROWS = 200
_LABEL_WORDS = 3  # a label may have so many, whatever the others have


def count_rows(records: Records, numeric: Mask, fields: int, na: Sequence[str], is_cut: bool) -> int:
    """How many of the last records are rows, whole or broken. `is_cut`: the text has no last line end."""
    count = len(records.fields)
    if not count or not numeric.any() or _ends_in_numbers(records, numeric):
        return count
    tail = _Tail(records, numeric, fields, na, is_cut)
    earliest = max(count - _MOST_LINES, 0)
    last_whole = next(filter(tail.is_whole_row, reversed(range(earliest, count))), earliest - 1)
    first_note = next(
        (record for record in range(last_whole + 1, count) if tail.is_note(record, last_whole)), count
    )
    while count > first_note > 0 and records.cells[records.span(first_note - 1)].blank.all():
        first_note -= 1
    return first_note


def _ends_in_numbers(records: Records, numeric: Mask) -> bool:
    """As nearly every table does."""
    last = records.cells[records.span(-1)][: len(numeric)]
    is_as_wide = last.shape == numeric.shape
    return bool(is_as_wide and numeric.sum() > 1 and is_digit(last.last_bytes)[numeric].all())


class _Tail:
    """The last records of a table, held against its columns of numbers."""

    def __init__(self, records: Records, numeric: Mask, fields: int, na: Sequence[str], is_cut: bool) -> None:
        self._records = records
        self._numeric = numeric
        self._fields = fields
        self._na = na
        self._kinds: dict[int, Kinds] = {}
        self._is_cut = is_cut

    def filled(self, record: int) -> list[str]:
        """Its cells that are no gaps."""
        cells = self._records.cells[self._records.span(record)]
        return [text.strip() for text in cells[self._kinds_of(record) != Kind.MISSING].texts()]

    def is_whole_row(self, record: int) -> bool:
        numbers, words = self._over_numbers(record)
        if numbers <= words or not self._is_full(record):
            return False
        if numbers == self._numeric.sum():
            return True
        return not _SURE_NOTE.match(self.filled(record)[0]) and not self._is_lone_fact(record)

    def is_note(self, record: int, last_whole: int) -> bool:
        """Of a record below the last whole row. Any other is read as a row, and refused if it is broken."""
        filled = self.filled(record)
        if not filled:
            first_cell = self._records.cells[self._records.firsts[record], None].texts()[0]
            return first_cell.strip().startswith("---")
        if _SURE_NOTE.match(filled[0]):
            return True
        numbers, words = self._over_numbers(record)
        if numbers:
            return (words > numbers and not self._is_full(record)) or self._is_lone_fact(record)
        if self._follows_blank(record):
            return True
        if words and self._is_full(record):
            is_prose = len(" ".join(filled).split()) > len(filled) + 2
            is_alone = len(filled) == 1 and self._kinds_of(record)[0] == Kind.WORD
            return bool(is_alone or (is_prose and not self._has_label_of_data(record)))
        return bool(words or _FOOTNOTE.match(filled[0])) or self._is_no_label(record, filled, last_whole)

    def _is_lone_fact(self, record: int) -> bool:
        """Such as 'Exported,45123', apart from the rows and unlike them."""
        is_pair = self._numeric.sum() > 2 and len(self.filled(record)) == 2 and not self._numeric[0]
        return bool(is_pair and self._follows_blank(record) and not self._has_label_of_data(record))

    def _is_no_label(self, record: int, filled: list[str], last_whole: int) -> bool:
        """Of a line with text where the rows have labels, and nothing where they have numbers."""
        longest = max([_LABEL_WORDS, *(len(label.split()) for label in self._labels_above(last_whole + 1))])
        if len(filled[0].split()) > longest:
            return True
        if self._is_full(record):
            return last_whole >= 0 and len(filled) == 1 and self._labels_in(last_whole) > 1
        is_last = record == len(self._records.fields) - 1
        return not (is_last and self._is_cut) and not self._has_label_of_data(record)

    def _has_label_of_data(self, record: int) -> bool:
        return has_form_of(self.filled(record)[0], self._labels_above(record))

    def _labels_above(self, record: int) -> list[str]:
        return self._records.cells[self._records.firsts[max(record - _NEAR_ROWS, 0) : record]].texts()

    def _labels_in(self, record: int) -> int:
        return int(is_text(self._kinds_of(record)).sum())

    def _over_numbers(self, record: int) -> tuple[int, int]:
        """How many numbers, and how many words, it has in the columns of numbers."""
        kinds = self._kinds_of(record)[: len(self._numeric)]
        kinds = kinds[self._numeric[: len(kinds)]]
        return int((kinds >= Kind.FLAGGED).sum()), int((is_text(kinds) & (kinds != Kind.FLAGGED)).sum())

    def _kinds_of(self, record: int) -> Kinds:
        """One record at a time, since the last is mostly all that it takes."""
        if record not in self._kinds:
            texts = self._records.cells[self._records.span(record)].strings()
            self._kinds[record] = classify(Cells.of(texts), self._na)
        return self._kinds[record]

    def _is_full(self, record: int) -> bool:
        return bool(len(self._numeric) <= self._records.fields[record] <= self._fields)

    def _follows_blank(self, record: int) -> bool:
        """A blank line above it counts only where the rows have none between them."""
        if record and not self.filled(record - 1):
            return True
        steps = np.diff(self._records.lines[max(record - 3, 0) : record + 1])
        return len(steps) > 0 and bool(steps[-1] > (steps[:-1].min() if len(steps) > 1 else 1))
