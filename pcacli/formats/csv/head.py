"""The first records of a file, split and classified, and the choice of separator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcacli.data.cells.kinds import Kind, Kinds, classify
from pcacli.data.cells.profile import Profile
from pcacli.formats.csv.records import BLANKS, COMMAS, TAB_RUNS, TABS, Records, Separator, split
from pcacli.pca.rows import Indices, Mask

_USUAL = (TABS, Separator(b";"), Separator(b"|"), COMMAS)


@dataclass(frozen=True, eq=False)
class Sample:
    separator: Separator
    records: Records
    kinds: Kinds  # of each cell

    @classmethod
    def of(cls, text: bytes, separator: Separator, na: Sequence[str]) -> "Sample":
        records = split(text, separator)
        return cls(separator, records, classify(records.cells, na))

    @cached_property
    def firsts(self) -> Indices:
        return self.records.firsts

    def count(self, cells: Mask) -> Indices:
        """For each record, how many of these cells it has."""
        return np.add.reduceat(cells, self.firsts, dtype=np.intp)

    @cached_property
    def numbers(self) -> Indices:
        return self.count(self.kinds >= Kind.NEARLY)

    @cached_property
    def hashed(self) -> Mask:
        """Records that start with #: comments, or rows with labels such as #1."""
        cells = self.records.cells
        return (cells.data[cells.starts[self.firsts]] == ord("#")) & (self.kinds[self.firsts] == Kind.WORD)

    @cached_property
    def likely_data(self) -> Indices:
        """The records with numbers in them; comments only where there is nothing else."""
        choices = ((self.numbers > 0) & ~self.hashed, self.numbers > 0, ~self.hashed, self.hashed)
        return next((np.flatnonzero(rows) for rows in choices if rows.any()), self.firsts)

    @cached_property
    def width(self) -> int:
        """The commonest number of fields; in a tie, the one that the first record has, or comes first."""
        fields = self.records.fields[self.likely_data]
        votes = np.bincount(fields)
        tied = fields[votes[fields] == votes.max()]
        return int(self.records.fields[0] if self.records.fields[0] in tied else tied[0])

    @cached_property
    def body(self) -> Indices:
        return self.likely_data[self.records.fields[self.likely_data] == self.width]

    def cells_of(self, rows: Indices) -> Indices:
        """The grid of cell numbers of records that have the full width."""
        return self.firsts[rows, None] + np.arange(self.width)

    @cached_property
    def profile(self) -> Profile:
        """Of the body without its first record, which may be the header."""
        return Profile.of(self.kinds[self.cells_of(self.body[len(self.body) > 1 :])])

    @property
    def ragged(self) -> int:
        return int(np.count_nonzero(self.records.fields[self.likely_data[1:]] != self.width))

    @property
    def merit(self) -> tuple[int, int]:
        """How much of the text this separator turns into columns of numbers; then, into rows at all."""
        if not len(self.firsts) or self.width < 2:
            return 0, 0
        grid = self.cells_of(self.body)[:, self.profile.numeric]
        cells = self.records.cells[grid[self.kinds[grid] >= Kind.NEARLY]].trimmed()
        return int((cells.ends - cells.starts).sum()), len(self.body)


def best_sample(text: bytes, delimiter: str | None, na: Sequence[str], quotes: bool | None = None) -> Sample:
    """Split by the separator given, or else by the one that gives the most numbers."""

    def split_by(separator: Separator) -> Sample:
        return Sample.of(text, separator._replace(quotes=quotes), na)

    if delimiter:
        samples = [split_by(BLANKS if delimiter == " " else Separator(delimiter.encode()))]
    else:
        samples = [split_by(mark) for mark in _USUAL if mark.marks in text or mark == COMMAS]
    best = max(reversed(samples), key=_rank) if len(samples) > 1 else samples[0]
    if not delimiter and _is_one_column(best, text):
        return split_by(TABS)
    if not delimiter and b" " in text and len(best.firsts):
        best = _or_blanks(best, split_by)
    if best.separator.marks == TABS.marks and len(best.firsts) and best.ragged:
        merged = split_by(TAB_RUNS)
        best = merged if len(merged.firsts) and not merged.ragged else best
    return best


def _rank(sample: Sample) -> tuple[int, tuple[int, int]]:
    """First by the lines that fit, header included: numbers alone would favour lists like 1;2;3."""
    if not (merit := sample.merit)[0]:
        return 0, merit
    above = slice(sample.likely_data[0])
    fields = sample.records.fields[above][~sample.hashed[above]]
    return len(sample.body) + bool(((fields > 1) & (abs(fields - sample.width) <= 1)).any()), merit


def _is_one_column(sample: Sample, text: bytes) -> bool:
    """One name over lines such as 6,78 is a column with decimal commas. R would have quoted its row names."""
    if not sample.separator.is_comma or not len(sample.firsts) or sample.width != 2 or b'",' in text:
        return False
    has_one_name = sample.records.fields[0] == 1 and sample.numbers[0] == 0 and sample.numbers[1:2].all()
    return bool(has_one_name and np.isin(sample.kinds[1:], (Kind.WHOLE, Kind.CODE, Kind.MISSING)).all())


def _or_blanks(best: Sample, split_by: Callable[[Separator], Sample]) -> Sample:
    """Labels hold blanks too, so blanks separate only where nothing else does."""
    merit = best.merit
    # Cutting 1,5 2,5 at the commas gives numbers as well, but leaves a blank between two digits.
    if merit[0] and (not best.separator.is_comma or not best.profile.words[1:].any()):
        return best
    blanks = split_by(BLANKS)
    if blanks.merit <= merit or not blanks.merit[0]:
        return best
    words = blanks.records.cells[np.flatnonzero(blanks.kinds == Kind.WORD)].texts()
    return best if merit[0] and any("," in word for word in words) else blanks
