"""explain's own options."""

import re
from dataclasses import dataclass, fields
from typing import Literal

from pcacli.errors import UsageError
from pcacli.options.base import Options, flag, option

TextFormat = Literal["text", "csv", "tsv", "json", "xlsx"]
FigureKind = Literal["scores", "scree", "biplot", "circle", "loadings"]
_DRAWING = "Drawing"
_IN_AN_INCH = {"mm": 25.4, "cm": 2.54, "in": 1}


@dataclass(frozen=True)
class ExplainOptions(Options):
    heading = "Explaining"

    format: TextFormat | None = option("How to write the result (default text, or by the suffix of -o).")
    loadings: bool = option(
        "Add each column's weights, correlations, contributions and communality.", default=False
    )
    correlations: bool = option("Like --loadings, with correlations in place of the weights.", default=False)
    adequacy: bool = option("Add the KMO measure and Bartlett's test.", default=False)
    supplementary: tuple[str, ...] = option(
        "Carry these columns, and relate them to each component.", default=(), metavar="NAMES"
    )
    recall: int | None = option(
        "Measure what share of a row's N nearest neighbours the scores keep.", metavar="N"
    )
    parallel: bool = option("Run Horn's parallel analysis even where it is slow.", default=False)

    plot: str | None = option(
        "Draw scree, scores and biplot as PNG, SVG or PDF.", metavar="FILE", group=_DRAWING
    )
    report: str | None = option("Write one offline HTML page.", metavar="FILE", group=_DRAWING)
    figure: FigureKind | None = option(
        "Draw only this, for print: the rows (scores), the shares (scree), rows and columns (biplot), the"
        " columns' correlations (circle), or the columns' loadings (loadings).",
        metavar="NAME",
        group=_DRAWING,
    )
    pcs: tuple[int, int] = option(
        "The two components to draw.", default=(1, 2), metavar="A,B", as_text=True, group=_DRAWING
    )
    color_by: str | None = option("Colour the rows by this label.", metavar="LABEL", group=_DRAWING)
    shape_by: str | None = option("Mark the rows by this label.", metavar="LABEL", group=_DRAWING)
    ellipses: bool = option("Outline 95% of each colour's rows.", default=False, group=_DRAWING)
    figure_size: tuple[float, float] | None = option(
        "The printed size, in mm, cm or in.", metavar="85x85mm", as_text=True, group=_DRAWING
    )
    title: str | None = option("Put this above the figure.", metavar="TEXT", group=_DRAWING)
    pixels: tuple[int, int] | None = option(
        "Draw the components as pictures of this width and height.",
        metavar="28x28",
        as_text=True,
        group=_DRAWING,
    )

    def __post_init__(self) -> None:
        self._require_plot_name("plot")
        self._parse_texts("supplementary")
        self._require_whole("recall", 1)
        if self.correlations:
            self._set("loadings", True)
        if isinstance(self.pcs, str):
            self._parse_pair("pcs", ",", "two different numbers such as 2,3")
            if self.pcs[0] == self.pcs[1]:
                self._refuse("pcs", "two different numbers such as 2,3")
        if isinstance(self.pixels, str):
            self._parse_pair("pixels", "[x×]", "a width and a height such as 28x28")
        if isinstance(self.figure_size, str):
            self._parse_figure_size(self.figure_size)
        self._require_something_to_draw()

    def _parse_pair(self, name: str, between: str, expectation: str) -> None:
        parts = re.fullmatch(
            rf" *([1-9]\d{{0,5}}) *{between} *([1-9]\d{{0,5}}) *", getattr(self, name).lower()
        )
        if parts is None:
            self._refuse(name, expectation)
        self._set(name, (int(parts[1]), int(parts[2])))

    def _parse_figure_size(self, text: str) -> None:
        """To inches."""
        parts = re.fullmatch(r"(\d*\.?\d+) *[x×] *(\d*\.?\d+) *(mm|cm|in)", text.strip().lower())
        size = tuple(float(side) / _IN_AN_INCH[parts[3]] for side in parts.group(1, 2)) if parts else (0, 0)
        if not all(1.5 <= side <= 20 for side in size):
            self._refuse("figure_size", "a size such as 85x85mm, with sides of 40 to 500 mm")
        self._set("figure_size", size)

    def _require_something_to_draw(self) -> None:
        given = [
            own.name for own in fields(self) if own.metadata["group"] == _DRAWING and own.name in self.given()
        ]
        if given and not self.draws:
            raise UsageError(f"{flag(given[0])} has nothing to draw on", "add --plot or --report")
        of_rows = [name for name in given if name in ("color_by", "shape_by", "ellipses")]
        if of_rows and not self.report and self.figure in ("scree", "circle", "loadings"):
            raise UsageError(f"{flag(of_rows[0])} is for rows, which --figure {self.figure} does not show")

    @property
    def draws(self) -> bool:
        return bool(self.plot or self.report)
