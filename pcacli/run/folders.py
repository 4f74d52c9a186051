"""From the files and folders that the user named to the inputs."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pcacli.errors import Note, PcaError, listing
from pcacli.run.job import Item
from pcacli.run.paths import is_picture_name
from pcacli.system.protection import Protection

_NOT_DATA = re.compile(r"\.|~\$|(readme|licen[cs]e)(\.txt)?$|.*\.pca\.(png|tif)$", re.I)


@dataclass(eq=False)
class Finder:
    wanted: Callable[[str], bool]  # by a file's name
    protection: Protection
    outputs: Sequence[str] = ()  # the files that the run will write
    out_dir: str | None = None
    combines: bool = False
    notes: list[Note] = field(default_factory=list)

    def items(self, paths: Sequence[str]) -> list[Item]:
        """Files as they are named, and the wanted files of each folder, sorted."""
        found: dict[str, tuple[Item, str]] = {}
        for path in paths:
            if os.path.isdir(path):
                items, folder = [Item(os.path.join(path, name), name) for name in self._inside(path)], path
            else:
                name = "stdin" if path == "-" else os.path.basename(path)
                items, folder = [Item(path, name)], os.path.dirname(path)
            for item in items:
                found.setdefault(_place(item.path), (item, folder))
        items = [item for item, _ in found.values()]
        if len({item.name.casefold() for item in items}) == len(items):
            return items
        # The names would clash, so they take in their folders: as typed, unless a `..` makes that untrue.
        whole = _place if any(".." in Path(path).parts for path in paths) else os.path.abspath
        root = os.path.commonpath([whole(os.path.join(folder, "")) for _, folder in found.values()])
        return [Item(item.path, os.path.relpath(whole(item.path), root)) for item in items]

    def _inside(self, root: str) -> list[str]:
        outputs = {_place(path) for path in self.outputs}
        names, derived = [], []
        for name in self._walk(root):
            path = os.path.join(root, name)
            is_output = bool(outputs) and _place(path) in outputs
            if not ((is_output or self.combines) and self.protection.is_earlier_output(path)):
                names.append(name)
            elif not is_output:
                derived.append(name)
        if not names:
            names, derived = derived, []
        if not names:
            raise PcaError("this folder holds no files of the kind that the command reads", file=root)
        self._warn("left out, since pcacli made them from this folder", root, derived)
        return sorted(names)

    def _walk(self, root: str) -> Iterator[str]:
        """The wanted files, but for those in an output folder within it."""

        def refuse(error: OSError) -> None:
            raise error

        out_dir = Path(os.path.realpath(self.out_dir or root))
        has_out_dir = Path(os.path.realpath(root)) in out_dir.parents
        redirected = os.path.realpath("/dev/stdout")
        links, foreign = list[str](), list[str]()
        for folder, folders, files in os.walk(root, onerror=refuse):
            real, within = os.path.realpath(folder), Path(os.path.relpath(folder, root))
            is_for_output = has_out_dir and Path(real).is_relative_to(out_dir)
            folders[:] = [name for name in folders if not name.startswith(".")]
            links += [str(within / name) for name in folders if os.path.islink(os.path.join(real, name))]
            for name in filter(self.wanted, files):
                path = os.path.join(real, name)
                if _NOT_DATA.match(name) or (path == redirected and not os.path.getsize(path)):
                    continue
                if not is_for_output:
                    yield str(within / name)
                elif not self.protection.is_earlier_output(path):
                    foreign.append(str(within / name))
        self._warn("left out, since they are in the output folder", root, foreign)
        self._warn("left out, since links to folders are not followed", root, links)

    def _warn(self, reason: str, root: str, names: list[str]) -> None:
        if names:
            paths = sorted(os.path.join(root, name) for name in names)
            self.notes.append(Note(f"{reason}: {listing(paths)}", warning=True))


def _place(path: str) -> str:
    """Where a name stands, with the links to its folder followed. The file may be a link itself."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def of_one_kind(items: list[Item], paths: Sequence[str]) -> tuple[list[Item], list[Note]]:
    """A folder of pictures may hold a table about them, or the reverse: take what it has most of."""
    tables = [item for item in items if not is_picture_name(item.path)]
    pictures = [item for item in items if is_picture_name(item.path)]
    if not (tables and pictures and all(map(os.path.isdir, paths))):
        return items, []
    taken, left = (pictures, tables) if len(pictures) > len(tables) else (tables, pictures)
    text = f"tables and pictures cannot be combined; left out: {listing([item.name for item in left])}"
    return taken, [Note(text, warning=True)]
