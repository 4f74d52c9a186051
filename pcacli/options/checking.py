"""check's own options."""

from dataclasses import dataclass

from pcacli.options.base import Options, option

DEFAULT_TOLERANCE = 0.1


@dataclass(frozen=True)
class CheckOptions(Options):
    heading = "Checking"

    level: float = option("The confidence level of the limits.", default=0.99, metavar="F", as_text=True)
    tolerance: float | None = option(
        "How far a share or a distribution may move (default 0.1).", metavar="F", as_text=True
    )
    max_share: float | None = option(
        "Fail when more than this share of the rows is flagged. By default that is over 0.05 and beyond"
        " chance, or over 0.25 without --model.",
        metavar="F",
        as_text=True,
    )
    verdict: str | None = option("Write the verdict and its findings as JSON.", metavar="FILE")
    plot: str | None = option("Draw SPE against T² as PNG, SVG or PDF.", metavar="FILE")

    def __post_init__(self) -> None:
        self._parse_share("level")
        self._parse_share("tolerance")
        self._parse_share("max_share")
        self._require_plot_name("plot")
        if not 0 < self.level < 1:
            self._refuse("level", "between 0 and 1")
