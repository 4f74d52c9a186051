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
from pcacli.formats.csv.head import Sample, best_sample
from pcacli.formats.csv.records import MOST_COLUMNS, line_ends, too_wide
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input

_LEAST_ROWS = 4
_PATIENT_BYTES = 2 << 20  # a table with no numbers in this much has none
_MOST_LINES = _PATIENT_BYTES
_SEPARATOR_LINE = re.compile(rb'"?sep=([^\r\n])"?[,;\t]*(\r\n?|\n)', re.I)


class Head(NamedTuple):
    sample: Sample
    start: int  # the sample's first byte, in UTF-8
    line: int  # and its first line
    is_whole: bool  # whether the file ends with it


def read_head(input: Input, encoding: Encoding, reading: ReadOptions, size: int) -> Head:
    """At least `size` bytes, where the file has them."""
    if not reading.encoding and input.start[:64].count(0) > 8 and input.start[:64].isascii():
        hint = "for UTF-16 with no byte-order mark, give --encoding utf-16-le"
        raise PcaError("this is not plain text", hint)
    while True:
        text, is_whole = _first_text(input, encoding, size)
        breaks = _line_breaks(text, reading.skip)
        if is_whole or len(breaks) > _LEAST_ROWS + reading.skip or size > 8 * LONGEST_LINE:
            if not is_whole and len(breaks) > 1:
                text = text[: breaks[-2] + 1]  # the last may be half of a CRLF
            start, line, delimiter = _preamble(text, reading.skip)
            sample = best_sample(text[start:], reading.delimiter or delimiter, reading.na, reading.quotes)
            if is_whole or size > LONGEST_LINE or _reaches_data(sample, size):
                return Head(sample, start, line, is_whole)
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
    return text + b"\n", True


def _line_breaks(text: bytes, skip: int) -> np.ndarray:
    """Their positions. The limits come here, since splitting costs many times the text's size."""
    is_break = line_ends(text)
    if np.count_nonzero(is_break) > _MOST_LINES + skip:
        raise PcaError(f"no table starts within the limit of {_MOST_LINES:,} lines", "is this a table?")
    breaks = np.flatnonzero(is_break)
    if len(text) > MOST_COLUMNS:
        bounds = np.concatenate([[0], breaks, [len(text)]])
        longest = int(np.diff(bounds).argmax())
        start, stop = bounds[longest : longest + 2]
        if stop - start > LONGEST_LINE:
            raise too_long()
        if (marks := max(text.count(mark, start, stop) for mark in b",;\t|")) > MOST_COLUMNS:
            raise too_wide(marks + 1)
    return breaks


def _preamble(text: bytes, skip: int) -> tuple[int, int, str | None]:
    """Pass over a byte-order mark, the lines to skip and Excel's `sep=` line."""
    start = len(codecs.BOM_UTF8) * text.startswith(codecs.BOM_UTF8)
    if skip:
        breaks = np.flatnonzero(line_ends(text))
        start = int(breaks[skip - 1]) + 1 if skip <= len(breaks) else len(text)
    if declared := _SEPARATOR_LINE.match(text, start):
        return declared.end(), skip + 2, declared[1].decode(errors="ignore")
    return start, skip + 1, None


def _reaches_data(sample: Sample, size: int) -> bool:
    """Whether the sample gets past the comments."""
    if not len(sample.firsts):
        return False
    has_rows = len(sample.body) >= _LEAST_ROWS and (sample.kinds >= Kind.NEARLY).any()
    ends_in_comments = sample.hashed[-1] and not sample.profile.numeric.any()
    return bool(has_rows and not ends_in_comments) or (size >= _PATIENT_BYTES and not sample.hashed[-1])
