"""From the files and folders named to the inputs, and from those to the names of their outputs."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from pcacli.api.job import Item
from pcacli.errors import Note, PcaError, UsageError, listing

_PACKED = r"(\.(gz|bz2|xz|zst))?$"
_TABLE = re.compile(r"\.(csv|tsv|tab|txt|dat|data|psv|xlsx|xlsm|xls|ods|parquet|npy)" + _PACKED, re.I)
_PICTURE = re.compile(
    r"\.(png|jpe?g|jfif|tiff?|webp|avif|bmp|gif|p[bgpnf]m|jp2|j2k|tga|qoi|pcx|ico|sgi|dds|apng|dib|jpe)$",
    re.I,
)
_NOT_DATA = re.compile(r"\.|~\$|(readme|licen[cs]e)(\.txt)?$|.*\.pca\.(png|tif)$", re.I)
_SUFFIX = re.compile(r"(?<=[^/\\])\.\w*[a-z]\w*?" + _PACKED, re.I)


def is_picture_name(path: str) -> bool:
    return bool(_PICTURE.search(path))


def is_table_name(path: str) -> bool:
    return bool(_TABLE.search(path))


def is_data_name(path: str) -> bool:
    return is_table_name(path) or is_picture_name(path)


def stem(path: str) -> str:
    return _SUFFIX.sub("", path)


def beside(path: str, suffix: str, whole: bool = False) -> str:
    """Where a picture goes when no output is named."""
    ending = ".pcai" if suffix == "pcai" else f".pca.{suffix}"
    return "-" if path == "-" else (path if whole else stem(path)) + ending


def find_items(
    paths: Sequence[str], wanted: Callable[[str], bool], out_dir: str | None, output: str | None
) -> list[Item]:
    """Files as they are named, and the wanted files of each folder, sorted, but for earlier outputs."""
    skipped = {os.path.realpath(path) for path in (out_dir, output) if path}
    found: dict[str, tuple[Item, str]] = {}
    for path in paths:
        if not os.path.isdir(path):
            name = "stdin" if path == "-" else os.path.basename(path)
            found.setdefault(os.path.abspath(path), (Item(path, name), os.path.dirname(path)))
            continue
        if not (inside := sorted(_walk(path, wanted, skipped))):
            raise PcaError("this folder holds no files of the kind that the command reads", file=path)
        for name in inside:
            file = os.path.join(path, name)
            found.setdefault(os.path.abspath(file), (Item(file, name), path))
    if len({item.name.casefold() for item, _ in found.values()}) == len(found):
        return [item for item, _ in found.values()]
    root = os.path.commonpath([os.path.abspath(folder) for _, folder in found.values()])
    return [Item(item.path, os.path.relpath(full, root)) for full, (item, _) in found.items()]


def _walk(root: str, wanted: Callable[[str], bool], skipped: set[str]) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise error

    for folder, folders, files in os.walk(root, onerror=refuse):
        real, within = os.path.realpath(folder), os.path.relpath(folder, root)
        folders[:] = [name for name in folders if name[0] != "." and os.path.join(real, name) not in skipped]
        for name in files:
            if wanted(name) and not _NOT_DATA.match(name) and os.path.join(real, name) not in skipped:
                yield name if within == "." else os.path.join(within, name)


def output_paths(items: Sequence[Item], out_dir: str | None, suffix_of: Callable[[Item], str]) -> list[str]:
    """Each input's name with a new suffix, in `out_dir` or beside it.

    Where a.csv and a.tsv would meet, they keep their old suffix too.
    """

    def named(item: Item, suffix: str, whole: bool) -> str:
        if out_dir is None:
            return beside(item.path, suffix, whole)
        keeps_old = whole and stem(item.name) + "." + suffix != item.name
        return os.path.join(out_dir, (item.name if keeps_old else stem(item.name)) + "." + suffix)

    pairs = [(item, suffix_of(item).lstrip(".")) for item in items]
    uses = Counter(named(*pair, whole=False).casefold() for pair in pairs)
    paths = [named(*pair, whole=uses[named(*pair, whole=False).casefold()] > 1) for pair in pairs]
    if len(set(paths)) < len(paths):
        raise UsageError(
            f"two inputs would both be written as {Counter(paths).most_common(1)[0][0]}", "rename one"
        )
    if out_dir is not None:
        os.makedirs(out_dir, exist_ok=True)
        if not os.access(out_dir, os.W_OK):
            raise PcaError("cannot write in this folder", file=out_dir)
    return paths


def of_one_kind(items: list[Item], paths: Sequence[str]) -> tuple[list[Item], list[Note]]:
    """A folder of pictures may hold a table about them, or the reverse: take what it has most of."""
    tables = [item for item in items if not is_picture_name(item.path)]
    pictures = [item for item in items if is_picture_name(item.path)]
    if not (tables and pictures and all(map(os.path.isdir, paths))):
        return items, []
    taken, left = (pictures, tables) if len(pictures) > len(tables) else (tables, pictures)
    text = f"tables and pictures cannot be combined; left out: {listing([item.name for item in left])}"
    return taken, [Note(text, warning=True)]
