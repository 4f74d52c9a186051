"""Walk an Arrow file's headers before Arrow unpacks anything: is it whole, and how much does it hold?

The fields' numbers are those of File.fbs and Message.fbs in Arrow's specification.
"""

import io
from collections.abc import Iterator
from typing import IO, NamedTuple

from pcacli.errors import PcaError
from pcacli.formats.arrow.flatbuffer import Table
from pcacli.system.memory import require_memory, require_proportion

FILE_MAGIC = b"ARROW1"
_CONTINUATION = b"\xff\xff\xff\xff"
_FOOTER_DICTIONARIES, _FOOTER_BATCHES = 2, 3
_MESSAGE_KIND, _MESSAGE_HEADER, _MESSAGE_BODY_SIZE = 1, 2, 3
_BATCH_ROWS, _BATCH_ARRAYS, _BATCH_BUFFERS, _BATCH_COMPRESSION = 0, 1, 2, 3
_DICTIONARY_BATCH = 1
_IS_DICTIONARY, _IS_BATCH = 2, 3


class _Message(NamedTuple):
    fields: Table
    body: int  # its first byte


def count_rows(stream: IO[bytes], stored: int) -> int:
    """It also refuses a batch that would fill the memory."""
    bounded = _Bounded(stream)
    is_file = bounded.read(0, len(FILE_MAGIC)) == FILE_MAGIC
    rows = 0
    in_dictionaries = 0
    largest_batch = 0
    for fields, body in _in_file(bounded) if is_file else _in_stream(bounded):
        kind = fields.number(_MESSAGE_KIND, "<B")
        if kind == _IS_DICTIONARY:
            batch = fields.table(_MESSAGE_HEADER).table(_DICTIONARY_BATCH)
            in_dictionaries += _unpacked_size(batch, bounded, body)
        elif kind == _IS_BATCH:
            batch = fields.table(_MESSAGE_HEADER)
            rows += batch.number(_BATCH_ROWS, "<q")
            largest_batch = max(largest_batch, _unpacked_size(batch, bounded, body))
    require_proportion(in_dictionaries + largest_batch, stored)
    require_memory(in_dictionaries + largest_batch, "its largest batch", "save it in smaller batches")
    return rows


class _Bounded:
    """Believes no place or size that lies outside the file."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.size = stream.seek(0, io.SEEK_END)

    def read(self, at: int, count: int) -> bytes:
        if not 0 <= at <= at + count <= self.size:
            raise EOFError("it is cut short or damaged")
        self._stream.seek(at)
        return self._stream.read(count)

    def number(self, at: int, count: int) -> int:
        return int.from_bytes(self.read(at, count), "little", signed=True)


def _in_file(file: _Bounded) -> Iterator[_Message]:
    end = file.size - len(FILE_MAGIC)
    if file.read(end, len(FILE_MAGIC)) != FILE_MAGIC:
        raise EOFError("it is cut short")
    footer_size = file.number(end - 4, 4)
    footer = Table.root(file.read(end - 4 - footer_size, footer_size))
    last = 0
    for field in (_FOOTER_DICTIONARIES, _FOOTER_BATCHES):
        for at, header_size, body_size in footer.structs(field, "<qi4xq"):
            prefix = 8 if file.read(at, 4) == _CONTINUATION else 4
            yield _Message(Table.root(file.read(at + prefix, header_size - prefix)), at + header_size)
            last = max(last, at + header_size + body_size)
    # Of two files joined end to end, the last footer would be taken for the first file's.
    if last and FILE_MAGIC * 2 in file.read(last, end - last):
        raise _more_than_one()


def _in_stream(file: _Bounded) -> Iterator[_Message]:
    """Arrow itself takes a stream that is cut between two batches for a whole one."""
    at = 0
    while header_size := file.number(at + 4, 4):
        fields = Table.root(file.read(at + 8, header_size))
        body = at + 8 + header_size
        yield _Message(fields, body)
        at = body + max(fields.number(_MESSAGE_BODY_SIZE, "<q"), 0)
        if at == file.size:
            raise EOFError("it has no end mark, so it may be cut short")
    if file.read(at + 8, min(file.size - at - 8, 8)).strip(b"\0"):
        raise _more_than_one()


def _unpacked_size(batch: Table, file: _Bounded, body: int) -> int:
    """A compressed buffer starts with its full size. Nulls and runs take no room, so cells count too."""
    is_compressed = batch.has(_BATCH_COMPRESSION)
    in_buffers = 0
    for at, size in batch.structs(_BATCH_BUFFERS, "<qq"):
        full_size = file.number(body + at, 8) if is_compressed and size else 0
        in_buffers += max(size, full_size, 0)
    cells = sum(length for length, _ in batch.structs(_BATCH_ARRAYS, "<qq"))
    return max(in_buffers, cells)


def _more_than_one() -> PcaError:
    return PcaError("more follows the end of its table", "save each in a file of its own, and add --combine")
