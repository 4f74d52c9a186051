"""Blocks to files. Encoding a block can happen on any thread or machine; writing follows in order."""

from collections.abc import Callable

from pcacli.errors import UsageError
from pcacli.formats.csv.writer import SEPARATORS, Delimited
from pcacli.formats.format import Format
from pcacli.formats.suffixes import require_suffix, split_suffix
from pcacli.formats.workbook.writer import Npy, Parquet, Workbook

_BINARY: dict[str, Callable[[], Format]] = {".parquet": Parquet, ".npy": Npy, ".xlsx": Workbook}
_HINT = "use .csv or .tsv (with .gz, .bz2, .xz or .zst if you like), .parquet, .npy or .xlsx"


def format_for(path: str | None) -> Format:
    """By the suffix; CSV where that names no format."""
    require_suffix(path, [*SEPARATORS, *_BINARY], "a table", _HINT)
    suffix, compression = split_suffix(path)
    if suffix not in _BINARY:
        return Delimited(SEPARATORS.get(suffix, ","))
    if compression:
        raise UsageError(f"cannot write a table as {suffix}.{compression}", _HINT, file=path)
    return _BINARY[suffix]()
