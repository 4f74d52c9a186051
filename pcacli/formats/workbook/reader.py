"""A workbook's sheet, read by the same rules as the CSV file that it would be saved as."""

import csv
import io
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from typing import Any

from pcacli.data.source import Source
from pcacli.errors import Note, PcaError, decoding, listing
from pcacli.formats.csv.reader import Hints, open_text
from pcacli.formats.workbook.sheets import Book, Rows
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input
from pcacli.system.memory import require_proportion

_ENOUGH_COLUMNS = 2  # a cover sheet may well have one column of numbers


def open_workbook(input: Input, reading: ReadOptions, hints: Hints) -> Source:
    """The sheet asked for, or else the first visible one with a table of numbers."""
    hint = "an xlsx, xls or ods file is expected; unpack any other archive first"
    with decoding("the workbook", hint), input.seekable() as stream:
        book = Book(stream, input.size)
        if reading.sheet is None:
            sheet, rows = _first_table(book)
        else:
            sheet = _named(str(reading.sheet), book.sheets)
            rows = book.rows(sheet)
    has_fractions = any(
        type(cell) is float and not cell.is_integer() for row in rows.values() for cell in row
    )
    decimal = reading.decimal or ("." if has_fractions else None)
    content = _csv(rows, decimal or ".", hints.keep_tail, input.size)
    as_csv = replace(reading, delimiter=",", encoding="utf-8", decimal=decimal, quotes=True)
    source = open_text(Input(input.name, content), as_csv, hints)
    source.form = source.form.replace("comma-separated", f"sheet '{sheet}'")
    if len(book.sheets) > 1 and reading.sheet is None:
        sheets = [name if name in book.visible else f"{name} (hidden)" for name in book.sheets]
        text = f"read '{sheet}' of the sheets {listing(sheets)} (see --sheet)"
        source.notes.append(Note(text, warning=sheet not in book.visible))
    return source


def _first_table(book: Book) -> tuple[str, Rows]:
    """A hidden sheet is taken only where no visible one has a column of numbers."""
    chosen, best = ("", Rows()), -1
    for sheet in sorted(book.sheets, key=lambda name: name not in book.visible):
        if best == _ENOUGH_COLUMNS or (best > 0 and sheet not in book.visible):
            break
        rows = book.rows(sheet)
        counts = sorted(sum(map(_is_number, row)) for row in islice(rows.values(), 1000))
        columns = min(counts[-2], _ENOUGH_COLUMNS) if len(counts) > 1 else 0
        if columns > best:
            chosen, best = (sheet, rows), columns
    return chosen


def _named(sheet: str, sheets: list[str]) -> str:
    if sheet in sheets:
        return sheet
    if sheet.isdecimal() and 1 <= int(sheet) <= len(sheets):
        return sheets[int(sheet) - 1]
    raise PcaError(f"there is no sheet '{sheet}'", f"the sheets are {listing(sheets, 12)}")


def _is_number(cell: Any) -> bool:
    return type(cell) in (int, float) or (isinstance(cell, str) and cell.strip("-,.0123456789") == "" != cell)


def _csv(rows: Rows, decimal: str, keep_empty_rows: bool, stored: int) -> bytes:
    """Each row is on the line of its own number."""
    margin = min((next(at for at, cell in enumerate(row) if cell != "") for row in rows.values()), default=0)
    width = max(map(len, rows.values()), default=0) - margin
    height = max(rows, default=-1) + 1
    require_proportion(width * (height if keep_empty_rows else len(rows)), stored)
    require_proportion(sum(len(cell) for row in rows.values() for cell in row if type(cell) is str), stored)
    text = io.StringIO()
    writer = csv.writer(text)
    for number in range(height):
        cells = [_as_saved(cell, decimal) for cell in rows.get(number, [])[margin:]]
        writer.writerow(cells + [""] * (width - len(cells)) if cells or keep_empty_rows else [])
    return text.getvalue().encode()


def _as_saved(cell: Any, decimal: str) -> Any:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else repr(cell).replace(".", decimal)
    return cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell
