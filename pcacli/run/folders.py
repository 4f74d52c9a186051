"""From the files and folders that the user named to the inputs."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pcacli.data.partitions import keys_in
from pcacli.errors import Note, PcaError, listing
from pcacli.formats import companions_of, format_by_name
from pcacli.run.job import Item
from pcacli.system.protection import Protection

# Hidden files, a spreadsheet's lock files, notes about the folder, and pictures that pcacli has rebuilt.
_NOT_DATA = re.compile(r"\.|~\$|(readme|licen[cs]e)(\.txt)?$|.*\.pca\.(png|tif)$", re.I)
# What usually lies beside shards: documents, scripts, models, and the marks that Spark and others leave.
_ABOUT_DATA = re.compile(
    r"[._]|~\$|readme|licen[cs]e|makefile"
    r"|.*\.(md|rst|pdf|html|svg|docx?|log|json|ya?ml|toml|xml|crc|md5|py|r|sh|ipynb)$",
    re.I,
)


@dataclass(eq=False)
class Finder:
    """Finds a run's inputs, and keeps its outputs, present and earlier, out of them."""

    wanted: Callable[[str], bool]  # by a file's name
    protection: Protection
    outputs: Sequence[str] = ()  # the files that the run will write
    out_dir: str | None = None
    combines: bool = False
    notes: list[Note] = field(default_factory=list)

    def items(self, paths: Sequence[str]) -> list[Item]:
        """Files as they are named, and the wanted files of each folder, sorted. None is taken twice."""
        by_place: dict[str, Item] = {}
        folders = set()  # that the names start from
        for path in paths:
            folder, items = self._items_at(path)
            for item in items:
                place = _place(item.path)
                if place not in by_place:
                    by_place[place] = item
                    folders.add(folder)
        items = _with_keys(list(by_place.values()), folders)
        if len({item.name.casefold() for item in items}) == len(items):
            return items
        # The names would clash, so they take in their folders: as typed, unless a `..` makes that untrue.
        in_full = _place if any(".." in Path(path).parts for path in paths) else os.path.abspath
        root = os.path.commonpath([in_full(os.path.join(folder, "")) for folder in folders])
        return [item._replace(name=os.path.relpath(in_full(item.path), root)) for item in items]

    def _items_at(self, path: str) -> tuple[str, list[Item]]:
        if os.path.isdir(path):
            return path, [Item(os.path.join(path, name), name) for name in self._names_in(path)]
        name = "stdin" if path == "-" else os.path.basename(path)
        return os.path.dirname(path), [Item(path, name)]

    def _names_in(self, root: str) -> list[str]:
        outputs = {_place(path) for path in self.outputs}
        names = []
        derived = []
        for name in self._walk(root):
            path = os.path.join(root, name)
            is_output = bool(outputs) and _place(path) in outputs
            is_left_out = (is_output or self.combines) and self.protection.is_earlier_output(path)
            if not is_left_out:
                names.append(name)
            elif not is_output:
                derived.append(name)
        if not names and not derived:
            raise PcaError("this folder holds no files of the kind that the command reads", file=root)
        if not names:
            return sorted(derived)
        self._warn("left out, since pcacli made them from this folder", root, derived)
        return sorted(names)

    def _walk(self, root: str) -> Iterator[str]:
        """The wanted files, but for those in an output folder within it."""
        out_dir = Path(os.path.realpath(self.out_dir or root))
        holds_out_dir = Path(os.path.realpath(root)) in out_dir.parents
        standard_output = os.path.realpath("/dev/stdout")
        links = []
        foreign = []
        unknown = []
        for folder, subfolders, files in os.walk(root, onerror=_raise):
            real = os.path.realpath(folder)
            within = Path(os.path.relpath(folder, root))
            is_for_output = holds_out_dir and Path(real).is_relative_to(out_dir)
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            links += [str(within / name) for name in subfolders if os.path.islink(os.path.join(real, name))]
            paths = [os.path.join(real, name) for name in filter(self.wanted, files)]
            read_with_others = {companion for path in paths for companion in companions_of(path)}
            if self.combines and not is_for_output:
                others = [name for name in files if not (self.wanted(name) or _ABOUT_DATA.match(name))]
                unknown += [
                    str(within / name) for name in others if os.path.join(real, name) not in read_with_others
                ]
            for path in paths:
                name = os.path.basename(path)
                is_made_by_shell = path == standard_output and not os.path.getsize(path)
                if _NOT_DATA.match(name) or is_made_by_shell or path in read_with_others:
                    continue
                if not is_for_output:
                    yield str(within / name)
                elif not self.protection.is_earlier_output(path):
                    foreign.append(str(within / name))
        self._warn("left out, since their suffixes are not of a format that is read", root, unknown)
        self._warn("left out, since they are in the output folder", root, foreign)
        self._warn("left out, since links to folders are not followed", root, links)

    def _warn(self, reason: str, root: str, names: list[str]) -> None:
        if names:
            paths = sorted(os.path.join(root, name) for name in names)
            self.notes.append(Note(f"{reason}: {listing(paths)}", warning=True))


def of_one_kind(items: list[Item], paths: Sequence[str], notes: list[Note]) -> list[Item]:
    """A folder of pictures may hold a table about them, or the reverse: take what it has most of."""
    tables = [item for item in items if format_by_name(item.path).is_table]
    pictures = [item for item in items if not format_by_name(item.path).is_table]
    if not (tables and pictures and all(map(os.path.isdir, paths))):
        return items
    taken, left = (pictures, tables) if len(pictures) > len(tables) else (tables, pictures)
    text = f"tables and pictures cannot be combined; left out: {listing([item.name for item in left])}"
    notes.append(Note(text, warning=True))
    return taken


def _with_keys(items: list[Item], folders: set[str]) -> list[Item]:
    """Those of the folders below what all the inputs have in common."""
    if not any("=" in item.path for item in items):
        return items
    root = os.path.commonpath([os.path.abspath(folder) for folder in folders])
    return [item._replace(keys=keys_in(os.path.relpath(item.path, root))) for item in items]


def _place(path: str) -> str:
    """Where a name stands, with the links to its folder followed. The file may be a link itself."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def _raise(error: OSError) -> None:
    raise error
