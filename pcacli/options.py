"""Every option, declared once. The command line and the Python API are both built from these classes."""

import codecs
import math
import re
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, Literal, get_args

from pcacli.errors import UsageError

Scale = Literal["std", "none", "pareto"]
Transform = Literal["log1p", "snv"]
Missing = Literal["exclude", "mean", "impute", "error"]
TextFormat = Literal["text", "csv", "tsv", "json"]

DEFAULT_VARIANCE = 0.95
DEFAULT_PSNR = 35.0
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_SIZE_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}


def option(text: str, *flags: str, default: Any = None, value: str | None = None, typed: Any = None) -> Any:
    """A field with its help text. `value` names the argument, and `typed` is its type on the command line."""
    return field(default=default, metadata={"help": text, "flags": flags, "value": value, "typed": typed})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


class Options:
    """Checks and conversions that the option groups share."""

    def given(self) -> list[str]:
        """The names of the options that differ from their defaults."""
        declared = fields(self)  # type: ignore[arg-type]
        return [option.name for option in declared if getattr(self, option.name) != option.default]

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    def _require(self, name: str, holds: bool, expectation: str) -> None:
        if not holds:
            raise UsageError(f"{flag(name)} must be {expectation}, not {getattr(self, name)!r}")

    def _whole(self, name: str, least: int) -> None:
        if (value := getattr(self, name)) is not None:
            self._require(name, _is_whole(value) and value >= least, f"a whole number from {least}")

    def _choice(self, name: str, choices: tuple[Any, ...]) -> None:
        self._require(name, getattr(self, name) in (None, *choices), " or ".join(map(repr, choices)))

    def _share(self, name: str) -> None:
        if (value := getattr(self, name)) is not None:
            text = str(value).strip()
            try:
                share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
            except ValueError:
                share = math.nan
            self._require(name, 0 <= share <= 1, "a share such as 0.9 or 90%")
            self._set(name, share)

    def _at_most_one(self, *names: str) -> None:
        if len(both := [flag(name) for name in self.given() if name in names]) > 1:
            raise UsageError(f"{both[0]} and {both[1]} cannot be used together", "give one of them")


@dataclass(frozen=True)
class ReadOptions(Options):
    title = "Reading"

    label: tuple[str, ...] = option("Carry these columns: names, A,B or A..B.", default=(), value="NAMES")
    exclude: tuple[str, ...] = option("Drop these columns.", default=(), value="NAMES")
    columns: tuple[str, ...] = option("Analyse only these columns.", default=(), value="NAMES")
    na: tuple[str, ...] = option("Also take this text or number as missing.", default=(), value="TEXT")
    transpose: bool = option("The columns are the samples.", default=False)
    delimiter: str | None = option("The field separator, or 'tab' or 'space'.", "-d", value="CHAR")
    decimal: str | None = option("The decimal mark: '.' or ','.", value="CHAR")
    encoding: str | None = option("The text encoding, such as latin-1.", value="NAME")
    header: bool | None = option("The first row is, or is not, the header.", "--header/--no-header")
    quotes: bool | None = option(
        "Quotes enclose cells, even lines that look like rows; or they are only text.", "--quotes/--no-quotes"
    )
    skip: int = option("Skip this many lines first.", default=0, value="N")
    sheet: str | None = option("The workbook's sheet, by name or number from 1.", value="NAME")
    bands: bool = option("Take an image as pixels by bands.", default=False)
    grey: bool = option("Turn a colour image grey first.", default=False)

    def __post_init__(self) -> None:
        for name in ("label", "exclude", "columns", "na"):
            value = getattr(self, name)
            several = hasattr(value, "__iter__") and not isinstance(value, str)
            self._set(name, () if value is None else tuple(map(str, value if several else [value])))
        if self.delimiter is not None:
            self._set("delimiter", mark := _DELIMITER_NAMES.get(self.delimiter.lower(), self.delimiter))
            self._require("delimiter", len(mark.encode()) == 1 and mark not in '"\r\n', "one ASCII character")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                self._require("encoding", False, "a text encoding such as utf-8 or latin-1")
            self._set("encoding", codecs.lookup(self.encoding).name)
        self._choice("decimal", (".", ","))
        self._whole("skip", 0)


@dataclass(frozen=True)
class FitOptions(Options):
    title = "Fitting"

    components: int | None = option("Keep this many components.", "-k", value="N")
    variance: float | None = option(
        "Keep the fewest that reach this share (default 0.95).", value="F", typed=str
    )
    scale: Scale | None = option("What to divide columns by (default std; none for images).")
    no_center: bool = option("Do not subtract the means.", default=False)
    ddof: int | None = option("The divisor is n-1 (1, the default) or n (0).", value="1|0")
    whiten: bool = option("Give the scores variance 1.", default=False)
    transform: Transform | None = option("First take log(1+x), or standardise each row.")
    top: int | None = option("Analyse only the N columns of largest variance.", value="N")
    missing: Missing | None = option("What to do about missing values (default exclude).")

    def __post_init__(self) -> None:
        self._whole("components", 1)
        self._whole("top", 1)
        self._share("variance")
        self._require("variance", self.variance != 0, "above 0")
        self._at_most_one("components", "variance")
        self._choice("ddof", (0, 1))
        for name, choices in (("scale", Scale), ("transform", Transform), ("missing", Missing)):
            self._choice(name, get_args(choices))


