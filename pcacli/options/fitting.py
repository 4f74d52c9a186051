"""What to fit, and where a fit is kept."""

from dataclasses import dataclass
from typing import Literal, get_args

from pcacli.errors import UsageError
from pcacli.options.base import Options, option
from pcacli.pca.method import Keep, Method, Rotate, Scale

Missing = Literal["exclude", "mean", "impute", "error"]
DEFAULT_VARIANCE = 0.95
FIT_OPTIONS_OF_MODELS = ("components", "missing")  # the others would change a saved fit
_PREPARING = "Preparing the values"


@dataclass(frozen=True)
class FitOptions(Options):
    """`method` and `keep` are what the solver gets of these. The others choose the steps."""

    heading = "Fitting"

    components: int | None = option("Use this many components.", "-k", metavar="N")
    variance: float | None = option(
        "Keep the fewest that reach this share (default 0.95).", metavar="F", as_text=True
    )
    scale: Scale | None = option(
        "Divide columns by their standard deviation (std, the default for tables), by nothing (none, for"
        " images and vectors), or by its root (pareto)."
    )
    no_center: bool = option("Do not subtract the means.", default=False)
    ddof: int | None = option("The divisor is n-1 (1, the default) or n (0).", metavar="1|0")
    whiten: bool = option("Give the scores variance 1.", default=False)
    rotate: Rotate | None = option(
        "Turn the kept components so that each column loads on few: at right angles (varimax), or free to"
        " correlate (promax)."
    )
    robust: bool = option("Fit the majority of the rows, so that outliers cannot hide.", default=False)
    weights: str | None = option("Weight the rows by this column.", metavar="COLUMN")
    # The list of steps has the choices.
    transform: tuple[str, ...] = option(
        "Steps to take first, in order.", default=(), metavar="A,B", group=_PREPARING
    )
    top: int | None = option("Analyse only the N columns of largest variance.", metavar="N", group=_PREPARING)
    categories: tuple[str, ...] = option(
        "Analyse these columns as categories, as FAMD does.", default=(), metavar="NAMES", group=_PREPARING
    )
    missing: Missing | None = option(
        "Leave incomplete rows out (exclude, the default), fill gaps with the column's mean (mean) or from"
        " the rest of the row (impute), or stop (error).",
        group=_PREPARING,
    )

    def __post_init__(self) -> None:
        self._require_whole("components", 1)
        self._require_whole("top", 1)
        self._parse_share_above_zero("variance")
        self._require_at_most_one("components", "variance")
        self._require_choice("ddof", (0, 1))
        self._require_choice("scale", get_args(Scale))
        self._require_choice("missing", get_args(Missing))
        self._require_choice("rotate", get_args(Rotate))
        self._parse_texts("categories")
        self._parse_texts("transform")
        self._set("transform", tuple(step.strip() for steps in self.transform for step in steps.split(",")))
        if self.weights is not None and not isinstance(self.weights, str):
            raise UsageError(
                "weights must be a column's name", "put them into the table, and name that column"
            )
        if self.categories:
            self._require_room_for_categories()

    def _require_room_for_categories(self) -> None:
        if self.scale not in (None, "std") or self.no_center:
            raise UsageError(
                "--categories needs centred, standardised columns", "leave out --scale and --no-center"
            )
        if self.robust:
            raise UsageError("--robust would take a rare category for an outlier", "give one of the two")

    @property
    def method(self) -> Method:
        return Method(
            scale=self.scale or "std",  # a fit puts in its source's own default first
            centred=not self.no_center,
            ddof=1 if self.ddof is None else self.ddof,
            whiten=self.whiten,
        )

    @property
    def keep(self) -> Keep:
        if self.components:
            return Keep(least=self.components)
        return Keep(share=self.variance or DEFAULT_VARIANCE)


@dataclass(frozen=True)
class ModelOptions(Options):
    heading = "Models"

    model: str | None = option("Use this saved fit.", metavar="FILE")
    save_model: str | None = option("Save the fit as JSON.", metavar="FILE")
