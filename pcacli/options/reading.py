"""How to read a table."""

import codecs
import re
from dataclasses import dataclass
from typing import Literal, get_args

from pcacli.errors import UsageError
from pcacli.options.base import Options, option

Below = Literal["half", "zero", "limit", "missing"]
Suspects = Literal["error", "drop", "keep"]
_LAYOUT = "Where the table is, and how it is written"
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_LINE_RANGE = r"([1-9][0-9]{0,17})?\.\.([1-9][0-9]{0,17})?"


@dataclass(frozen=True)
class ReadOptions(Options):
    heading = "Choosing columns, rows and cells"

    label: tuple[str, ...] = option(
        "Copy these columns to the output, and do not analyse them: A,B or A..B or 'A*'.",
        default=(),
        metavar="NAMES",
    )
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
    metadata: str | None = option("Join this sample sheet, by the first label.", metavar="FILE")
    delimiter: str | None = option(
        "The field separator, or 'tab' or 'space'.", "-d", metavar="CHAR", group=_LAYOUT
    )
    decimal: str | None = option("The decimal mark: '.' or ','.", metavar="CHAR", group=_LAYOUT)
    encoding: str | None = option("The text encoding, such as latin-1.", metavar="NAME", group=_LAYOUT)
    header: bool | None = option(
        "The first row is, or is not, the header.", "--header/--no-header", group=_LAYOUT
    )
    quotes: bool | None = option(
        "Quotes enclose cells (--quotes), or are ordinary text (--no-quotes).",
        "--quotes/--no-quotes",
        group=_LAYOUT,
    )
    skip: int = option("Skip this many lines first.", default=0, metavar="N", group=_LAYOUT)
    table: int | None = option("Take the Nth table of the file or sheet.", metavar="N", group=_LAYOUT)
    header_row: int | None = option("Line N holds the names.", metavar="N", group=_LAYOUT)
    lines: str | None = option("Only these lines hold data: A..B, A.. or ..B.", metavar="A..B", group=_LAYOUT)
    sheet: str | None = option(
        "The workbook's sheet, by name or number from 1.", metavar="NAME", group=_LAYOUT
    )
    bands: bool = option("Take an image as pixels by bands.", default=False)
    stack: bool = option("Take the files as the bands of one image.", default=False)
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
