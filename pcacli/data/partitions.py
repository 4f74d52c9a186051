"""The keys in the names of a partitioned table's folders, as in sales/year=2020/region=EU/part-0.parquet."""

from pathlib import PurePath
from urllib.parse import unquote

type Keys = tuple[tuple[str, str | None], ...]  # each name with its value

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def keys_in(path: str) -> Keys:
    """Of a Parquet file. Any other has none."""
    if not path.lower().endswith(".parquet"):
        return ()
    pairs = (folder.partition("=") for folder in PurePath(path).parts[:-1])
    keys = {unquote(name): unquote(value) for name, sign, value in pairs if name and sign}
    return tuple((name, None if value == _NO_VALUE else value) for name, value in keys.items())
