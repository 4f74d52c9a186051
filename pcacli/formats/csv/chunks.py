"""Cut a stream of text into chunks of whole records. The cuts depend on the bytes alone."""

import re
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pcacli.errors import PcaError
from pcacli.formats.csv.encoding import Undecodable
from pcacli.formats.csv.quotes import quote_edges
from pcacli.formats.csv.records import line_ends
from pcacli.formats.csv.separator import CR, Separator
from pcacli.pca.arrays import Indices, Mask

LONGEST_LINE = 64 << 20
_NEAR = 16 << 10
_DOS_END_OF_FILE = b"\x1a"


class Chunk(NamedTuple):
    """Whole records, for one thread to split and parse."""

    text: bytes
    stop: int  # what follows belongs to the next chunk; slicing it off would copy the rest
    line: int  # its first
    is_cut: bool = False  # whether the text ends with it, and with no line end
    following: tuple[Chunk, ...] = ()  # the next ones, once `looking_ahead` has seen them

    @property
    def content(self) -> bytes:
        return self.text[: self.stop]


def cut_into_chunks(
    pieces: Iterable[bytes], separator: Separator, line: int, keep_tail: bool
) -> Iterator[Chunk]:
    """Rows of only separators wait until data follows them; at the end they stay only if `keep_tail`."""
    filler = b"" if keep_tail else separator.marks + b' "\r\n' + _DOS_END_OF_FILE
    cutter = _Cutter(separator, filler, line)
    try:
        for piece in pieces:
            yield from cutter.feed(piece)
    except Undecodable as error:
        error.line = cutter.line + int(np.count_nonzero(line_ends(cutter.rest)))
        raise
    if cutter.rest:
        is_cut = not cutter.rest.endswith(b"\r")
        yield from (chunk._replace(is_cut=is_cut) for chunk in cutter.feed(b"\n", is_last=True))


def looking_ahead(chunks: Iterable[Chunk], least: int, is_due: Callable[[Chunk], bool]) -> Iterator[Chunk]:
    """Each with those that follow it for `least` bytes. The last has that many itself, and none after it.

    One that `is_due` goes at once, as the last does.
    """
    held: deque[Chunk] = deque()
    size = 0
    for chunk in chunks:
        held.append(chunk)
        size += chunk.stop
        while size - held[0].stop >= least:
            first = held.popleft()
            size -= first.stop
            yield first._replace(following=tuple(held))
        if is_due(chunk):
            yield _joined(held)
            held.clear()
            size = 0
    if held:
        yield _joined(held)


def _joined(chunks: Sequence[Chunk]) -> Chunk:
    if len(chunks) == 1:
        return chunks[0]
    text = b"".join(chunk.content for chunk in chunks)
    return Chunk(text, len(text), chunks[0].line, chunks[-1].is_cut)


class _Cutter:
    def __init__(self, separator: Separator, filler: bytes, line: int) -> None:
        self.line = line  # on which `rest` starts
        self.rest = b""  # what has not been given out yet
        self._separator = separator
        self._filler = filler
        self._waiting: list[Chunk] = []  # of only filler; compressed, as there may be any amount

    def feed(self, piece: bytes, is_last: bool = False) -> Iterator[Chunk]:
        text = self.rest + piece
        is_break = line_ends(text)
        if text[-1] == CR:
            is_break[-1] = False  # its LF may be in the next piece

        # A look at the text's end nearly always finds the cut.
        start = _outside_quotes_near_end(text, self._separator)
        ends = self._record_ends(text, is_break, start, is_last)
        stop = self._end_of_content(text, ends, start)
        if start and not stop:
            ends = self._record_ends(text, is_break, 0, is_last)
            stop = self._end_of_content(text, ends, 0)

        if stop:
            yield from (chunk._replace(text=zlib.decompress(chunk.text)) for chunk in self._waiting)
            self._waiting.clear()
            yield Chunk(text, stop, self.line)
        elif len(ends):
            stop = int(ends[-1]) + 1
            self._waiting.append(Chunk(zlib.compress(text[:stop], 1), stop, self.line))
        self.line += int(np.count_nonzero(is_break[:stop]))
        self.rest = text[stop:]
        if len(self.rest) > LONGEST_LINE:
            raise too_long(self.line)

    def _record_ends(self, text: bytes, is_break: Mask, start: int, is_last: bool) -> Indices:
        """The line breaks after `start` that no quotes hide."""
        edges = start + quote_edges(text[start:], self._separator)
        stop = None
        if len(edges) % 2:  # a quote is still open, and may hold any number of lines
            stop = edges[-1]
            if is_last or len(text) - stop > LONGEST_LINE:
                raise _never_closed(self.line + int(np.count_nonzero(is_break[:stop])))
        breaks = start + np.flatnonzero(is_break[start:stop])
        if not len(edges):
            return breaks
        return breaks[np.searchsorted(edges, breaks) % 2 == 0]

    def _end_of_content(self, text: bytes, ends: Indices, start: int) -> int:
        """The end of the last record that has more than filler after `start`, or 0."""
        if not len(ends):
            return 0
        content = len(text[start : ends[-1] + 1].rstrip(self._filler))
        if not content:
            return 0
        return int(ends[np.searchsorted(ends, start + content - 1)]) + 1


def _outside_quotes_near_end(text: bytes, separator: Separator) -> int:
    """A late place that is surely not within quotes, to save following them from the start; or else 0."""
    end_of_lines = text.rfind(b"\n") + 1 or len(text)
    near_end = max(end_of_lines - _NEAR, 0)
    if not separator.sees_quotes(text):
        return near_end
    marks = re.escape(separator.marks)
    quote_that_ends_a_cell = re.compile(b'[^%b "\\r\\n]"(?=[%b\\r\\n])' % (marks, marks))
    closing = quote_that_ends_a_cell.search(text, near_end)
    return closing.end() if closing else 0


def _never_closed(line: int) -> PcaError:
    hint = "close it or, if this file's quotes are only text, give --no-quotes"
    return PcaError("a quote opens here and never closes", hint, line=line)


def too_long(line: int | None = None) -> PcaError:
    message = f"a line is longer than the limit of {LONGEST_LINE >> 20} MB"
    return PcaError(message, "is this a table?", line=line)
