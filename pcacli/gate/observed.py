"""What a check gathers of a file, in memory that does not grow with it."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcacli.data.block import Block
from pcacli.data.sample import Sample
from pcacli.gate.repeats import DistinctRows
from pcacli.pca.monitor import Judged, Monitor

_MOST_FLAGGED = 50


class FlaggedRow(NamedTuple):
    excess: float  # its T² or SPE over the limit, whichever is more
    t2: float
    spe: float
    file: str
    line: int
    labels: tuple[str, ...]


@dataclass(eq=False)
class Observed:
    """Of one block, or of several in their order."""

    causes: Counter[int]  # of the flagged rows, by column
    worst: list[FlaggedRow]
    sample: Sample | None
    distinct: DistinctRows | None

    @classmethod
    def of(cls, block: Block, judged: Judged, monitor: Monitor, in_full: bool) -> Observed:
        """Unless `in_full`, only of the flagged rows."""
        causes = Counter(judged.cause[judged.outlier].tolist())
        observed = cls(causes, _worst(block, judged, monitor), None, None)
        if in_full:
            is_judged = ~np.isnan(judged.t2)
            observed.sample = Sample.of(block)
            observed.distinct = DistinctRows.of(block.values if is_judged.all() else block.values[is_judged])
        return observed

    @property
    def commonest_cause(self) -> tuple[int, int]:
        """The column and its count; among equals the first, however the rows were cut into blocks."""
        return max(sorted(self.causes.items()), key=lambda cause: cause[1])

    def add(self, later: Observed) -> None:
        self.causes.update(later.causes)
        self.worst = sorted(self.worst + later.worst, key=lambda row: -row.excess)[:_MOST_FLAGGED]
        if self.sample and later.sample:
            self.sample.add(later.sample)
        if self.distinct and later.distinct:
            self.distinct.add(later.distinct)


def _worst(block: Block, judged: Judged, monitor: Monitor) -> list[FlaggedRow]:
    flagged = np.flatnonzero(judged.outlier)
    if not len(flagged):
        return []
    excess = np.maximum(judged.t2[flagged] / monitor.t2_limit, judged.spe[flagged] / monitor.spe_limit)
    order = np.argsort(-excess, kind="stable")[:_MOST_FLAGGED]
    rows = flagged[order]
    numbers = excess[order].tolist(), judged.t2[rows].tolist(), judged.spe[rows].tolist()
    files = [block.file] * len(rows)
    lines = block.lines_at(rows).tolist()
    return list(map(FlaggedRow, *numbers, files, lines, block.label_texts(rows), strict=True))
