"""The first records of a file, split into cells and classified."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import Kind, Kinds, classify, is_text
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.profile import Profile
from pcacli.data.cells.tricks import Bytes
from pcacli.formats.csv.records import Records, split
from pcacli.formats.csv.separator import Separator
from pcacli.pca.arrays import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Head:
    """All that the separator, the header and the columns' roles are decided from."""

    separator: Separator
    records: Records
    kinds: Kinds  # of each cell
    first_line: int = 1  # of the file, on which its text starts
    data_line: int = 0  # no record above this line is data
    _texts: dict[int, list[str]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, text: bytes, separator: Separator, na: Sequence[str]) -> Head:
        records = split(text, separator)
        return cls(separator, records, classify(records.cells, na))

    @property
    def is_empty(self) -> bool:
        return not len(self.records.fields)

    def count(self, cells: Mask) -> Indices:
        """For each record, how many of these cells it has."""
        return np.add.reduceat(cells, self.records.firsts, dtype=np.intp)

    @cached_property
    def numbers(self) -> Indices:
        """How many each record has."""
        return self.count(self.kinds >= Kind.NEARLY)

    @cached_property
    def words(self) -> Indices:
        return self.count(is_text(self.kinds))

    @cached_property
    def filled(self) -> Indices:
        return self.count(self.kinds != Kind.MISSING)

    @cached_property
    def is_banner(self) -> Mask:
        """The first records, if they all start with ! or # and a header or nothing else follows them."""
        if self._first_bytes[0] not in b"!#":
            return np.zeros(len(self._first_bytes), bool)
        is_banner = np.logical_and.accumulate(self._starts_with("!") | self._starts_with("#"))
        after = slice(np.count_nonzero(is_banner), None)
        return is_banner & (self.numbers[after][:1] <= self.words[after][:1] // 2).all()

    @cached_property
    def is_marked(self) -> Mask:
        """Banners and comments are, and so are rows with labels such as #1."""
        return self.is_banner | self._starts_with("#")

    @cached_property
    def _first_bytes(self) -> Bytes:
        return self.records.cells[self.records.firsts].first_bytes

    def _starts_with(self, mark: str) -> Mask:
        return (self._first_bytes == ord(mark)) & is_text(self.kinds[self.records.firsts])

    @cached_property
    def first_allowed(self) -> int:
        """The first record that --lines lets be data."""
        return int(self.records.lines.searchsorted(self.data_line - self.first_line))

    @cached_property
    def likely_data(self) -> Indices:
        """The records with numbers in them; comments only where there is nothing else."""
        has_numbers = self.numbers > 0
        if has_numbers[self.first_allowed :].any():
            has_numbers[: self.first_allowed] = False
        for chosen in (has_numbers & ~self.is_marked, has_numbers, ~self.is_marked):
            if chosen.any():
                return np.flatnonzero(chosen)
        return np.flatnonzero(self.is_marked)

    @cached_property
    def width(self) -> int:
        """The commonest number of fields; in a tie, the one that the first record has, or comes first."""
        fields = self.records.fields[self.likely_data]
        votes = np.bincount(fields)
        tied = fields[votes[fields] == votes.max()]
        of_first_record = self.records.fields[0]
        return int(of_first_record if of_first_record in tied else tied[0])

    @cached_property
    def rows(self) -> Indices:
        """The records of likely data that have the full width."""
        return self.likely_data[self.records.fields[self.likely_data] == self.width]

    @property
    def rows_past_header(self) -> Indices:
        """Without the first, which may be the header, unless it is the only one."""
        return self.rows[1:] if len(self.rows) > 1 else self.rows

    def grid(self, rows: Indices) -> Indices:
        """The cell numbers of records that have the full width, as rows by columns."""
        return self.records.firsts[rows, None] + np.arange(self.width)

    def first_cell(self, record: int) -> str:
        return self.records.cells[self.records.firsts[record], None].texts()[0]

    def line_of(self, record: int) -> int:
        return self.first_line + int(self.records.lines[record])

    def texts(self, record: int) -> list[str]:
        """Of its cells, stripped."""
        if record not in self._texts:
            self._texts[record] = list(map(str.strip, self.records.cells[self.records.span(record)].texts()))
        return self._texts[record]

    def line_text(self, record: int) -> bytes:
        start, stop, *_ = (*self.records.offsets[record : record + 2], None)
        return self.records.cells.data[start:stop].tobytes()

    def values(self, grid: Cells) -> Floats:
        """NaN for whatever is not a number."""
        notation = Notation(self.profile.shown_decimal(self.profile.numeric) or ".")
        values, faults = notation.parse(grid, np.ones(grid.shape[1], bool))
        return values if faults is None else np.where(faults, np.nan, values)

    @cached_property
    def profile(self) -> Profile:
        return Profile.of(self.kinds[self.grid(self.rows_past_header)])
