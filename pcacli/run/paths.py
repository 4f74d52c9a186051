"""What an input's output is called."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence

from pcacli.compress.archive import SUFFIX as ARCHIVE_SUFFIX
from pcacli.errors import UsageError
from pcacli.formats import companions_of, format_by_name, is_data_name
from pcacli.run.job import Item
from pcacli.system.compression import SUFFIXES as COMPRESSED
from pcacli.system.compression import ZIP_SUFFIX

_PACKING = "|".join(map(re.escape, [*COMPRESSED, ZIP_SUFFIX]))
# It has a letter, so that the .2 of v1.2 is none.
_SUFFIX = re.compile(rf"(?<=[^/\\])\.\w*[a-z]\w*?({_PACKING}){{0,2}}$", re.I)


def is_archive_name(path: str) -> bool:
    return path.lower().endswith(ARCHIVE_SUFFIX)


def are_several(paths: Sequence[str]) -> bool:
    """A folder counts as several, however few files it holds, unless those make one table together."""
    return len(paths) > 1 or any(os.path.isdir(path) and not _is_one_table(path) for path in paths)


def _is_one_table(folder: str) -> bool:
    entries = [os.path.join(folder, name) for name in os.listdir(folder) if not name.startswith(".")]
    main = next((path for path in entries if format_by_name(path).is_table and companions_of(path)), None)
    if main is None:
        return False
    others = set(entries).difference([main], companions_of(main))
    return not any(os.path.isdir(path) or is_data_name(path) for path in others)


def stem(path: str) -> str:
    return _SUFFIX.sub("", path)


def beside(path: str, suffix: str, keep_old_suffix: bool = False) -> str:
    """Where a picture goes when no output is named."""
    if path == "-":
        return "-"
    ending = ARCHIVE_SUFFIX if f".{suffix}" == ARCHIVE_SUFFIX else f".pca.{suffix}"
    return (path if keep_old_suffix else stem(path)) + ending


def output_paths(items: Sequence[Item], out_dir: str | None, suffix_of: Callable[[Item], str]) -> list[str]:
    """Each input's name with a new suffix, in `out_dir` or beside it.

    Where a.csv and a.tsv would meet, they keep their old suffix too.
    """

    def path_for(item: Item, suffix: str, keep_old_suffix: bool) -> str:
        if out_dir is None:
            return beside(item.path, suffix, keep_old_suffix)
        name = f"{stem(item.name)}.{suffix}"
        if keep_old_suffix and name != item.name:
            name = f"{item.name}.{suffix}"
        return os.path.join(out_dir, name)

    suffixes = [suffix_of(item).lstrip(".") for item in items]
    short_paths = [path_for(item, suffix, False) for item, suffix in zip(items, suffixes, strict=True)]
    uses = Counter(map(str.casefold, short_paths))
    paths = []
    for item, suffix, short_path in zip(items, suffixes, short_paths, strict=True):
        is_shared = uses[short_path.casefold()] > 1
        paths.append(path_for(item, suffix, True) if is_shared else short_path)
    for path, count in Counter(paths).most_common(1):
        if count > 1:
            raise UsageError(f"two inputs would both be written as {path}", "rename one")
    return paths
