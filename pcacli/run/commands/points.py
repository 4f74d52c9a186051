"""The rows that explain's plot shows, and the most unusual ones, in one pass."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcacli.data import arrow
from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.data.names import positions
from pcacli.data.tally import Tally
from pcacli.errors import PcaError, listing
from pcacli.model.model import Model
from pcacli.options import CheckOptions, ExplainOptions
from pcacli.pca.arrays import Floats, Indices
from pcacli.pca.monitor import Monitor
from pcacli.pca.solution import Solution
from pcacli.report.explanation import Point, RowName, ShownRows, Unusual

_MOST_POINTS = 5000
_MOST_UNUSUAL = 10
_LABELS_IN_A_NAME = 3


class _Entrant(NamedTuple):
    """Each row draws a lot, and the lowest lots are plotted."""

    lot: float
    order: int  # in the table
    point: Point


def rows_to_show(
    rows: Dataset, model: Model, solution: Solution, options: ExplainOptions
) -> tuple[Tally, ShownRows]:
    """`solution` gives the plane, even where the model keeps only one component."""
    group = _label_to_colour_by(rows, options.color_by)
    is_fitted_now = rows.tally is not None
    monitor = None
    if options.report:
        with suppress(PcaError):  # too few rows for limits: the page says so
            monitor = model.monitor(CheckOptions().level, for_fitted_rows=is_fitted_now)
    share = min(2 * _MOST_POINTS / rows.tally.row_count, 1) if rows.tally else 1
    picker = _Picker(solution.first(2), monitor, group, share)

    total = Tally()
    entrants: list[_Entrant] = []
    unusual: list[Unusual] = []
    for tally, more_entrants, more_unusual in rows.map(picker.pick, "drawing"):
        entrants += [entrant._replace(order=total.row_count + entrant.order) for entrant in more_entrants]
        if len(entrants) > 4 * _MOST_POINTS:
            entrants = sorted(entrants)[:_MOST_POINTS]
        unusual = sorted(unusual + more_unusual, key=lambda row: -row.excess)[:_MOST_UNUSUAL]
        total.add(tally)
    winners = sorted(entrants)[:_MOST_POINTS]
    points = [winner.point for winner in sorted(winners, key=lambda winner: winner.order)]
    return total, ShownRows(points, total.used, options.color_by, unusual, monitor)


def _label_to_colour_by(rows: Dataset, name: str | None) -> int | None:
    if not name:
        return None
    labels = rows.roles.labels
    (position,) = positions([name], labels)
    if position is None:
        hint = f"the labels are {listing(labels) or 'none'}; --label makes a column of numbers one"
        raise PcaError(f"--color-by: there is no label '{name}'", hint)
    return position


@dataclass(frozen=True, eq=False)
class _Picker:
    plane: Solution
    monitor: Monitor | None
    group: int | None  # the label to colour by
    share: float  # of each block's rows: enough to choose from

    def pick(self, block: Block) -> tuple[Tally, list[_Entrant], list[Unusual]]:
        tally = Tally.of(block)
        if not len(block):
            return tally, [], []
        scores = self.plane.project(block.values)
        complete = np.flatnonzero(~np.isnan(scores[:, 0]))
        return tally, self._entrants(block, scores, complete), self._most_unusual(block, complete)

    def _entrants(self, block: Block, scores: Floats, complete: Indices) -> list[_Entrant]:
        lots = np.random.default_rng(int(block.lines[0])).random(len(block))
        count = min(math.ceil(self.share * len(complete)), _MOST_POINTS)
        rows = np.sort(complete[np.argsort(lots[complete])[:count]])
        chosen = block.take_rows(rows)
        groups = [""] * len(rows) if self.group is None else _texts(chosen, self.group)
        across = scores[rows, 0].tolist()
        up = scores[rows, 1].tolist() if self.plane.k > 1 else [0.0] * len(rows)
        points = map(Point, _row_names(chosen), groups, across, up, strict=True)
        return list(map(_Entrant, lots[rows].tolist(), rows.tolist(), points, strict=True))

    def _most_unusual(self, block: Block, complete: Indices) -> list[Unusual]:
        monitor = self.monitor
        if monitor is None:
            return []
        t2, spe, outlier, cause = monitor.judge(block.values)
        excess = np.maximum(t2 / monitor.t2_limit, spe / monitor.spe_limit)
        worst = complete[np.argsort(-excess[complete], kind="stable")[:_MOST_UNUSUAL]]
        return [
            Unusual(name, t2[row], spe[row], bool(outlier[row]), block.columns[cause[row]], excess[row])
            for row, name in zip(worst, _row_names(block.take_rows(worst)), strict=True)
        ]


def _texts(block: Block, label: int) -> list[str]:
    return arrow.as_text(block.labels[label]).to_pylist()


def _row_names(block: Block) -> list[RowName]:
    labels = [_texts(block, label) for label in range(min(len(block.labels), _LABELS_IN_A_NAME))]
    return [RowName(int(line), tuple(texts)) for line, *texts in zip(block.lines, *labels, strict=True)]
