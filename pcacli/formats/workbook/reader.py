"""A workbook's sheet, read by the same rules as the CSV file that it would be saved as."""

import csv
import io
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from typing import Any

from pcacli.data.source import Source
from pcacli.errors import Note, PcaError, decoding, listing
from pcacli.formats.csv.blocks import CsvSource
from pcacli.formats.csv.reader import read as read_csv
from pcacli.formats.format import Expectation
from pcacli.formats.workbook.sheets import Book, SheetRows
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input
from pcacli.system.memory import require_proportion

_ENOUGH_COLUMNS = 2  # a cover sheet may well have one column of numbers
# A line break within a cell would move each later row off its own number. Unicode keeps these two free.
_STAND_INS = {"\ufdd0": "\n", "\ufdd1": "\r"}
_TO_STAND_INS = str.maketrans({line_break: stand_in for stand_in, line_break in _STAND_INS.items()})


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    """The sheet asked for, or else the first visible one with a table of numbers."""
    hint = "an xlsx, xls or ods file is expected; unpack any other archive first"
    with decoding("the workbook", hint), input.seekable() as stream:
        book = Book(stream, input.size)
        if options.sheet is None:
            sheet, rows = _first_table(book)
        else:
            sheet = _find_sheet(str(options.sheet), book.sheets)
            rows = book.rows(sheet)
    decimal = options.decimal
    if decimal is None and _has_fractions(rows):
        decimal = "."
    content = _as_csv(rows, decimal or ".", expected.are_scores, input.size)
    csv_options = replace(options, delimiter=",", encoding="utf-8", decimal=decimal, quotes=True)
    source = read_csv(Input(input.name, content), csv_options, expected)
    source.has_separator = False
    if isinstance(source, CsvSource) and not content.isascii():
        _restore_line_breaks(source)
    source.form = source.form.replace("comma-separated", f"sheet '{sheet}'")
    if len(book.sheets) > 1 and options.sheet is None:
        sheets = [name if name in book.visible else f"{name} (hidden)" for name in book.sheets]
        text = f"read '{sheet}' of the sheets {listing(sheets)} (see --sheet)"
        source.notes.append(Note(text, warning=sheet not in book.visible))
    return source


def _restore_line_breaks(source: CsvSource) -> None:
    def restored(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(text.translate(str.maketrans(_STAND_INS)).strip() for text in texts)

    source.names = restored(source.names)
    source.marked_labels = restored(source.marked_labels)
    source.repeated = frozenset(restored(source.repeated))
    source.annotations = list(map(restored, source.annotations))
    source.stand_ins = _STAND_INS


def _first_table(book: Book) -> tuple[str, SheetRows]:
    """A hidden sheet is taken only where no visible one has a column of numbers."""
    chosen = ("", SheetRows())
    most_columns = -1
    visible_first = sorted(book.sheets, key=lambda name: name not in book.visible)
    for sheet in visible_first:
        if most_columns == _ENOUGH_COLUMNS or (most_columns > 0 and sheet not in book.visible):
            break
        rows = book.rows(sheet)
        columns = min(_columns_of_numbers(rows), _ENOUGH_COLUMNS)
        if columns > most_columns:
            chosen = (sheet, rows)
            most_columns = columns
    return chosen


def _columns_of_numbers(rows: SheetRows) -> int:
    """As many as two of the first rows have."""
    counts = sorted(sum(map(_is_number, row)) for row in islice(rows.values(), 1000))
    return counts[-2] if len(counts) > 1 else 0


def _is_number(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell != "" and cell.strip("-,.0123456789") == ""
    return type(cell) in (int, float)


def _find_sheet(name_or_number: str, sheets: list[str]) -> str:
    if name_or_number in sheets:
        return name_or_number
    if name_or_number.isdecimal() and 1 <= int(name_or_number) <= len(sheets):
        return sheets[int(name_or_number) - 1]
    raise PcaError(f"there is no sheet '{name_or_number}'", f"the sheets are {listing(sheets, 12)}")


def _has_fractions(rows: SheetRows) -> bool:
    return any(type(cell) is float and not cell.is_integer() for row in rows.values() for cell in row)


def _as_csv(rows: SheetRows, decimal: str, keep_empty_rows: bool, stored: int) -> bytes:
    """Each row is on the line of its own number. Empty columns on the left are left out."""
    margin = min(map(_first_filled, rows.values()), default=0)
    width = max(map(len, rows.values()), default=0) - margin
    height = max(rows, default=-1) + 1
    require_proportion(width * (height if keep_empty_rows else len(rows)), stored)
    require_proportion(sum(len(cell) for row in rows.values() for cell in row if type(cell) is str), stored)
    text = io.StringIO()
    writer = csv.writer(text)
    for number in range(height):
        cells = [_as_saved(cell, decimal) for cell in rows.get(number, [])[margin:]]
        if cells or keep_empty_rows:
            cells += [""] * (width - len(cells))
        writer.writerow(cells)
    return text.getvalue().encode()


def _first_filled(row: list[Any]) -> int:
    return next(at for at, cell in enumerate(row) if cell != "")


def _as_saved(cell: Any, decimal: str) -> Any:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else repr(cell).replace(".", decimal)
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date()
    if isinstance(cell, str) and ("\n" in cell or "\r" in cell):
        return cell.strip() if _is_number(cell.strip()) else cell.translate(_TO_STAND_INS)
    return cell
