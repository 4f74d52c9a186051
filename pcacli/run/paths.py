"""What a file's name says of it, and what its output is called."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from pcacli.errors import UsageError
from pcacli.formats.suffixes import PICTURES
from pcacli.run.job import Item

_PACKED = r"(\.(gz|bz2|xz|zst))?$"
_TABLE = re.compile(r"\.(csv|tsv|tab|txt|dat|data|psv|xlsx|xlsm|xls|ods|parquet|npy)" + _PACKED, re.I)
_PICTURE = re.compile(f"({'|'.join(map(re.escape, PICTURES.split()))})$", re.I)
_SUFFIX = re.compile(r"(?<=[^/\\])\.\w*[a-z]\w*?" + _PACKED, re.I)


def is_picture_name(path: str) -> bool:
    return bool(_PICTURE.search(path))


def is_table_name(path: str) -> bool:
    return bool(_TABLE.search(path))


def is_archive_name(path: str) -> bool:
    return path.lower().endswith(".pcai")


def is_data_name(path: str) -> bool:
    return is_table_name(path) or is_picture_name(path)


def are_several(paths: Sequence[str]) -> bool:
    """A folder counts as several, however few files it holds."""
    return len(paths) > 1 or any(map(os.path.isdir, paths))


def paths_in(given: Any) -> list[str]:
    """Empty where a Python caller gave the data itself."""
    several = given if isinstance(given, list | tuple) else [given]
    if all(isinstance(path, str | os.PathLike) for path in several):
        return [os.fspath(path) for path in several]
    return []


def stem(path: str) -> str:
    return _SUFFIX.sub("", path)


def beside(path: str, suffix: str, whole: bool = False) -> str:
    """Where a picture goes when no output is named."""
    ending = ".pcai" if suffix == "pcai" else f".pca.{suffix}"
    return "-" if path == "-" else (path if whole else stem(path)) + ending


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
    return paths
