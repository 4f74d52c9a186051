"""What a run may not write over: its inputs, the other files of its input folders, and its own outputs."""

import os
import re
from collections.abc import Iterable, Sequence

from pcacli.errors import UsageError
from pcacli.system.signatures import source_of

_DESCRIPTOR = re.compile(r"-|/dev/(stdin|stdout|stderr|fd/\d+)|/proc/[\w-]+/fd/\d+")
_INPUT = "an input"


class Protection:
    """Asked before any output is drafted."""

    def __init__(self, named: Sequence[str] = ()) -> None:
        """`named` are the files and folders that the user gave as input."""
        self._named = {os.path.realpath(path) for path in named}
        self.folders = sorted(filter(os.path.isdir, self._named))
        self._taken: dict[object, str] = {}

    def add_inputs(self, files: Iterable[str | None]) -> None:
        for path in filter(None, files):
            self._taken[_identity(0 if path == "-" else path)] = _INPUT

    def is_earlier_output(self, path: str) -> bool:
        """Whether pcacli made this file from these inputs. What it made from others is data now."""
        source = source_of(path)
        return source is not None and (source in self._named or self.folder_of(source) is not None)

    def folder_of(self, resolved: str) -> str | None:
        """The input folder that holds this path, at any depth."""
        inside = os.path.join(resolved, "")
        return next((folder for folder in self.folders if inside.startswith(os.path.join(folder, ""))), None)

    def claim(self, path: str) -> None:
        """Take a path for an output, or refuse it."""
        if is_stream(path):
            self._require_free_stream(path)
            return
        self._taken[self.require_free(path)] = "another output"

    def require_free(self, path: str) -> object:
        """Gives what tells this file from all others."""
        identity = _identity(path)
        if identity in self._taken:
            raise UsageError(f"this is also {self._taken[identity]}", "choose another name", file=path)
        if os.path.exists(path) and self._is_in_input_folder(path) and not self.is_earlier_output(path):
            raise UsageError(
                "this file is in an input folder, and nothing shows that pcacli made it from that folder",
                "write outside the folder, or remove the file first",
                file=path,
            )
        return identity

    def _require_free_stream(self, path: str) -> None:
        """The shell may have pointed it at an input, as in `>> table.csv`."""
        target = 1 if path == "-" else path
        if os.path.isfile(target) and self._taken.get(_identity(target)) == _INPUT:
            name = "standard output" if path == "-" else path
            raise UsageError("this is also an input", "send it to another file", file=name)

    def _is_in_input_folder(self, path: str) -> bool:
        """A link counts where it stands and where it leads."""
        if not self.folders:
            return False
        return any(self.folder_of(os.path.realpath(place)) for place in (os.path.dirname(path), path))


def is_stream(path: str) -> bool:
    """A pipe, a device or one of this process's descriptors: nothing that can be replaced."""
    return bool(_DESCRIPTOR.fullmatch(path)) or (os.path.exists(path) and not os.path.isfile(path))


def _identity(path: str | int) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(str(path))
    return status.st_dev, status.st_ino
