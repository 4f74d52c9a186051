"""The rows that explain's plots show, and the most unusual ones, in one pass."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.block import Block, incomplete_rows
from pcacli.data.dataset import Dataset
from pcacli.data.hashes import Hashes
from pcacli.data.labels import Groups, Label, numbers_in
from pcacli.data.names import positions
from pcacli.data.sample import lots_of
from pcacli.data.tally import Tally
from pcacli.errors import PcaError, UsageError, counted, listing
from pcacli.model.model import Model
from pcacli.options import CheckOptions, ExplainOptions
from pcacli.pca.arrays import Floats, Indices
from pcacli.pca.monitor import Monitor
from pcacli.pca.solution import Solution
from pcacli.report.explanation import LEADING, MOST_GROUPS, Explanation, Grouping, RowName, ShownRows, Unusual
from pcacli.run.related import label_of

_MOST_POINTS = 5000
_LEAST_OF_A_GROUP = 5
_MOST_UNUSUAL = 10
_LABELS_IN_A_NAME = 3
_FEW_AMOUNTS = 8


class _Entrant(NamedTuple):
    """Each row draws a lot, and the lowest lots are plotted."""

    lot: int
    name: RowName
    groups: tuple[str, ...]
    scores: Floats


def rows_to_show(
    rows: Dataset, model: Model, explanation: Explanation, options: ExplainOptions
) -> tuple[Tally, ShownRows]:
    asked = {"--color-by": options.color_by, "--shape-by": options.shape_by}
    labels = {option: _label_named(rows, name, option) for option, name in asked.items() if name}
    monitor = None
    if options.report:
        with suppress(PcaError):  # too few rows for limits: the page says so
            monitor = model.monitor(CheckOptions().level, for_fitted_rows=rows.tally is not None)
    view = explanation.view if explanation.rotated else explanation.view.first(max(LEADING, *options.pcs))
    share = min(2 * _MOST_POINTS / rows.tally.row_count, 1) if rows.tally else 1
    picker = _Picker(view, monitor, list(labels.values()), share, has_lines=rows.source.transposition is None)

    total = Tally()
    entrants: list[_Entrant] = []
    unusual: list[Unusual] = []
    for more_entrants, more_unusual in rows.map_counting(picker.pick, total, "drawing"):
        entrants += more_entrants
        if len(entrants) > 4 * _MOST_POINTS:
            entrants = _winners(entrants)
        unusual = sorted(unusual + more_unusual, key=lambda row: -row.excess)[:_MOST_UNUSUAL]
    winners = _winners(entrants)
    groupings = {
        option: _grouping(
            label, [winner.groups[at] for winner in winners], may_be_amounts=option == "--color-by"
        )
        for at, (option, label) in enumerate(labels.items())
    }
    shown = ShownRows(
        names=[winner.name for winner in winners],
        scores=np.array([winner.scores for winner in winners]).reshape(-1, view.k),
        drawn_from=total.row_count if model.gap_step.fills else total.row_count - total.incomplete,
        colours=groupings.get("--color-by"),
        shapes=groupings.get("--shape-by"),
        unusual=unusual,
        monitor=monitor,
    )
    _require_groups(shown, options)
    return total, shown


def _label_named(rows: Dataset, name: str, option: str) -> Label:
    labels = rows.roles.labels
    if positions([name], labels) == [None]:
        hint = f"the labels are {listing(labels) or 'none'}; --label makes a column of numbers one"
        raise PcaError(f"{option}: there is no label '{name}'", hint)
    return label_of(rows, name)


def _require_groups(shown: ShownRows, options: ExplainOptions) -> None:
    if options.ellipses and shown.colours and shown.colours.amounts is not None:
        raise UsageError(f"--ellipses needs groups, and '{shown.colours.title}' holds amounts")
    if shown.shapes and len(shown.shapes.names) > MOST_GROUPS:
        groups = counted(len(shown.shapes.names), "group")
        raise UsageError(
            f"--shape-by tells up to {MOST_GROUPS} groups apart, and '{shown.shapes.title}' has {groups}"
        )


def _grouping(label: Label, texts: list[str], may_be_amounts: bool) -> Grouping:
    """A few whole numbers are classes."""
    names, codes = Groups.of(arrow.strings(texts), label.notation.na)
    numbers, faults = numbers_in(arrow.strings(names), label.notation)
    are_numbers = 2 * np.count_nonzero(faults) < len(names)
    most = MOST_GROUPS if (numbers == np.rint(numbers)).all() else _FEW_AMOUNTS
    if may_be_amounts and are_numbers and len(names) > most:
        return Grouping(label.name, [], codes, np.append(numbers, np.nan)[codes])
    return Grouping.of(label.name, names, codes, numbers if are_numbers else None)


def _winners(entrants: list[_Entrant]) -> list[_Entrant]:
    """In the table's order."""
    groups = [arrow.strings(own) for own in zip(*(entrant.groups for entrant in entrants), strict=True)]
    lots = np.array([entrant.lot for entrant in entrants], np.uint64)
    return [entrants[at] for at in _lowest(lots, groups, _MOST_POINTS).tolist()]


