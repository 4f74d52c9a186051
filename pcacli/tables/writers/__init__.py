"""Blocks to files. Encoding a block can happen on any thread or machine; writing follows in order."""

import os
from collections.abc import Callable

from pcacli.errors import UsageError
from pcacli.tables.writers.binary import Npy, Parquet, Workbook
from pcacli.tables.writers.delimited import Delimited
from pcacli.tables.writers.format import Format

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_BINARY: dict[str, Callable[[], Format]] = {".parquet": Parquet, ".npy": Npy, ".xlsx": Workbook}


def format_for(path: str | None) -> Format:
    """By the suffix; CSV where that says nothing."""
    stem, suffix = os.path.splitext((path or "").lower())
    compression = suffix[1:] if suffix in _COMPRESSIONS else None
    if compression:
        suffix = os.path.splitext(stem)[1]
    if suffix in (".xls", ".ods", ".json", ".pcai") or (compression and suffix in _BINARY):
        hint = "use .csv or .tsv (with .gz, .bz2, .xz or .zst if you like), .parquet, .npy or .xlsx"
        raise UsageError("cannot write a table in this format", hint, file=path)
    return (
        _BINARY[suffix]() if suffix in _BINARY else Delimited("\t" if suffix == ".tsv" else ",", compression)
    )
