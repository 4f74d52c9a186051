"""Write a file whole or not at all, and never over an input."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from pcacli.errors import PcaError, UsageError

_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+")
_unfinished: set[str] = set()


@contextmanager
def writing(path: str | None) -> Iterator[IO[bytes]]:
    """Open `path`, or standard output. A regular file appears only once the block ends well."""
    try:
        if path is None or path == "-":
            with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
                yield stream
        elif _is_stream(path):
            with open(path, "ab") as stream:
                yield stream
        else:
            with _replacing(os.path.realpath(path) if os.path.islink(path) else path) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.filename and not str(error.filename).endswith((".part", path or "-")):
            raise  # about some other file
        name = "standard output" if path in (None, "-") else path
        raise PcaError(f"cannot write: {error.strerror or error}", file=name) from error


@contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    folder, name = os.path.split(path)
    temporary = os.path.join(folder, f".{name[:50]}.{os.urandom(4).hex()}.part")
    _unfinished.add(temporary)
    try:
        with open(temporary, "xb") as stream:
            if os.path.exists(path):
                open(path, "r+b").close()  # a rename would get round the file's write protection
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            yield stream
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
    finally:
        _unfinished.discard(temporary)


def discard_unfinished() -> None:
    """For a process about to end without unwinding."""
    for temporary in list(_unfinished):
        with suppress(OSError):
            os.unlink(temporary)


def is_standard_output(path: str) -> bool:
    return path in ("-", "/dev/stdout", "/dev/fd/1")


def _is_stream(path: str) -> bool:
    return bool(_DESCRIPTOR.fullmatch(path)) or (os.path.exists(path) and not os.path.isfile(path))


def protect(inputs: Iterable[str | None], outputs: Iterable[str | None]) -> None:
    """Refuse outputs that would replace an input, or each other."""
    taken = {_identity(path): "an input" for path in inputs if path}
    for path in outputs:
        if path and path != "-" and not _is_stream(path):
            if (identity := _identity(path)) in taken:
                raise UsageError(f"this is also {taken[identity]}", "choose another name", file=path)
            taken[identity] = "another output"


def _identity(path: str) -> object:
    try:
        status = os.stat(0 if path == "-" else path)
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