def _lowest(lots: Hashes, labels: list[pa.Array], count: int) -> Indices:
    """So many, with a few of each group among them, so that a rare one is not lost."""
    order = np.argsort(lots, kind="stable")
    chosen = [order[:0]]
    for label in labels if len(lots) > count else []:
        coded = arrow.as_text(label).dictionary_encode()
        if len(coded.dictionary) <= 2 * MOST_GROUPS:
            codes = arrow.to_numpy(coded.indices, np.int32)[order]
            chosen += [order[codes == code][:_LEAST_OF_A_GROUP] for code in range(len(coded.dictionary))]
    of_groups = np.unique(np.concatenate(chosen))
    others = order[~np.isin(order, of_groups)]
    return np.sort(np.append(of_groups, others[: max(count - len(of_groups), 0)]))


@dataclass(frozen=True, eq=False)
class _Picker:
    view: Solution
    monitor: Monitor | None
    labels: list[Label]  # to colour and shape by
    share: float  # of each block's rows: enough to choose from
    has_lines: bool

    def pick(self, block: Block) -> tuple[tuple[list[_Entrant], list[Unusual]], Tally]:
        tally = Tally.of(block)
        if tally.incomplete:
            block = block.take_rows(np.flatnonzero(~incomplete_rows(block.values)))
        if not len(block):
            return ([], []), tally
        return (self._entrants(block), self._most_unusual(block)), tally

    def _entrants(self, block: Block) -> list[_Entrant]:
        lots = lots_of(block)
        count = min(math.ceil(self.share * len(block)), _MOST_POINTS)
        rows = _lowest(lots, [block.labels[label.place] for label in self.labels], count)
        chosen = block.take_rows(rows)
        texts = chosen.label_texts(np.arange(len(chosen)))
        groups = [tuple(own[label.place] for label in self.labels) for own in texts]
        scores = self.view.project(chosen.values)
        return list(map(_Entrant, lots[rows].tolist(), self._names(chosen), groups, scores, strict=True))

    def _most_unusual(self, block: Block) -> list[Unusual]:
        monitor = self.monitor
        if monitor is None:
            return []
        t2, spe, outlier, cause = monitor.judge(block.values)
        excess = np.maximum(t2 / monitor.t2_limit, spe / monitor.spe_limit)
        worst = np.argsort(-excess, kind="stable")[:_MOST_UNUSUAL]
        return [
            Unusual(name, t2[row], spe[row], bool(outlier[row]), block.columns[cause[row]], excess[row])
            for row, name in zip(worst, self._names(block.take_rows(worst)), strict=True)
        ]

    def _names(self, block: Block) -> list[RowName]:
        texts = block.label_texts(np.arange(len(block)))
        lines = [int(line) if self.has_lines else None for line in block.lines]
        return [RowName(line, own[:_LABELS_IN_A_NAME]) for line, own in zip(lines, texts, strict=True)]
