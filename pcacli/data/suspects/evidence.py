"""What some rows show of suspects, in a form that merges."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from pcacli.data.block import Block
from pcacli.data.omissions import Omissions
from pcacli.data.suspects.extremes import Extremes
from pcacli.data.suspects.fill_codes import FillCode, fill_codes
from pcacli.data.suspects.totals import Sums, Total
from pcacli.pca.arrays import Floats, as_long_rows


class Scope(IntEnum):
    """What is looked for."""

    NOTHING = 0
    TOTALS = 1
    EVERYTHING = 2


class Suspects(NamedTuple):
    fill_codes: Sequence[FillCode] = ()
    totals: Sequence[Total] = ()


@dataclass(eq=False)
class Evidence:
    """Of one block, or of several in their order."""

    omissions: Omissions = field(default_factory=Omissions)
    extremes: Extremes | None = None
    files: list[Sums] = field(default_factory=list)  # the first and the last, which other rows may go on with
    between: Sums | None = None  # all the other files together
    totals: list[Total] = field(default_factory=list)  # and what was found in each of those

    @classmethod
    def of(cls, block: Block, scope: Scope) -> Evidence:
        evidence = cls(block.omissions or Omissions())
        if scope == Scope.NOTHING or not len(block):
            return evidence
        with np.errstate(all="ignore"):
            low = _reduced(np.fmin, block.floats)
            high = _reduced(np.fmax, block.floats)
            evidence.files = [Sums.of(block, low, high)]
            if scope == Scope.EVERYTHING:
                evidence.extremes = Extremes.of(block, low, high)
        return evidence

    @np.errstate(all="ignore")
    def add(self, later: Evidence) -> None:
        self.omissions = self.omissions.joined(later.omissions)
        if self.extremes and later.extremes:
            self.extremes = self.extremes.joined(later.extremes)
        self.extremes = self.extremes or later.extremes
        self.totals += later.totals
        self._put_between(later.between)
        for sums in later.files:
            if self.files and self.files[-1].file == sums.file:
                self.files[-1] = self.files[-1].joined(sums)
                continue
            self.files.append(sums)
            if len(self.files) > 2:
                finished = self.files.pop(1)
                self.totals += finished.totals()
                self._put_between(finished)

    @np.errstate(all="ignore")
    def suspects(self, columns: Sequence[str], known_codes: Collection[float] | None) -> Suspects:
        """A total may be that of its own file, or of all."""
        totals = self.totals + [total for sums in self.files for total in sums.totals()]
        if len(self.files) > 1:
            whole = self.files[0].joined(self.files[1])
            totals += (whole.joined(self.between) if self.between else whole).totals()
        by_place = {(total.file, total.line): total for total in totals}
        codes = fill_codes(self.extremes, columns, known_codes) if self.extremes else []
        return Suspects(codes, [by_place[place] for place in sorted(by_place)])

    def _put_between(self, sums: Sums | None) -> None:
        if sums:
            self.between = self.between.joined(sums) if self.between else sums


def merge_evidence(parts: Iterable[Evidence]) -> Evidence:
    whole = Evidence()
    for part in parts:
        whole.add(part)
    return whole


def _reduced(extreme: np.ufunc, values: Floats) -> Floats:
    """Each column's extreme."""
    long_rows, rest = as_long_rows(values)
    if len(long_rows):
        rest = np.concatenate([extreme.reduce(long_rows).reshape(-1, values.shape[1]), rest])
    return extreme.reduce(rest).astype(float, copy=False)
