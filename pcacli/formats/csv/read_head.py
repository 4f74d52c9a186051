"""Read as much of a text file's start as it takes to see its table."""

import re
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pcacli.data.cells.kinds import Kind
from pcacli.errors import PcaError
from pcacli.formats.csv.chunks import LONGEST_LINE, too_long
from pcacli.formats.csv.encoding import Undecodable
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.records import MOST_COLUMNS, line_ends, too_wide
from pcacli.formats.csv.separator import Separator
from pcacli.formats.csv.separator_choice import split_head
from pcacli.formats.csv.text import Place, Text
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Indices

HEAD_BYTES = 128 << 10
_LEAST_ROWS = 4
_PATIENT_BYTES = 2 << 20  # a table with no numbers in this much has none
_MOST_LINES = _PATIENT_BYTES
# A byte-order mark, and Excel's line that names the separator.
_PREAMBLE = re.compile(rb'(?:\xef\xbb\xbf)?(?:"?sep=([^\r\n])"?[,;\t]*(?:\r\n?|\n))?', re.I)


class PlacedHead(NamedTuple):
    """A head, and where it stands in its file."""

    head: Head
    offset: int
    is_whole: bool  # whether it holds all of the table

    def place_of(self, record: int) -> Place:
        """Past the last record, it is the head's end."""
        records = self.head.records
        if record == len(records.fields):
            return Place(self.offset + len(records.cells.data), self.head.line_of(record - 1) + 1)
        return Place(self.offset + int(records.offsets[record]), self.head.line_of(record))


def read_head(
    text: Text,
    start: Place,
    stop: int | None,
    options: ReadOptions,
    separator: Separator | None = None,
    width: int = 0,
) -> PlacedHead:
    """At least HEAD_BYTES, where the file has them. Without a `separator`, the best one is found.

    Of a live pipe that pauses, one row with about `width` numbers is enough.
    """
    size = HEAD_BYTES
    content = b""
    while True:
        content, is_whole = _first_text(text, start, stop, size, len(content) if width else None)
        has_paused = bool(width) and not is_whole and text.input.pace.has_paused
        breaks = _line_breaks(content)
        if is_whole or has_paused or len(breaks) > _LEAST_ROWS or size > 8 * LONGEST_LINE:
            lines = content
            if has_paused:
                lines = content[: content.rfind(b"\n") + 1]
            elif not is_whole and len(breaks) > 1:
                lines = content[: breaks[-2] + 1]  # the last may be half of a CRLF
            preamble = _PREAMBLE.match(lines)
            passed = preamble.end() if preamble else 0
            declared = preamble[1].decode(errors="ignore") if preamble and preamble[1] else None
            line = start.line if declared is None else start.line + 1
            if separator:
                head = replace(Head.of(lines[passed:], separator, options.na), first_line=line)
            else:
                head = split_head(lines[passed:], options.delimiter or declared, options, line)
            is_enough = _has_a_row(head, width) if has_paused else _reaches_data(head, size)
            if is_whole or size > LONGEST_LINE or is_enough:
                return PlacedHead(head, start.offset + passed, is_whole)
        if len(content) >= size:
            size *= 2


def _first_text(
    text: Text, start: Place, stop: int | None, size: int, seen: int | None
) -> tuple[bytes, bool]:
    """In UTF-8, and whether that is all. A pause ends it, if more has come than was `seen`."""
    content = b""
    with closing(text.pieces(size, start.offset, stop)) as pieces:
        try:
            for piece in pieces:
                content += piece
                is_new = seen is not None and len(content) > seen
                if len(content) >= size or (is_new and text.input.pace.has_paused):
                    return content, False
        except Undecodable as error:
            error.line = start.line + int(np.count_nonzero(line_ends(content)))
            raise
    if not content.endswith(b"\n"):
        content += b"\n"
    return content, True


def _line_breaks(text: bytes) -> Indices:
    """Their positions. The limits come here, since splitting costs many times the text's size."""
    is_break = line_ends(text)
    if np.count_nonzero(is_break) > _MOST_LINES:
        raise PcaError(f"no table starts within the limit of {_MOST_LINES:,} lines", "is this a table?")
    breaks = np.flatnonzero(is_break)
    if len(text) > MOST_COLUMNS:
        _require_longest_line_to_fit(text, breaks)
    return breaks


def _require_longest_line_to_fit(text: bytes, breaks: Indices) -> None:
    bounds = np.concatenate([[0], breaks, [len(text)]])
    longest = int(np.diff(bounds).argmax())
    start, stop = bounds[longest : longest + 2]
    if stop - start > LONGEST_LINE:
        raise too_long()
    separators = max(text.count(mark, start, stop) for mark in b",;\t|")
    if separators > MOST_COLUMNS:
        raise too_wide(separators + 1)


def _has_a_row(head: Head, width: int) -> bool:
    if head.is_empty:
        return False
    return bool(((2 * head.numbers >= width) & (head.records.fields >= width) & ~head.is_marked).any())


def _reaches_data(head: Head, size: int) -> bool:
    """Whether the head gets past the comments."""
    if head.is_empty:
        return False
    if head.is_banner[-_LEAST_ROWS:].any() and head.is_banner[0] and not head.first_cell(0).startswith("#"):
        return False
    ends_in_hash = head.is_marked[-1]
    if size >= _PATIENT_BYTES and not ends_in_hash:
        return True
    has_rows = len(head.rows) >= _LEAST_ROWS and (head.kinds >= Kind.NEARLY).any()
    ends_in_comments = ends_in_hash and not head.profile.numeric.any()
    return bool(has_rows and not ends_in_comments)
