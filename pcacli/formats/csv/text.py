"""A file's text in UTF-8, by bytes or by lines."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcacli.formats.csv.encoding import Encoding, Undecodable
from pcacli.formats.csv.records import line_ends
from pcacli.system.inputs import Input

_PIECE_BYTES = 1 << 20


class Place(NamedTuple):
    """Where a line starts."""

    offset: int = 0
    line: int = 1


@dataclass(frozen=True)
class Text:
    input: Input
    encoding: Encoding

    def pieces(
        self, size: int, start: int = 0, stop: int | None = None, last_time: bool = False
    ) -> Generator[bytes]:
        can_seek = self.encoding.keeps_offsets
        with closing(self.input.pieces(size, start if can_seek else 0, last_time)) as stored:
            pieces = self.encoding.as_utf8(stored)
            yield from _between(pieces, start if can_seek else 0, start, stop)

    def place_of(self, line: int) -> Place:
        """Past the last line, it is the text's end."""
        offset = 0
        passed = 0
        held = b""
        if line == 1:
            return Place()
        try:
            with closing(self.pieces(_PIECE_BYTES)) as pieces:
                for piece in pieces:
                    text = held + piece
                    held = b"\r" if text.endswith(b"\r") else b""  # its LF may be in the next piece
                    text = text.removesuffix(held)
                    ends = np.flatnonzero(line_ends(text))
                    if passed + len(ends) >= line - 1:
                        return Place(offset + int(ends[line - 2 - passed]) + 1, line)
                    passed += len(ends)
                    offset += len(text)
        except Undecodable as error:
            error.line = passed + 1
            raise
        return Place(offset + len(held), line)


def _between(pieces: Iterator[bytes], offset: int, start: int, stop: int | None) -> Iterator[bytes]:
    """The bytes from `start` to `stop`, of pieces that begin at `offset`."""
    for piece in pieces:
        first = max(start - offset, 0)
        part = piece[first:] if stop is None else piece[first : max(stop - offset, 0)]
        if part:
            yield part
        offset += len(piece)
        if stop is not None and offset >= stop:
            return
