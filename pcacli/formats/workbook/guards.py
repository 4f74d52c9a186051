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
    height = 0
    width = 26  # as far as one letter goes
    texts = 0
    with archive.open(part) as xml:
        while piece := xml.read(1 << 22):
            if last := _ROW_NUMBER.match(piece):
                height = max(height, int(last[1]))
            for reference, most in _WIDTHS.items():
                if most > width and reference.search(piece):
                    width = most
            texts += piece.count(b' t="s"')
    return _PLACE_BYTES * height * width + texts * longest_text


def without_long_gaps(archive: ZipFile, stored: int) -> IO[bytes]:
    """An ods file in which each run of thousands of empty rows is one row."""

    def shorten(row: re.Match[bytes]) -> bytes:
        before, repeats, rest = row.groups()
        if b"value-type" not in rest:
            return before + b"1" + rest
        width = rest.count(b"value-type") + sum(map(int, _REPEATED_CELLS.findall(rest)))
        require_proportion(_PLACE_BYTES * int(repeats) * width, stored)
        return row[0]

    copy = io.BytesIO()
    with ZipFile(copy, "w") as shorter:
        for name in archive.namelist():
            content = archive.read(name)
            if name == "content.xml":
                content = _REPEATED_ROW.sub(shorten, content)
            shorter.writestr(name, content)
    return copy
