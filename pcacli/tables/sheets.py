"""The cells of a workbook's sheets."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from pcacli.system.memory import require_proportion

Rows = dict[int, list[Any]]  # those that hold anything, by their numbers from 0, each up to its last value

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_FEW_CELLS = 1 << 21


class Book:
    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream = stream
        self._has_far_cells = False
        if stream.read(2) == b"PK":
            with zipfile.ZipFile(stream) as archive:
                require_proportion(sum(part.file_size for part in archive.infolist()), size)
                self._has_far_cells = any(_is_mostly_empty(archive, part) for part in archive.infolist())
        stream.seek(0)
        self._book = CalamineWorkbook.from_filelike(stream)
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible = {sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible}

    def rows(self, sheet: str) -> Rows:
        if self._has_far_cells:
            return _filled(self._streamed(sheet))
        cells = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
        return _filled(cells.iter_rows() if cells.height else [])

    def _streamed(self, name: str) -> Iterator[list[Any]]:
        """Calamine is ten times as fast, but sets aside 32 bytes for each place up to the furthest cell."""
        from openpyxl import load_workbook

        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not read
            sheet = load_workbook(self._stream, read_only=True, data_only=True, keep_links=False)[name]
            sheet.reset_dimensions()
            for row in sheet.iter_rows():
                yield ["" if cell.value is None or cell.data_type == "e" else cell.value for cell in row]


def _is_mostly_empty(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bool:
    """Whether it is an xlsx sheet that spans more places than it has bytes."""
    if "worksheets/" not in part.filename:
        return False
    with archive.open(part) as xml:
        corner = _DIMENSION.search(xml.read(4096))
    if corner is None:
        return False
    columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(corner[1])))
    return columns * int(corner[2]) > max(part.file_size, _FEW_CELLS)


def _filled(rows: Iterable[Sequence[Any]]) -> Rows:
    """A cell of only blanks holds nothing."""
    filled = Rows()
    for number, row in enumerate(rows):
        if row.count("") == len(row):
            continue
        cells = list(row)
        while cells and isinstance(cells[-1], str) and not cells[-1].strip():
            cells.pop()
        if cells:
            filled[number] = cells
    return filled
