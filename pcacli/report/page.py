"""An explanation as one HTML page that needs no network, and no scripts."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from pcacli.options import ExplainOptions
from pcacli.report import tables
from pcacli.report.escape import visible
from pcacli.report.explanation import Explanation, RowName
from pcacli.report.figures.canvas import styled
from pcacli.report.figures.layout import Drawing, one_figure, three_panels
from pcacli.report.figures.marks import Marks, outline
from pcacli.report.figures.plane import Plane, axis_name
from pcacli.report.sending import full_tables, what_was_decided, without_folders
from pcacli.report.tables import Table
from pcacli.version import VERSION

_MOST_VARIANCES = 15
_MOST_COLUMNS = 40  # of a table that nobody asked for
_MOST_CELLS = 200_000
_AXES = (5, 10)  # to choose among: at least, and at most
_POINTS_IN_AN_INCH = 72


def as_page(
    explanation: Explanation, options: ExplainOptions, arguments: Sequence[str], paths: Sequence[str]
) -> str:
    with styled():
        panels = three_panels(explanation, replace(options, figure_size=None, title=None))
        svg = _as_svg(panels)
        figure = _as_svg(one_figure(explanation, options)) if options.figure else ""
    asked = {table.title for table in tables.asked_for(explanation, options)}
    shown = [_shortened(table, table.title in asked) for table in full_tables(explanation, options)]

    loader = PackageLoader("pcacli.report", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["visible"] = lambda text: visible(str(text))
    return environment.get_template("page.html").render(
        it=explanation,
        title=options.title or f"PCA of {without_folders([explanation.file], paths)[0]}",
        decided=what_was_decided(explanation, paths),
        monitor=explanation.shown_rows.monitor,
        svg=svg,
        figure=figure,
        size=panels.figure.get_size_inches() * _POINTS_IN_AN_INCH,
        spots=_spots(panels, Plane.of(explanation, options)),
        pairs=_pairs(explanation),
        variance=tables.variance(explanation, min(explanation.shown, max(explanation.k, _MOST_VARIANCES))),
        rules=tables.rules(explanation),
        tables=shown,
        command_line=shlex.join(["pcacli", *without_folders(arguments, paths)]),
        version=VERSION,
    )


def _as_svg(drawing: Drawing) -> str:
    svg = drawing.save("svg").decode()
    return svg[svg.index("<svg") :]


def _shortened(table: Table, was_asked_for: bool) -> Table:
    most = max(_MOST_CELLS // table.values.shape[1], _MOST_COLUMNS) if was_asked_for else _MOST_COLUMNS
    table = table.for_reading()
    if not table.is_of_columns or len(table.names) <= most:
        return table
    largest = np.sort(np.argsort(-np.abs(table.values).max(axis=1), kind="stable")[:most])
    remark = f"{table.remark} These are the {most:,} largest of {len(table.names):,} columns."
    return replace(table.rows_at(largest), remark=remark)


def _spots(drawing: Drawing, plane: Plane) -> list[tuple[float, float, RowName]]:
    """Where each row is in the SVG's own coordinates, and its name."""
    if drawing.scores is None:
        return []
    shares_of_figure = drawing.figure.transFigure.inverted().transform(
        drawing.scores.transData.transform(plane.rows)
    )
    width, height = drawing.figure.get_size_inches() * _POINTS_IN_AN_INCH
    names = plane.explanation.shown_rows.names
    return [
        (across * width, (1 - up) * height, name)
        for (across, up), name in zip(shares_of_figure, names, strict=True)
    ]


def _pairs(explanation: Explanation) -> dict[str, Any] | None:
    """The scores from 0 to 100 on each axis. The page's style picks two of them."""
    rows = explanation.shown_rows
    scores = rows.scores[:, : int(np.clip(explanation.k, *_AXES))]
    if scores.shape[1] < 3 or not len(scores):
        return None
    lows = scores.min(axis=0)
    highs = scores.max(axis=0)
    widths = np.where(highs > lows, highs - lows, 1)
    marks = Marks.of(rows)
    markers = list(dict.fromkeys(marks.markers))
    return {
        "axes": [
            (axis_name(explanation, at), lows[at], highs[at], -100 * lows[at] / widths[at])
            for at in range(len(lows))
        ],
        "outlines": list(map(outline, markers)),
        "size": float(np.clip(12 / len(scores) ** 0.5, 0.4, 1.1)),
        "rows": list(
            zip(
                (100 * (scores - lows) / widths).tolist(),
                marks.colours,
                map(markers.index, marks.markers),
                rows.names,
                strict=True,
            )
        ),
        "legends": [
            (legend.title, [(entry, outline(entry.marker)) for entry in legend.entries])
            for legend in marks.legends
        ],
    }
