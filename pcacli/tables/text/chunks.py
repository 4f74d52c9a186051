"""Cut a stream of text into chunks of whole records. The cuts depend on the bytes alone."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from pcacli.errors import PcaError
from pcacli.tables.text.records import CR, Separator, line_ends, quote_edges

LONGEST_LINE = 64 << 20


class Chunk(NamedTuple):
    text: bytes
    stop: int  # what follows belongs to the next chunk; slicing it off would copy the rest
    line: int


def chunks(pieces: Iterable[bytes], separator: Separator, line: int, keep_tail: bool) -> Iterator[Chunk]:
    """Rows of only separators wait until data follows them; at the end they stay only if `keep_tail`."""
    filler = b"" if keep_tail else separator.marks + b' "\r\n'
    rest = b""
    for piece in chain(pieces, [b""]):
        text = rest + (piece or b"\n" * bool(rest))
        if not text:
            return
        breaks = np.flatnonzero(line_ends(text))
        if text[-1] == CR:
            breaks = breaks[:-1]  # its LF may be in the next piece
        edges = quote_edges(text, separator)
        ends = breaks[np.searchsorted(edges, breaks) & 1 == 0] if len(edges) else breaks
        if len(edges) % 2 and (not piece or len(text) - edges[-1] > LONGEST_LINE):
            opened = line + int(np.searchsorted(breaks, edges[-1]))
            raise PcaError("a quote opens here and never closes", "close it, or remove it", line=opened)
        stop = int(ends[-1]) + 1 if len(ends) else 0
        if stop and not text[ends[-2] if len(ends) > 1 else 0 : stop].strip(filler):
            content = len(text[:stop].rstrip(filler))
            stop = int(ends[np.searchsorted(ends, content)]) + 1 if content else 0
        if stop:
            yield Chunk(text, stop, line)
            line += int(np.searchsorted(breaks, stop))
        if len(rest := text[stop:]) > LONGEST_LINE:
            raise too_long(line)


def too_long(line: int | None = None) -> PcaError:
    return PcaError(
        f"a line is longer than the limit of {LONGEST_LINE >> 20} MB", "is this a table?", line=line
    )
