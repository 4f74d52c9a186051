"""The groups of options, each declared once. The command line and the Python API are built from them."""

import codecs
import math
import re
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, ClassVar, Literal, NoReturn, get_args

from pcacli.errors import UsageError
from pcacli.pca.method import Keep, Method, Scale

Missing = Literal["exclude", "mean", "impute", "error"]
Below = Literal["half", "zero", "limit", "missing"]
Suspects = Literal["error", "drop", "keep"]
TextFormat = Literal["text", "csv", "tsv", "json"]

DEFAULT_VARIANCE = 0.95
DEFAULT_PSNR = 35.0
DEFAULT_TOLERANCE = 0.1
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_LINE_RANGE = r"([1-9][0-9]{0,17})?\.\.([1-9][0-9]{0,17})?"
_SIZE_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}


def option(
    text: str, *flags: str, default: Any = None, metavar: str | None = None, as_text: bool = False
) -> Any:
    """A field with its help text. With `as_text`, the command line hands it over unparsed."""
    metadata = {"help": text, "flags": flags, "metavar": metavar, "as_text": as_text}
    return field(default=default, metadata=metadata)


def flag(name: str) -> str:
    """An option's name as it is typed."""
    return "--" + name.replace("_", "-")


class Options:
    """A group of options, with the checks and conversions that the groups share."""

    title: ClassVar[str]  # of the group in --help

    def given(self) -> list[str]:
        """The names of the options that differ from their defaults."""
        declared = fields(self)  # type: ignore[arg-type]
        return [option.name for option in declared if getattr(self, option.name) != option.default]

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    def _refuse(self, name: str, expectation: str) -> NoReturn:
        raise UsageError(f"{flag(name)} must be {expectation}, not {getattr(self, name)!r}")

    def _require_whole(self, name: str, least: int) -> None:
        value = getattr(self, name)
        if value is None:
            return
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
            self._refuse(name, f"a whole number from {least}")

    def _require_choice(self, name: str, choices: tuple[Any, ...]) -> None:
        if getattr(self, name) not in (None, *choices):
            self._refuse(name, " or ".join(map(repr, choices)))

    def _require_at_most_one(self, *names: str) -> None:
        given = [flag(name) for name in names if getattr(self, name) is not None]
        if len(given) > 1:
            raise UsageError(f"{given[0]} and {given[1]} cannot be used together", "give one of them")

    def _require_plot_name(self, name: str) -> None:
        path = getattr(self, name)
        if path is not None and not path.lower().endswith((".png", ".svg", ".pdf")):
            self._refuse(name, "a .png, .svg or .pdf")

    def _parse_share(self, name: str) -> None:
        value = getattr(self, name)
        if value is None:
            return
        text = str(value).strip()
        try:
            share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except ValueError:
            share = math.nan
        if not 0 <= share <= 1:
            self._refuse(name, "a share such as 0.9 or 90%")
        self._set(name, share)

    def _parse_share_above_zero(self, name: str) -> None:
        self._parse_share(name)
        if getattr(self, name) == 0:
            self._refuse(name, "above 0")

    def _parse_texts(self, name: str) -> None:
        """From Python, one value may come without a list around it."""
        value = getattr(self, name)
        if value is None:
            value = []
        elif isinstance(value, str) or not hasattr(value, "__iter__"):
            value = [value]
        self._set(name, tuple(map(str, value)))


