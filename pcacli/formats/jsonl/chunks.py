"""The text in runs of whole lines."""

import codecs
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from pcacli.data.cells.tricks import find_rare
from pcacli.errors import PcaError
from pcacli.pca.arrays import Indices
from pcacli.system.inputs import Input

_PIECE_BYTES = 1 << 16
_CHUNK_BYTES = 8 << 20
_LONGEST_LINE = 64 << 20


class Chunk(NamedTuple):
    text: bytes
    line: int  # its first
    line_ends: Indices


def chunks(input: Input, last_time: bool = False) -> Generator[Chunk]:
    """The first is small, since Python parses it, to learn the keys."""
    line = 1
    with closing(_texts(input, last_time)) as texts:
        for text in texts:
            if line == 1:
                text = text.removeprefix(codecs.BOM_UTF8)
            ends = find_rare(np.frombuffer(text, np.uint8), ord("\n"))
            yield Chunk(text, line, ends)
            line += len(ends)


def _texts(input: Input, last_time: bool) -> Generator[bytes]:
    held: list[bytes] = []
    size = 0
    wanted = 0
    for piece in input.pieces(_PIECE_BYTES, last_time=last_time):
        end = piece.rfind(b"\n") + 1
        if end and (size >= wanted or input.pace.has_paused):
            yield b"".join([*held, piece[:end]])
            held = []
            size = 0
            wanted = _CHUNK_BYTES
            piece = piece[end:]
        held.append(piece)
        size += len(piece)
        if size > wanted + _LONGEST_LINE:
            message = f"a line is longer than the limit of {_LONGEST_LINE >> 20} MB"
            raise PcaError(message, "JSON Lines has one row on each line; is this one JSON document?")
    if size:
        yield b"".join([*held, b"\n"])
