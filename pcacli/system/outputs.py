"""A run's outputs land together once it has succeeded, or not at all."""

import os
from contextlib import ExitStack, suppress
from typing import Self

from pcacli.system.drafts import Draft, hidden_beside, writing_to
from pcacli.system.protection import Protection
from pcacli.system.signatures import Recipe, sign, stamp

_unfinished: set[str] = set()  # the hidden files of all this process's runs


class Outputs:
    """Every file is written through this. Leaving the `with` block discards what has not landed."""

    def __init__(
        self,
        protection: Protection | None = None,
        source: str = "-",
        folder: str = "",
        umask: int | None = None,
    ) -> None:
        """They are made from the input `source`. `folder` and `umask` stand in for the process's own."""
        self.protection = protection or Protection()
        self.recipe: Recipe | None = None  # with which they are stamped
        self._source = source
        self._folder = folder
        self._umask = umask
        self._files: list[tuple[Draft, str]] = []
        self._new_folders: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.discard()

    def draft(self, path: str) -> Draft:
        """Take a place for an output, which may be written later, or elsewhere. "-" is standard output."""
        self.protection.claim(path if path == "-" else os.path.join(self._folder, path))
        draft = Draft.create(path, self._folder)
        if draft.temporary:
            _unfinished.add(draft.temporary)
            self._files.append((draft, draft.temporary))
            draft.begin(self._umask)
        return draft

    def make_folder(self, path: str) -> None:
        """With its parents. They go again unless the outputs land."""
        if path and not os.path.isdir(path):
            self.make_folder(os.path.dirname(path))
            if not os.path.isdir(path):  # a name that ends in / or .. is there by now
                os.mkdir(path)
                self._new_folders.append(path)

    def land(self) -> None:
        for draft, temporary in self._files:
            with writing_to(draft.name):
                _flush(temporary)
            if source := self._source_of(draft):
                sign(temporary, draft.path, source)
            if self.recipe:
                stamp(temporary, draft.path, self.recipe)
        with ExitStack() as tidying, ExitStack() as undoing:
            for draft, temporary in self._files:
                if len(self._files) > 1:
                    _prepare_to_undo(draft.path, undoing, tidying)
                with writing_to(draft.name):
                    os.replace(temporary, draft.path)
            undoing.pop_all()
        _unfinished.difference_update(temporary for _, temporary in self._files)
        self._files.clear()
        self._new_folders.clear()

    def _source_of(self, draft: Draft) -> str | None:
        """Within an input folder, a later run asks only whether it came from there."""
        if folder := self.protection.folder_of(draft.path):
            return folder
        return None if self._source == "-" else os.path.realpath(os.path.join(self._folder, self._source))

    def discard(self) -> None:
        while self._files:
            _remove(self._files.pop()[1])
        while self._new_folders:
            with suppress(OSError):
                os.rmdir(self._new_folders.pop())


def discard_unfinished() -> None:
    """For a process about to end without unwinding."""
    for temporary in list(_unfinished):
        _remove(temporary)


def _flush(path: str) -> None:
    """Without this, a power cut soon after the rename can leave an empty file in place of both versions."""
    with open(path, "r+b", buffering=0) as file:
        os.fsync(file.fileno())


def _prepare_to_undo(path: str, undoing: ExitStack, tidying: ExitStack) -> None:
    """Should a later rename fail, or a signal come first, the path goes back to what it was."""
    if not os.path.exists(path):
        undoing.callback(_remove, path)
        return
    earlier = hidden_beside(path)
    tidying.callback(_remove, earlier)
    with suppress(OSError):  # a file system with no hard links cannot undo
        os.link(path, earlier)
        undoing.callback(os.replace, earlier, path)


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
    _unfinished.discard(path)
