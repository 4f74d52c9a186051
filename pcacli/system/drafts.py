"""One output while it is being written: a hidden file beside its place, or a stream."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Thread
from typing import IO, Any

from pcacli.errors import PcaError
from pcacli.system.compression import packing, split_suffix
from pcacli.system.pipes import OutputPipe
from pcacli.system.protection import is_stream

STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")
_SENT_AT_ONCE = 4 << 20


@dataclass(frozen=True)
class Draft:
    """It holds only names, so any thread, process or machine may write it."""

    name: str  # as the user gave it
    path: str  # resolved
    temporary: str | None  # None for a stream

    @classmethod
    def create(cls, name: str, folder: str = "") -> Draft:
        """A relative name starts from `folder`."""
        path = name if name == "-" else os.path.join(folder, name)
        if is_stream(path):
            return cls(name, path, None)
        with writing_to(name):
            if not os.path.basename(path):
                raise IsADirectoryError("this names a folder")
            path = os.path.realpath(path)
            if os.path.exists(path):
                open(path, "r+b").close()  # a rename would get round the file's write protection
        return cls(name, path, hidden_beside(path))

    @property
    def is_standard_output(self) -> bool:
        return self.name in STANDARD_OUTPUT

    def begin(self, umask: int | None) -> None:
        """Make the hidden file, no more open to others than the file that it will replace."""
        if self.temporary:
            with writing_to(self.name):
                mode = None if umask is None else 0o666 & ~umask
                if os.path.exists(self.path):
                    mode = stat.S_IMODE(os.stat(self.path).st_mode)
                os.close(os.open(self.temporary, os.O_CREAT | os.O_EXCL, 0o666 if mode is None else mode))
                if mode is not None:
                    os.chmod(self.temporary, mode)

    @contextmanager
    def open(self, stop_with_reader: bool = False) -> Iterator[IO[bytes]]:
        """The stream to write to. It compresses where the name asks for that."""
        _, compression = split_suffix(self.name)
        with writing_to(self.name), io.BufferedWriter(self._raw(stop_with_reader), 1 << 16) as stream:
            if compression:
                with packing(stream, compression) as packed:
                    yield packed
            else:
                yield stream

    def write(self, content: bytes) -> None:
        with self.open() as stream:
            stream.write(content)

    def _raw(self, stop_with_reader: bool) -> io.FileIO:
        if self.temporary:
            return _EagerFile(self.temporary)
        return OutputPipe(1 if self.path == "-" else self.path, stop_with_reader)


class _EagerFile(io.FileIO):
    """Sends what it is given on to the disk at once, so that the last flush has little to wait for."""

    def __init__(self, path: str) -> None:
        self._unsent = 0
        self._sender: Thread | None = None
        super().__init__(path, "r+")  # never made here: a late worker must not revive a discarded draft
        if os.fstat(self.fileno()).st_size:  # a lost worker had begun it
            self.truncate()

    def write(self, data: Any) -> int:
        count = super().write(data)
        self._unsent += count
        if self._unsent >= _SENT_AT_ONCE and not (self._sender and self._sender.is_alive()):
            self._unsent = 0
            sender = Thread(target=self._send)  # it waits for the disk, and the writer must not
            sender.start()
            self._sender = sender  # only now: after a signal, one that has not started cannot be joined
        return count

    def close(self) -> None:
        if not self.closed:
            if self._sender:
                self._sender.join()
            self._send()
        super().close()

    def _send(self) -> None:
        with suppress(AttributeError, OSError, ValueError):
            os.posix_fadvise(self.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def hidden_beside(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name[:50]}.{os.urandom(4).hex()}.part")


@contextmanager
def writing_to(name: str) -> Iterator[None]:
    """Report a failed write under the output's own name."""
    try:
        yield
    except OSError as error:
        if error.filename and not str(error.filename).endswith((".part", os.path.basename(name))):
            raise  # about some other file
        shown = "standard output" if name == "-" else name
        raise PcaError(f"cannot write: {error.strerror or error}", file=shown) from error