@dataclass(frozen=True)
class ReadOptions(Options):
    title = "Reading"

    label: tuple[str, ...] = option("Carry these columns: A,B or A..B or 'A*'.", default=(), metavar="NAMES")
    exclude: tuple[str, ...] = option("Drop these columns.", default=(), metavar="NAMES")
    columns: tuple[str, ...] = option("Analyse only these columns.", default=(), metavar="NAMES")
    exclude_rows: tuple[str, ...] = option(
        "Drop the file's rows whose first label is one of these.", default=(), metavar="NAMES"
    )
    na: tuple[str, ...] = option("Also take this text or number as missing.", default=(), metavar="TEXT")
    flags: bool = option("Read a flagged number, such as '125 b', as the number.", default=False)
    below: Below | None = option("What '<0.05' is: half of that limit, 0, the limit, or missing.")
    suspects: Suspects | None = option(
        "Stop at fill codes, totals and repeated headers (the default), drop them, or analyse them."
    )
    transpose: bool = option("The columns are the samples.", default=False)
    delimiter: str | None = option("The field separator, or 'tab' or 'space'.", "-d", metavar="CHAR")
    decimal: str | None = option("The decimal mark: '.' or ','.", metavar="CHAR")
    encoding: str | None = option("The text encoding, such as latin-1.", metavar="NAME")
    header: bool | None = option("The first row is, or is not, the header.", "--header/--no-header")
    quotes: bool | None = option(
        "Quotes enclose cells, even lines that look like rows; or they are only text.", "--quotes/--no-quotes"
    )
    skip: int = option("Skip this many lines first.", default=0, metavar="N")
    table: int | None = option("Take the Nth table of the file or sheet.", metavar="N")
    header_row: int | None = option("Line N holds the names.", metavar="N")
    lines: str | None = option("Only these lines hold data: A..B, A.. or ..B.", metavar="A..B")
    sheet: str | None = option("The workbook's sheet, by name or number from 1.", metavar="NAME")
    bands: bool = option("Take an image as pixels by bands.", default=False)
    grey: bool = option("Turn a colour image grey first.", default=False)

    def __post_init__(self) -> None:
        for name in ("label", "exclude", "columns", "exclude_rows", "na"):
            self._parse_texts(name)
        if self.delimiter is not None:
            self._parse_delimiter(self.delimiter)
        if self.encoding is not None:
            self._parse_encoding(self.encoding)
        self._require_choice("decimal", (".", ","))
        self._require_choice("below", get_args(Below))
        self._require_choice("suspects", get_args(Suspects))
        self._require_whole("skip", 0)
        self._require_whole("table", 1)
        self._require_whole("header_row", 1)
        self._require_at_most_one("table", "header_row")
        if self.lines is not None:
            self._require_line_range()
        if self.header_row is not None:
            self._require_room_for_header(self.header_row)

    @property
    def line_range(self) -> tuple[int | None, int | None]:
        """The first and the last line that --lines allows."""
        first, last = (self.lines or "..").split("..")
        return int(first) if first else None, int(last) if last else None

    def _require_line_range(self) -> None:
        if not isinstance(self.lines, str) or not re.fullmatch(_LINE_RANGE, self.lines):
            self._refuse("lines", "a range of lines such as 7..40, 7.. or ..40")
        first, last = self.line_range
        if first and last and first > last:
            self._refuse("lines", "a range that starts before it ends")

    def _require_room_for_header(self, line: int) -> None:
        if self.header is False:
            raise UsageError("--header-row and --no-header cannot be used together", "give one of them")
        if line <= self.skip:
            raise UsageError("--skip passes over the line that --header-row names", "leave out --skip")
        _, last = self.line_range
        if last and last <= line:
            raise UsageError("--lines ends before any line below --header-row", "both count from the top")

    def _parse_delimiter(self, text: str) -> None:
        mark = _DELIMITER_NAMES.get(text.lower(), text)
        if len(mark.encode()) != 1 or mark in '"\r\n':
            self._refuse("delimiter", "one ASCII character")
        self._set("delimiter", mark)

    def _parse_encoding(self, name: str) -> None:
        try:
            "a".encode(name)
        except LookupError, ValueError:
            self._refuse("encoding", "a text encoding such as utf-8 or latin-1")
        self._set("encoding", codecs.lookup(name).name)


@dataclass(frozen=True)
class FitOptions(Options):
    """`method` and `keep` are what the solver gets of these. The others choose the steps."""

    title = "Fitting"

    components: int | None = option("Keep this many components.", "-k", metavar="N")
    variance: float | None = option(
        "Keep the fewest that reach this share (default 0.95).", metavar="F", as_text=True
    )
    scale: Scale | None = option("What to divide columns by (default std; none for images).")
    no_center: bool = option("Do not subtract the means.", default=False)
    ddof: int | None = option("The divisor is n-1 (1, the default) or n (0).", metavar="1|0")
    whiten: bool = option("Give the scores variance 1.", default=False)
    transform: str | None = option("What to do to the values first.")  # the list of steps has the choices
    top: int | None = option("Analyse only the N columns of largest variance.", metavar="N")
    missing: Missing | None = option("What to do about missing values (default exclude).")

    def __post_init__(self) -> None:
        self._require_whole("components", 1)
        self._require_whole("top", 1)
        self._parse_share_above_zero("variance")
        self._require_at_most_one("components", "variance")
        self._require_choice("ddof", (0, 1))
        self._require_choice("scale", get_args(Scale))
        self._require_choice("missing", get_args(Missing))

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
    title = "Models"

    model: str | None = option("Use this saved fit instead of fitting.", metavar="FILE")
    save_model: str | None = option("Save the fit as JSON.", metavar="FILE")


