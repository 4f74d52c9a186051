"""An explanation as one HTML page that needs no network."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pcacli import __version__
from pcacli.report.escape import visible
from pcacli.report.explanation import Explanation
from pcacli.report.panels import coordinates
from pcacli.report.plots import Drawing, drawn

_MOST_ROWS, _MOST_COLUMNS, _MOST_COMPONENTS = 15, 40, 6


def as_page(explanation: Explanation, command_line: str) -> str:
    with drawn(explanation) as drawing:
        svg = drawing.saved("svg").decode()
        size, spots = drawing.figure.get_size_inches() * 72, _spots(drawing, explanation)
    weights = explanation.model.components[: min(explanation.shown, _MOST_COMPONENTS)]
    strongest = sorted((-abs(weights).max(axis=0)).argsort(kind="stable")[:_MOST_COLUMNS])
    environment = Environment(
        loader=PackageLoader("pcacli.report", "."), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["visible"] = lambda text: visible(str(text))
    return environment.get_template("page.html").render(
        it=explanation,
        svg=svg[svg.index("<svg") :],
        size=size,
        spots=spots,
        variance=list(zip(explanation.spectrum, explanation.shares, explanation.cumulative, strict=True))[
            : min(explanation.shown, _MOST_ROWS)
        ],
        loadings=[(explanation.columns[at], weights[:, at]) for at in strongest],
        largest=abs(weights).max(),
        command_line=command_line,
        version=__version__,
    )


def _spots(drawing: Drawing, explanation: Explanation) -> list[tuple[Any, ...]]:
    """Where each row is in the SVG's own coordinates, and its name."""
    if drawing.scores is None:
        return []
    shares = drawing.figure.transFigure.inverted().transform(
        drawing.scores.transData.transform(coordinates(explanation))
    )
    width, height = drawing.figure.get_size_inches() * 72
    return [
        (x * width, (1 - y) * height, point.name)
        for (x, y), point in zip(shares, explanation.points, strict=True)
    ]
