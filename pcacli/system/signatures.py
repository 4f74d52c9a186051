"""How pcacli knows its own earlier output: a signature of what it was made from, its size and its time.

It is an extended attribute, so it adds no file to the user's folder. Any change to the file voids it.
"""

import os
from contextlib import suppress
from typing import NamedTuple

_SOURCE = "pcacli"
_RECIPE = "pcacli.recipe"


class Recipe(NamedTuple):
    """All that went into a file, for --update."""

    digest: str
    is_needed: bool  # and so worth a hidden file


def sign(draft: str, path: str, source: str) -> None:
    """Sign the finished `draft`, which is about to become `path`. Both `path` and `source` are resolved."""
    relative = os.fsencode(os.path.relpath(source, os.path.dirname(path)))
    _write(draft, path, _SOURCE, relative, is_needed=path.startswith(os.path.join(source, "")))


def stamp(draft: str, path: str, recipe: Recipe) -> None:
    _write(draft, path, _RECIPE, recipe.digest.encode(), recipe.is_needed)


def source_of(path: str) -> str | None:
    """The input that pcacli made this file from, if it did, and the file is still as it was then."""
    path = os.path.realpath(path)
    relative = _read(path, _SOURCE)
    return None if relative is None else os.path.normpath(os.path.join(os.path.dirname(path), relative))


def recipe_of(path: str) -> str | None:
    return _read(os.path.realpath(path), _RECIPE)


def _write(draft: str, path: str, name: str, content: bytes, is_needed: bool) -> None:
    signature = _version(draft) + content
    try:
        os.setxattr(draft, f"user.{name}", signature)
    except OSError, AttributeError:
        # This file system has no attributes. A hidden file stands in, where a later run would ask.
        if is_needed:
            with suppress(OSError), open(_beside(path, name), "wb") as file:
                file.write(signature)


def _read(path: str, name: str) -> str | None:
    try:
        signature = _signature(path, name)
        version = _version(path)
    except OSError:
        return None
    return os.fsdecode(signature[len(version) :]) if signature.startswith(version) else None


def _signature(path: str, name: str) -> bytes:
    try:
        return os.getxattr(path, f"user.{name}")
    except OSError, AttributeError:
        with open(_beside(path, name), "rb") as file:
            return file.read(8192)


def _version(path: str) -> bytes:
    status = os.stat(path)
    return b"%d %d " % (status.st_size, status.st_mtime_ns)


def _beside(path: str, name: str) -> str:
    folder, own_name = os.path.split(path)
    return os.path.join(folder, f".{own_name}.{name}")