@dataclass(frozen=True)
class WriteOptions(Options):
    title = "Writing"

    output: str | None = option("Write here; the suffix picks the format.", "-o", metavar="FILE")
    out_dir: str | None = option("Write one output for each input into this folder.", metavar="DIR")
    to: str | None = option(
        "The format under --out-dir, such as tsv, parquet, png or pcai.", metavar="SUFFIX"
    )
    decimals: int | None = option("Round numbers to this many decimals.", metavar="N")
    quiet: bool = option("Print only warnings and errors on standard error.", "-q", default=False)

    def __post_init__(self) -> None:
        self._require_whole("decimals", 0)
        self._require_at_most_one("output", "out_dir")
        self._require_at_most_one("output", "to")


@dataclass(frozen=True)
class RunOptions(Options):
    title = "Running"

    combine: bool = option("Treat all inputs as one data set.", default=False)
    cluster: str | None = option("Run on the Dask scheduler at this address.", metavar="ADDRESS")


@dataclass(frozen=True)
class ExplainOptions(Options):
    title = "Explaining"

    format: TextFormat | None = option("How to print the result (default text, or by the suffix of -o).")
    loadings: bool = option("Print each column's weight in each component.", default=False)
    correlations: bool = option("Print correlations with the components, not weights.", default=False)
    parallel: bool = option("Add Horn's parallel analysis (seeded).", default=False)
    plot: str | None = option("Draw scree, scores and biplot as PNG, SVG or PDF.", metavar="FILE")
    color_by: str | None = option("Colour the scores by this label.", metavar="LABEL")
    report: str | None = option("Write one offline HTML page.", metavar="FILE")

    def __post_init__(self) -> None:
        self._require_plot_name("plot")
        if self.color_by and not self.draws:
            raise UsageError("--color-by has nothing to colour", "add --plot or --report")
        if self.correlations:
            self._set("loadings", True)

    @property
    def draws(self) -> bool:
        return bool(self.plot or self.report)


@dataclass(frozen=True)
class CheckOptions(Options):
    title = "Checking"

    level: float = option("The confidence level of the limits.", default=0.99, metavar="F", as_text=True)
    tolerance: float | None = option(
        "How far a share or a distribution may move (default 0.1).", metavar="F", as_text=True
    )
    max_share: float | None = option(
        "Fail when a larger share is flagged (default 0.05 and beyond chance; 0.25 with no --model).",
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


@dataclass(frozen=True)
class CompressOptions(Options):
    title = "Compressing"

    components: int | None = option("Keep this many components.", "-k", metavar="N")
    variance: float | None = option("Keep the fewest that reach this share.", metavar="F", as_text=True)
    psnr: float | None = option("Reach at least this PSNR (default 35).", metavar="DB")
    size: int | None = option(
        "Fit a .pcai archive into this size, such as 40kB.", metavar="SIZE", as_text=True
    )
    compare: tuple[int, ...] | None = option(
        "Draw a sheet of these k, such as 5,10,25.", metavar="KS", as_text=True
    )
    patch: int | None = option("Take N by N tiles as the samples, not pixel rows.", metavar="N")
    grey: bool = option("Turn a colour image grey first.", default=False)
    format: Literal["text", "json"] = option("How to print the report.", default="text")

    def __post_init__(self) -> None:
        self._require_at_most_one("components", "variance", "psnr", "size", "compare")
        self._require_whole("components", 1)
        self._require_whole("patch", 1)
        self._parse_share_above_zero("variance")
        if self.psnr is not None and not 0 < self.psnr < math.inf:
            self._refuse("psnr", "a number above 0")
        if isinstance(self.size, str):
            self._parse_size(self.size)
        if isinstance(self.compare, str):
            self._parse_counts(self.compare)

    def _parse_size(self, text: str) -> None:
        parts = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) *((?:[kmg]i?)?)b?", text.strip().lower())
        if parts is None:
            self._refuse("size", "a size such as 40000, 40kB or 1.5MB")
        number, unit = parts.groups()
        self._set("size", int(round(float(number) * _SIZE_UNITS[unit], 3)))

    def _parse_counts(self, text: str) -> None:
        if not re.fullmatch(r" *[1-9]\d* *(, *[1-9]\d* *){0,23}", text):
            self._refuse("compare", "up to 24 counts such as 5,10,25")
        self._set("compare", tuple(map(int, text.split(","))))
