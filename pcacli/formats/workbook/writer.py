"""Results to an xlsx file."""

import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain
from typing import IO, Any

from pcacli.data import arrow
from pcacli.data.result import Result, as_columns
from pcacli.errors import PcaError
from pcacli.formats.format import RowWriter
from pcacli.system.spool import using_temporary_space

Row = Sequence[Any]

_LIMITS = "1,048,576 rows, 16,384 columns and 32,767 characters in a cell"


class Writer(RowWriter):
    def encode(self, result: Result) -> list[Row]:
        labels = [arrow.as_text(label) for label in result.labels]
        columns = as_columns([result._replace(labels=labels, values=result.values.astype(float))])
        return list(zip(*(column.to_pylist() for column in columns), strict=True))

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[list[Row]]) -> None:
        write_sheets(stream, {"Sheet1": chain([names], chain.from_iterable(encoded))})


def write_sheets(
    stream: IO[bytes], sheets: Mapping[str, Iterable[Row]], is_for_reading: bool = False
) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as scratch:
        path = f"{scratch}/book.xlsx"
        settings = {"constant_memory": True, "tmpdir": scratch, "nan_inf_to_errors": True}
        book = xlsxwriter.Workbook(path, settings)
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes on every run
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if is_for_reading:
                sheet.set_column(0, 0, 26)
                sheet.set_column(1, 60, 13)
                sheet.freeze_panes(1, 1)
            _fill(sheet, rows)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            with using_temporary_space():
                raise error.args[0] from error
        with open(path, "rb") as packed:
            shutil.copyfileobj(packed, stream)


def _fill(sheet: Any, rows: Iterable[Row]) -> None:
    sheet.add_write_handler(str, _write_as_text)
    for number, row in enumerate(rows):
        if all(cell is None for cell in row):
            row = ["NA"] * len(row)  # or the sheet would not keep it as a row
        is_refused = sheet.write_row(number, 0, row)
        if is_refused:
            raise PcaError(f"a sheet holds at most {_LIMITS}", "write .csv or .parquet instead")


def _write_as_text(sheet: Any, *cell: Any) -> int:
    """Never as a formula or a link."""
    return sheet.write_string(*cell)
