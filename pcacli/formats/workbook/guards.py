"""Calamine takes 32 bytes for each place up to a sheet's furthest cell, and copies a shared text into each
cell that has it. These find the small workbooks for which that would fill the memory."""

import io
import re
from typing import IO
from zipfile import ZipFile, ZipInfo

from pcacli.system.memory import require_proportion

_PLACE_BYTES = 32
_AFFORDABLE_BYTES = 64 << 20
_ROW_NUMBER = re.compile(rb'.*<(?:\w+:)?row [^>]*?\br="(\d{1,7})"', re.S)  # the last
_WIDTHS = {re.compile(rb' r="[A-Z]{3}'): 16_384, re.compile(rb' r="[A-Z]{2}'): 702}
_REPEATED_ROW = re.compile(rb'(number-rows-repeated=")(\d{4,})("[^>]*?(?:/>|>.*?</table:table-row>))', re.S)
_REPEATED_CELLS = re.compile(rb'number-columns-repeated="(\d+)"')


def is_costly_xlsx(archive: ZipFile) -> bool:
    texts = [archive.read(name) for name in archive.namelist() if name.endswith("sharedStrings.xml")]
    longest_text = max((len(entry) for xml in texts for entry in xml.split(b"si>")), default=0)
    sheets = [part for part in archive.infolist() if "worksheets/" in part.filename]
    return any(_cost(archive, part, longest_text) > _allowance(part) for part in sheets)


def _allowance(part: ZipInfo) -> int:
    return max(_PLACE_BYTES * part.file_size, _AFFORDABLE_BYTES)


def _cost(archive: ZipFile, part: ZipInfo, longest_text: int) -> int:
    """At most, in bytes. The size that a sheet declares may be absent or untrue."""
    height, width, texts = 0, 26, 0
    with archive.open(part) as xml:
        while piece := xml.read(1 << 22):
            if last := _ROW_NUMBER.match(piece):
                height = max(height, int(last[1]))
            width = next((most for ref, most in _WIDTHS.items() if most > width and ref.search(piece)), width)
            texts += piece.count(b' t="s"')
    return _PLACE_BYTES * height * width + texts * longest_text


def without_long_gaps(archive: ZipFile, stored: int) -> IO[bytes]:
    """An ods file in which each run of thousands of empty rows is one row."""

    def shortened(row: re.Match[bytes]) -> bytes:
        if b"value-type" not in row[3]:
            return row[1] + b"1" + row[3]
        width = row[3].count(b"value-type") + sum(map(int, _REPEATED_CELLS.findall(row[3])))
        require_proportion(_PLACE_BYTES * int(row[2]) * width, stored)
        return row[0]

    copy = io.BytesIO()
    with ZipFile(copy, "w") as shorter:
        for name in archive.namelist():
            content = archive.read(name)
            shorter.writestr(
                name, _REPEATED_ROW.sub(shortened, content) if name == "content.xml" else content
            )
    return copy
