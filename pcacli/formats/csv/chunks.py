"""Cut a stream of text into chunks of whole records. The cuts depend on the bytes alone."""

import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from pcacli.errors import PcaError
from pcacli.formats.csv.encoding import Undecodable
from pcacli.formats.csv.records import CR, Separator, line_ends, quote_edges
from pcacli.pca.rows import Indices, Mask

LONGEST_LINE = 64 << 20
_NEAR = 16 << 10


class Chunk(NamedTuple):
    text: bytes
    stop: int  # what follows belongs to the next chunk; slicing it off would copy the rest
    line: int


def chunks(pieces: Iterable[bytes], separator: Separator, line: int, keep_tail: bool) -> Iterator[Chunk]:
    """Rows of only separators wait until data follows them; at the end they stay only if `keep_tail`."""
    filler = b"" if keep_tail else separator.marks + b' "\r\n\x1a'  # the last is DOS's end of file
    waiting: list[Chunk] = []  # compressed, as there may be any amount
    rest = b""
    try:
        for piece in chain(pieces, [b""]):
            if not (text := rest + (piece or b"\n" * bool(rest))):
                return
            is_break = line_ends(text)
            is_break[-1] &= text[-1] != CR  # its LF may be in the next piece
            for start in (_outside_near_end(text, separator), 0):
                edges = start + quote_edges(text[start:], separator)
                if len(edges) % 2 and (not piece or len(text) - edges[-1] > LONGEST_LINE):
                    raise _never_closed(line + int(np.count_nonzero(is_break[: edges[-1]])))
                ends = _record_ends(is_break, edges, start)
                if (stop := _cut(text, ends, filler, start)) or not start:
                    break
            if stop:
                yield from (chunk._replace(text=zlib.decompress(chunk.text)) for chunk in waiting)
                waiting.clear()
                yield Chunk(text, stop, line)
            elif len(ends):
                stop = int(ends[-1]) + 1
                waiting.append(Chunk(zlib.compress(text[:stop], 1), stop, line))
            line += int(np.count_nonzero(is_break[:stop]))
            if len(rest := text[stop:]) > LONGEST_LINE:
                raise too_long(line)
    except Undecodable as error:
        error.line = line + int(np.count_nonzero(line_ends(rest)))
        raise


def _outside_near_end(text: bytes, separator: Separator) -> int:
    """A late place that is surely not within quotes, to save following them from the start; or else 0."""
    near_end = max((text.rfind(b"\n") + 1 or len(text)) - _NEAR, 0)
    if not separator.sees_quotes(text):
        return near_end
    marks = re.escape(separator.marks)
    closing = re.compile(b'[^%b "\\r\\n]"(?=[%b\\r\\n])' % (marks, marks)).search(text, near_end)
    return closing.end() if closing else 0


def _record_ends(is_break: Mask, edges: Indices, start: int) -> Indices:
    stop = edges[-1] if len(edges) % 2 else None  # an open quote may hold any number of lines
    ends = start + np.flatnonzero(is_break[start:stop])
    return ends[np.searchsorted(edges, ends) % 2 == 0] if len(edges) else ends


def _cut(text: bytes, ends: Indices, filler: bytes, start: int) -> int:
    """The end of the last record that has more than filler after `start`, or 0."""
    content = len(text[start : ends[-1] + 1].rstrip(filler)) if len(ends) else 0
    return int(ends[np.searchsorted(ends, start + content - 1)]) + 1 if content else 0


def _never_closed(line: int) -> PcaError:
    hint = "close it or, if this file's quotes are only text, give --no-quotes"
    return PcaError("a quote opens here and never closes", hint, line=line)


def too_long(line: int | None = None) -> PcaError:
    return PcaError(
        f"a line is longer than the limit of {LONGEST_LINE >> 20} MB", "is this a table?", line=line
    )
