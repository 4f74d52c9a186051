"""Read as much of a text file's start as it takes to see its table."""

import codecs
import re
from contextlib import closing
from typing import NamedTuple

import numpy as np

from pcacli.data.cells.kinds import Kind
from pcacli.errors import PcaError
from pcacli.formats.csv.chunks import LONGEST_LINE, too_long
from pcacli.formats.csv.encoding import Encoding, Undecodable
from pcacli.formats.csv.head import Head
from pcacli.formats.csv.records import MOST_COLUMNS, line_ends, too_wide
from pcacli.formats.csv.separator_choice import split_head
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Indices
from pcacli.system.inputs import Input

_LEAST_ROWS = 4
_PATIENT_BYTES = 2 << 20  # a table with no numbers in this much has none
_MOST_LINES = _PATIENT_BYTES
_SEPARATOR_LINE = re.compile(rb'"?sep=([^\r\n])"?[,;\t]*(\r\n?|\n)', re.I)


class PlacedHead(NamedTuple):
    """A head, and where it stands in its file."""

    head: Head
    start: int  # its first byte, in UTF-8
    line: int  # and its first line
    is_whole_file: bool


def read_head(input: Input, encoding: Encoding, options: ReadOptions, size: int) -> PlacedHead:
    """At least `size` bytes, where the file has them."""
    if not options.encoding and input.start[:64].count(0) > 8 and input.start[:64].isascii():
        hint = "for UTF-16 with no byte-order mark, give --encoding utf-16-le"
        raise PcaError("this is not plain text", hint)
    while True:
        text, is_whole = _first_text(input, encoding, size)
        breaks = _line_breaks(text, options.skip)
        has_enough_lines = len(breaks) > _LEAST_ROWS + options.skip
        if is_whole or has_enough_lines or size > 8 * LONGEST_LINE:
            if not is_whole and len(breaks) > 1:
                text = text[: breaks[-2] + 1]  # the last may be half of a CRLF
            start, line, delimiter = _preamble(text, options.skip)
            head = split_head(text[start:], options.delimiter or delimiter, options.na, options.quotes)
            if is_whole or size > LONGEST_LINE or _reaches_data(head, size):
                return PlacedHead(head, start, line, is_whole)
        size *= 2


def _first_text(input: Input, encoding: Encoding, size: int) -> tuple[bytes, bool]:
    """In UTF-8, and whether that is all."""
    text = b""
    with closing(input.pieces(size)) as pieces:
        try:
            for piece in encoding.as_utf8(pieces):
                text += piece
                if len(text) >= size:
                    return text, False
        except Undecodable as error:
            error.line = 1 + int(np.count_nonzero(line_ends(text)))
            raise
    if not text.endswith(b"\n"):
        text += b"\n"
    return text, True


def _line_breaks(text: bytes, skip: int) -> Indices:
    """Their positions. The limits come here, since splitting costs many times the text's size."""
    is_break = line_ends(text)
    if np.count_nonzero(is_break) > _MOST_LINES + skip:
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


def _preamble(text: bytes, skip: int) -> tuple[int, int, str | None]:
    """Pass over a byte-order mark, the lines to skip and Excel's `sep=` line.

    Gives the byte and the line that follow them, and the separator if one was declared.
    """
    start = 0
    if skip:
        breaks = np.flatnonzero(line_ends(text))
        start = int(breaks[skip - 1]) + 1 if skip <= len(breaks) else len(text)
    elif text.startswith(codecs.BOM_UTF8):
        start = len(codecs.BOM_UTF8)
    if declared := _SEPARATOR_LINE.match(text, start):
        return declared.end(), skip + 2, declared[1].decode(errors="ignore")
    return start, skip + 1, None


def _reaches_data(head: Head, size: int) -> bool:
    """Whether the head gets past the comments."""
    if head.is_empty:
        return False
    ends_in_hash = head.starts_with_hash[-1]
    if size >= _PATIENT_BYTES and not ends_in_hash:
        return True
    has_rows = len(head.rows) >= _LEAST_ROWS and (head.kinds >= Kind.NEARLY).any()
    ends_in_comments = ends_in_hash and not head.profile.numeric.any()
    return bool(has_rows and not ends_in_comments)
