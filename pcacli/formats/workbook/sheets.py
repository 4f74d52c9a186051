"""The cells of a workbook's sheets."""

import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from pcacli.formats.workbook.guards import is_costly_xlsx, without_long_gaps
from pcacli.system.memory import require_proportion

# The rows that hold anything, by their numbers from 0, each up to its last value.
SheetRows = dict[int, list[Any]]


class Book:
    """An opened workbook. Calamine reads it, unless that would cost far more memory than it should."""

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream = stream
        self._is_costly = False
        if stream.read(2) == b"PK":
            with zipfile.ZipFile(stream) as archive:
                require_proportion(sum(part.file_size for part in archive.infolist()), size)
                self._is_costly = is_costly_xlsx(archive)
                if "content.xml" in archive.namelist():
                    stream = without_long_gaps(archive, size)
        stream.seek(0)
        self._book = CalamineWorkbook.from_filelike(stream)
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible = {sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible}

    def rows(self, sheet: str) -> SheetRows:
        if self._is_costly:
            return _filled_rows(self._stream_rows(sheet))
        cells = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
        return _filled_rows(cells.iter_rows() if cells.height else [])

    def _stream_rows(self, name: str) -> Iterator[list[Any]]:
        """Ten times as slow as calamine, but in memory that follows what the sheet holds."""
        from openpyxl import load_workbook

        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not read
            sheet = load_workbook(self._stream, read_only=True, data_only=True, keep_links=False)[name]
            sheet.reset_dimensions()
            for row in sheet.iter_rows():
                yield ["" if cell.value is None else _value(cell) for cell in row]


def _value(cell: Any) -> Any:
    """As calamine gives it."""
    from openpyxl.utils.escape import unescape

    if cell.data_type == "e":
        return ""
    return unescape(cell.value) if cell.data_type == "s" and "_x" in cell.value else cell.value


def _filled_rows(rows: Iterable[Sequence[Any]]) -> SheetRows:
    """A cell of only blanks holds nothing."""
    filled = SheetRows()
    for number, row in enumerate(rows):
        if row.count("") == len(row):
            continue
        cells = list(row)
        while cells and isinstance(cells[-1], str) and not cells[-1].strip():
            cells.pop()
        if cells:
            filled[number] = cells
    return filled
