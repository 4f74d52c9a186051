"""A workbook's sheet, read by the same rules as the CSV file that it would be saved as."""

import csv
import io
from dataclasses import replace
from datetime import datetime, time
from typing import Any

import pandas as pd

from pcacli.errors import Note, PcaError, decoding, listing
from pcacli.settings import Reading
from pcacli.system.inputs import Input
from pcacli.tables.source import Source
from pcacli.tables.text.opening import Hints, open_text


def open_workbook(input: Input, reading: Reading, hints: Hints) -> Source:
    """The sheet asked for, or else the first with a table of numbers."""
    hint = "an xlsx, xls or ods file is expected; unpack any other archive first"
    with decoding("the workbook", hint), input.seekable() as stream, pd.ExcelFile(stream, "calamine") as book:
        sheets = list(book.sheet_names)
        chosen, best = ("", list[list[Any]]()), -1
        for sheet in sheets if reading.sheet is None else [_named(str(reading.sheet), sheets)]:
            rows = book.parse(sheet, header=None, dtype=object, na_filter=False).to_numpy().tolist()
            counts = sorted(sum(map(_is_number, row)) for row in rows[:1000])
            if (columns := min(counts[-2], 2) if len(counts) > 1 else 0) > best:
                chosen, best = (sheet, rows), columns
            if best == 2:  # a cover sheet may well have one column of numbers
                break
    sheet, rows = chosen
    has_fractions = any(isinstance(cell, float) for row in rows for cell in row)
    decimal = reading.decimal or ("." if has_fractions else None)
    as_csv = replace(reading, delimiter=",", encoding="utf-8", decimal=decimal)
    source = open_text(Input(input.name, _csv(rows, decimal or ".", hints.keep_tail)), as_csv, hints)
    source.form = source.form.replace("comma-separated", f"sheet '{sheet}'")
    if len(sheets) > 1 and reading.sheet is None:
        source.notes.append(Note(f"read '{sheet}' of the sheets {listing(sheets)} (see --sheet)"))
    return source


def _named(sheet: str, sheets: list[str]) -> str:
    if sheet in sheets:
        return sheet
    if sheet.isdecimal() and 1 <= int(sheet) <= len(sheets):
        return sheets[int(sheet) - 1]
    raise PcaError(f"there is no sheet '{sheet}'", f"the sheets are {listing(sheets, 12)}")


def _is_number(cell: Any) -> bool:
    return type(cell) in (int, float) or (isinstance(cell, str) and cell.strip("-,.0123456789") == "" != cell)


def _csv(rows: list[list[Any]], decimal: str, keep_empty_rows: bool) -> bytes:
    margin = min(
        (next(i for i, cell in enumerate(row) if cell != "") for row in rows if set(row) != {""}), default=0
    )
    text = io.StringIO()
    csv.writer(text).writerows(
        [_as_saved(cell, decimal) for cell in row[margin:]] if keep_empty_rows or set(row) != {""} else []
        for row in rows
    )
    return text.getvalue().encode()


def _as_saved(cell: Any, decimal: str) -> Any:
    if isinstance(cell, float):
        return repr(cell).replace(".", decimal)
    return cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell
