"""The first records of a file, split into cells and classified."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcacli.data.cells.kinds import Kind, Kinds, classify
from pcacli.data.cells.profile import Profile
from pcacli.formats.csv.records import Records, split
from pcacli.formats.csv.separator import Separator
from pcacli.pca.arrays import Indices, Mask


@dataclass(frozen=True, eq=False)
class Head:
    """All that the separator, the header and the columns' roles are decided from."""

    separator: Separator
    records: Records
    kinds: Kinds  # of each cell

    @classmethod
    def of(cls, text: bytes, separator: Separator, na: Sequence[str]) -> "Head":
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
    def starts_with_hash(self) -> Mask:
        """Comments do, and so do rows with labels such as #1."""
        firsts = self.records.firsts
        return (self.records.cells[firsts].first_bytes == ord("#")) & (self.kinds[firsts] == Kind.WORD)

    @cached_property
    def likely_data(self) -> Indices:
        """The records with numbers in them; comments only where there is nothing else."""
        has_numbers = self.numbers > 0
        for chosen in (has_numbers & ~self.starts_with_hash, has_numbers, ~self.starts_with_hash):
            if chosen.any():
                return np.flatnonzero(chosen)
        return np.flatnonzero(self.starts_with_hash)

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

    @cached_property
    def profile(self) -> Profile:
        return Profile.of(self.kinds[self.grid(self.rows_past_header)])
