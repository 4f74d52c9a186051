"""One way to read a file, a pipe, a compressed stream or a zip of one file, more than once if need be."""

import io
import os
import stat
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from pcacli.errors import PcaError, decoding, naming_file
from pcacli.system.compression import ZIP_MAGIC, compression_of, unpacking
from pcacli.system.live import Pace
from pcacli.system.memory import require_memory, require_proportion
from pcacli.system.pipes import RecordedPipe

if TYPE_CHECKING:
    from zipfile import ZipInfo

_START_BYTES = 1024


class Input:
    """A named source of bytes. `start` is its first kilobyte, decompressed."""

    def __init__(
        self,
        path: str,
        content: bytes | None = None,
        folder: str = "",
        short_name: str = "",
        is_live: bool = False,
    ) -> None:
        """With `content`, the path is only a name for it. A relative path starts from `folder`.

        If it `is_live` and a pipe of text, its pieces end early where it pauses.
        """
        self.name = "standard input" if path == "-" else path
        self.short_name = short_name or path  # where its rows need a label
        self.path = os.path.join(folder, path)
        self.size = 0  # as stored; for a pipe, unknown until it has been read whole
        self.document_parts: tuple[str, ...] = ()  # of a zip that is a workbook or another document
        self._member: ZipInfo | None = None  # of any other zip
        self._pipe: RecordedPipe | None = None
        self._compression: str | None = None
        self._content = content
        self._version: tuple[int, int] | None = None
        if content is not None:
            self.size = len(content)
        elif path == "-":
            self._pipe = RecordedPipe(0, is_live)
        else:
            self._find_file(is_live)
        self.start = self._read_start()
        if self._pipe and (self.start.startswith(ZIP_MAGIC) or compression_of(self.start)):
            self._pipe.pace = None
        if content is None and self.start.startswith(ZIP_MAGIC):
            self._look_into_zip()
        if content is None:
            self._compression = compression_of(self.start)
        if self._compression:
            self.start = self._read_start()

    @property
    def is_pipe(self) -> bool:
        return self._pipe is not None

    @property
    def is_live(self) -> bool:
        return bool(self._pipe and self._pipe.pace)

    @property
    def pace(self) -> Pace:
        """What is not live never pauses."""
        return (self._pipe and self._pipe.pace) or Pace()

    @property
    def is_plain_file(self) -> bool:
        return not (self._pipe or self._member or self._compression) and self._content is None

    def pieces(self, size: int, start: int = 0, last_time: bool = False) -> Generator[bytes]:
        """The content from `start`. A pipe is recorded for the next reader, unless this is the last."""
        with self._stored(last_time) as stored, self._unpacked(stored) as stream:
            if self.is_plain_file:
                stream.seek(start)
            else:
                stream.read(start)
            while piece := stream.read(size):
                self._require_unchanged(stored)
                yield piece

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """What is not a plain file is read into memory for this, once."""
        if self._content is None and not self.is_plain_file:
            self._content = self._whole()
            self._member = None
            self._compression = None
        with self._stored(last_time=False) as stream:
            yield stream

    def _find_file(self, is_live: bool) -> None:
        status = os.stat(self.path)
        if stat.S_ISREG(status.st_mode):
            self.size = status.st_size
            self.path = str(Path(self.path).absolute())  # it may be read again from another working folder
        else:
            self._pipe = RecordedPipe(self.path, is_live)

    def _look_into_zip(self) -> None:
        from pcacli.system.zips import contents_of

        if self._pipe:  # a zip's list of files is at its end
            self.size = self._pipe.record_all()
        with naming_file(self.name), self._stored(last_time=False) as stored:
            self._member, self.document_parts = contents_of(stored)
        self.start = self._read_start()

    def _read_start(self) -> bytes:
        with self._stored(last_time=False) as stored, self._unpacked(stored) as stream:
            return stream.read(_START_BYTES)

    def _whole(self) -> bytes:
        content = io.BytesIO()
        with naming_file(self.name):
            for piece in self.pieces(1 << 22):
                content.write(piece)
                if self._pipe:
                    self.size = max(self.size, self._pipe.record.tell())
                require_proportion(content.tell(), self.size)
                require_memory(content.tell(), "reading it whole", "give it as a plain file")
        return content.getvalue()

    @contextmanager
    def _stored(self, last_time: bool) -> Iterator[IO[bytes]]:
        if self._content is not None:
            yield io.BytesIO(self._content)
            return
        with self._pipe.reader(last_time) if self._pipe else open(self.path, "rb") as stream:
            self._require_unchanged(stream)
            yield stream
            self._require_unchanged(stream)

    @contextmanager
    def _unpacked(self, stream: IO[bytes]) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            if self._member or self._compression:
                stack.enter_context(naming_file(self.name))
                stack.enter_context(decoding("the compressed data", "the file is cut short or damaged"))
            if self._member:
                from pcacli.system.zips import unzipping

                stream = stack.enter_context(unzipping(stream, self._member))
            if self._compression:
                stream = stack.enter_context(unpacking(stream, self._compression))
            yield stream

    def _require_unchanged(self, stream: IO[bytes]) -> None:
        """A file that shrinks, grows or is rewritten meanwhile would give part of a table, or a mixture."""
        if self._content is not None:
            return
        status = os.fstat(stream.fileno())
        version = status.st_size, status.st_mtime_ns
        self._version = self._version or version
        if stat.S_ISREG(status.st_mode) and version != self._version:
            hint = "run again when nothing writes to it, or on a copy"
            raise PcaError("the file changed while it was being read", hint, file=self.name)
