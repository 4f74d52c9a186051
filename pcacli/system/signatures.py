"""How pcacli knows its own earlier output: a signature of what it was made from, its size and its time.

It is an extended attribute, so it adds no file to the user's folder. Any change to the file voids it.
"""

import os
from contextlib import suppress

_ATTRIBUTE = "user.pcacli"


def sign(draft: str, path: str, source: str) -> None:
    """Sign the finished `draft`, which is about to become `path`. Both `path` and `source` are resolved."""
    signature = _version(draft) + os.fsencode(os.path.relpath(source, os.path.dirname(path)))
    try:
        os.setxattr(draft, _ATTRIBUTE, signature)
    except OSError, AttributeError:
        # This file system has no attributes. A hidden file stands in, where a later run would ask.
        if path.startswith(os.path.join(source, "")):
            with suppress(OSError), open(_beside(path), "wb") as file:
                file.write(signature)


def source_of(path: str) -> str | None:
    """The input that pcacli made this file from, if it did, and the file is still as it was then."""
    path = os.path.realpath(path)
    try:
        signature = _signature(path)
        version = _version(path)
    except OSError:
        return None
    if not signature.startswith(version):
        return None
    return os.path.normpath(os.path.join(os.path.dirname(path), os.fsdecode(signature[len(version) :])))


def _signature(path: str) -> bytes:
    try:
        return os.getxattr(path, _ATTRIBUTE)
    except OSError, AttributeError:
        with open(_beside(path), "rb") as file:
            return file.read(8192)


def _version(path: str) -> bytes:
    status = os.stat(path)
    return b"%d %d " % (status.st_size, status.st_mtime_ns)


def _beside(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name}.pcacli")
