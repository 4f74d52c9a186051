"""The rows that a plot shows, and the most unusual ones, in one pass."""

from contextlib import suppress
from functools import partial

import numpy as np

from pcacli.data import arrow
from pcacli.data.names import positions
from pcacli.data.source import Block
from pcacli.data.tally import Tally
from pcacli.errors import PcaError, listing
from pcacli.model.model import Preparation
from pcacli.options import CheckOptions, ExplainOptions
from pcacli.pca.monitor import Monitor
from pcacli.pca.rows import Indices
from pcacli.pca.solution import Solution
from pcacli.report.explanation import Explanation, Point, RowName, Unusual
from pcacli.run.prepare import Analysis

MOST_POINTS = 5000
_MOST_UNUSUAL = 10


def sample_points(
    analysis: Analysis, model: Solution, options: ExplainOptions, explanation: Explanation
) -> Tally:
    """Fill in the explanation's points and unusual rows."""
    labels, group, monitor = analysis.data.roles.labels, None, None
    if options.color_by and (group := positions([options.color_by], labels)[0]) is None:
        hint = f"the labels are {listing(labels) or 'none'}; --label makes a column of numbers one"
        raise PcaError(f"--color-by: there is no label '{options.color_by}'", hint)
    if options.report:
        with suppress(PcaError):  # too few rows for limits: the page says so
            monitor = analysis.fit.monitor(CheckOptions().level, training=analysis.fitted is not None)
    preparation = analysis.fit.preparation(analysis.data.roles.numbers)
    visit = partial(_visit, preparation, model.first(min(model.k, 2)), monitor, group)

    total, unusual = Tally(), list[Unusual]()
    drawn: list[tuple[float, int, Point]] = []
    rows = analysis.tally.rows if analysis.tally else 0
    for tally, points, odd in analysis.data.map(
        partial(visit, min(2 * MOST_POINTS / max(rows, 1), 1)), "drawing"
    ):
        drawn += [(lot, total.rows + order, point) for order, (lot, point) in enumerate(points)]
        drawn = sorted(drawn)[:MOST_POINTS] if len(drawn) > 4 * MOST_POINTS else drawn
        unusual = sorted(unusual + odd, key=lambda row: -row.excess)[:_MOST_UNUSUAL]
        total.add(tally)
    explanation.points = [
        point for *_, point in sorted(sorted(drawn)[:MOST_POINTS], key=lambda entry: entry[1])
    ]
    explanation.plottable = total.used(analysis.fit.recipe.missing)
    explanation.color_by, explanation.unusual, explanation.monitor = options.color_by, unusual, monitor
    return total


def _visit(
    preparation: Preparation,
    plane: Solution,
    monitor: Monitor | None,
    group: int | None,
    share: float,
    block: Block,
) -> tuple[Tally, list[tuple[float, Point]], list[Unusual]]:
    """Each row draws a lot; the lowest lots are plotted. `share` of them are enough to choose from."""
    values, tally, _ = preparation.prepared(block)
    if not tally.rows:
        return tally, [], []
    scores = plane.project(values)
    complete = np.flatnonzero(~np.isnan(scores[:, 0]))
    lots = np.random.default_rng(int(block.lines[0])).random(len(values))
    rows = np.sort(
        complete[np.argsort(lots[complete])[: min(int(np.ceil(share * len(complete))), MOST_POINTS)]]
    )
    groups = [""] * len(rows) if group is None else _texts(block, group, rows)
    points = map(
        Point,
        _names(block, rows),
        groups,
        scores[rows, 0].tolist(),
        (scores[rows, -1] * (plane.k > 1)).tolist(),
    )
    unusual = []
    if monitor:
        t2, spe, outlier, cause = monitor.judge(values)
        excess = np.maximum(t2 / monitor.t2_limit, spe / monitor.spe_limit)
        worst = complete[np.argsort(-excess[complete], kind="stable")[:_MOST_UNUSUAL]]
        for row, name in zip(worst, _names(block, worst), strict=True):
            unusual.append(
                Unusual(
                    name, t2[row], spe[row], bool(outlier[row]), preparation.columns[cause[row]], excess[row]
                )
            )
    return tally, list(zip(lots[rows].tolist(), points, strict=True)), unusual


def _texts(block: Block, label: int, rows: Indices) -> list[str]:
    return arrow.as_text(block.labels[label]).take(arrow.from_numpy(rows)).to_pylist()


def _names(block: Block, rows: Indices) -> list[RowName]:
    texts = [_texts(block, label, rows) for label in range(min(len(block.labels), 3))]
    return [
        RowName(int(block.lines[row]), tuple(column[at] for column in texts)) for at, row in enumerate(rows)
    ]
