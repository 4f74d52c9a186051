"""An explanation as one HTML page that needs no network."""

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from pcacli.report.escape import visible
from pcacli.report.explanation import Explanation, RowName
from pcacli.report.panels import coordinates
from pcacli.report.plots import Drawing, drawing_of
from pcacli.version import VERSION

_MOST_VARIANCES = 15
_MOST_COLUMNS = 40
_MOST_COMPONENTS = 6
_POINTS_IN_AN_INCH = 72


def as_page(explanation: Explanation, command_line: str) -> str:
    with drawing_of(explanation) as drawing:
        svg = drawing.save("svg").decode()
        size = drawing.figure.get_size_inches() * _POINTS_IN_AN_INCH
        spots = _spots(drawing, explanation)
    loadings = explanation.loadings(as_correlations=False)[:_MOST_COMPONENTS]
    sizes = np.abs(loadings).max(axis=0)
    strongest = sorted(np.argsort(-sizes, kind="stable")[:_MOST_COLUMNS])

    loader = PackageLoader("pcacli.report", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["visible"] = lambda text: visible(str(text))
    return environment.get_template("page.html").render(
        it=explanation,
        monitor=explanation.shown_rows.monitor,
        svg=svg[svg.index("<svg") :],
        size=size,
        spots=spots,
        variance=explanation.variances(min(explanation.shown, _MOST_VARIANCES)),
        loadings=[(explanation.columns[at], loadings[:, at]) for at in strongest],
        largest=sizes.max(),
        command_line=command_line,
        version=VERSION,
    )


def _spots(drawing: Drawing, explanation: Explanation) -> list[tuple[float, float, RowName]]:
    """Where each row is in the SVG's own coordinates, and its name."""
    if drawing.scores is None:
        return []
    on_screen = drawing.scores.transData.transform(coordinates(explanation))
    shares_of_figure = drawing.figure.transFigure.inverted().transform(on_screen)
    width, height = drawing.figure.get_size_inches() * _POINTS_IN_AN_INCH
    return [
        (across * width, (1 - up) * height, point.name)
        for (across, up), point in zip(shares_of_figure, explanation.shown_rows.points, strict=True)
    ]