@dataclass(frozen=True)
class ModelOptions(Options):
    title = "Models"

    model: str | None = option("Use this saved fit instead of fitting.", value="FILE")
    save_model: str | None = option("Save the fit as JSON.", value="FILE")


@dataclass(frozen=True)
class WriteOptions(Options):
    title = "Writing"

    output: str | None = option("Write here; the suffix picks the format.", "-o", value="FILE")
    out_dir: str | None = option("Write one output for each input into this folder.", value="DIR")
    to: str | None = option("The format under --out-dir, such as tsv, parquet, png or pcai.", value="SUFFIX")
    decimals: int | None = option("Round numbers to this many decimals.", value="N")
    quiet: bool = option("Print only warnings and errors on standard error.", "-q", default=False)

    def __post_init__(self) -> None:
        self._whole("decimals", 0)
        self._at_most_one("output", "out_dir")
        self._at_most_one("output", "to")


@dataclass(frozen=True)
class RunOptions(Options):
    title = "Running"

    combine: bool = option("Treat all inputs as one data set.", default=False)
    cluster: str | None = option("Run on the Dask scheduler at this address.", value="ADDRESS")


@dataclass(frozen=True)
class ExplainOptions(Options):
    title = "Explaining"

    format: TextFormat | None = option("How to print the result (default text, or by the suffix of -o).")
    loadings: bool = option("Print each column's weight in each component.", default=False)
    correlations: bool = option("Print correlations with the components, not weights.", default=False)
    parallel: bool = option("Add Horn's parallel analysis (seeded).", default=False)
    plot: str | None = option("Draw scree, scores and biplot as PNG, SVG or PDF.", value="FILE")
    color_by: str | None = option("Colour the scores by this label.", value="LABEL")
    report: str | None = option("Write one offline HTML page.", value="FILE")

    def __post_init__(self) -> None:
        if self.plot is not None:
            self._require(
                "plot", self.plot.lower().endswith((".png", ".svg", ".pdf")), "a .png, .svg or .pdf"
            )
        if self.color_by and not (self.plot or self.report):
            raise UsageError("--color-by has nothing to colour", "add --plot or --report")
        self._set("loadings", self.loadings or self.correlations)


@dataclass(frozen=True)
class CheckOptions(Options):
    title = "Checking"

    level: float = option("The confidence level of the limits.", default=0.99, value="F", typed=str)
    max_share: float = option("Exit 3 when a larger share is flagged.", default=0.25, value="F", typed=str)

    def __post_init__(self) -> None:
        self._share("level")
        self._share("max_share")
        self._require("level", 0 < self.level < 1, "between 0 and 1")


@dataclass(frozen=True)
class CompressOptions(Options):
    title = "Compressing"

    components: int | None = option("Keep this many components.", "-k", value="N")
    variance: float | None = option("Keep the fewest that reach this share.", value="F", typed=str)
    psnr: float | None = option("Reach at least this PSNR (default 35).", value="DB")
    size: int | None = option("Fit a .pcai archive into this size, such as 40kB.", value="SIZE", typed=str)
    compare: tuple[int, ...] | None = option(
        "Draw a sheet of these k, such as 5,10,25.", value="KS", typed=str
    )
    patch: int | None = option("Take N by N tiles as the samples, not pixel rows.", value="N")
    grey: bool = option("Turn a colour image grey first.", default=False)
    format: Literal["text", "json"] = option("How to print the report.", default="text")

    def __post_init__(self) -> None:
        self._at_most_one("components", "variance", "psnr", "size", "compare")
        self._whole("components", 1)
        self._whole("patch", 1)
        self._share("variance")
        self._require("variance", self.variance != 0, "above 0")
        self._require("psnr", self.psnr is None or 0 < self.psnr < math.inf, "a number above 0")
        if isinstance(self.size, str):
            size = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) *((?:[kmg]i?)?)b?", self.size.strip().lower())
            self._require("size", size is not None, "a size such as 40000, 40kB or 1.5MB")
            self._set("size", size and int(round(float(size[1]) * _SIZE_UNITS[size[2]], 3)))
        if isinstance(self.compare, str):
            counts = re.fullmatch(r" *[1-9]\d* *(, *[1-9]\d* *){0,23}", self.compare)
            self._require("compare", counts is not None, "up to 24 counts such as 5,10,25")
            self._set("compare", tuple(map(int, self.compare.split(","))))
