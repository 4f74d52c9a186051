"""The list of formats, and how one is chosen: for an input by its content, and for an output by its name."""

from collections.abc import Collection
from typing import Any

from pcacli.data.geometry import Geometry
from pcacli.errors import UsageError
from pcacli.formats.arff.entry import ARFF
from pcacli.formats.format import Format
from pcacli.formats.h5ad.entry import H5AD
from pcacli.formats.mtx.entry import MATRIX_MARKET
from pcacli.formats.picture.entry import PICTURE
from pcacli.formats.suffixes import OTHER_SUFFIXES
from pcacli.formats.unread.entry import NAMED_BUT_UNREAD, OTHER_BINARY
from pcacli.system.compression import SUFFIXES as COMPRESSED
from pcacli.system.compression import ZIP_SUFFIX, split_suffix
from pcacli.system.inputs import Input

_ARROW_FILE_OR_STREAM = rb"(?s)ARROW1\0\0|\xff{4}...[\0-\x07].\0\0\0"
_SPSS_HEADER = rb"(?s)\$FL[23](@\(#\)|.{60}[\0\x02\x03]\0\0)"
_STATA_NEW_OR_OLD = rb"(?s)<stata_dta><header>|[h-s][\x01\x02]\x01.{0,6}\0"
_JSON_LINES = rb"""(?x)
    (\xef\xbb\xbf)? [\s{}]* \{[ ]*".*?"[ ]*:  # the first key, and then:
    ( .*\Z                                    # a line too long to tell
    | .*\}\s* (\n.*\s*)? (\{|\Z)              # or more objects: one alone, above other text, is a title
    | .*[^\[{,\s] \s*\n\s* \{                 # or a damaged line among them
    )"""

FORMATS = (
    Format("parquet", ".parquet", written_as=".parquet", magic=rb"PAR1\x15"),
    Format("npy", ".npy", written_as=".npy", magic=rb"\x93NUMPY"),
    Format(
        "arrow", ".arrow .arrows .feather .ipc", written_as=".arrow .feather", magic=_ARROW_FILE_OR_STREAM
    ),
    Format("spss", ".sav .zsav", magic=_SPSS_HEADER),
    Format("stata", ".dta", magic=_STATA_NEW_OR_OLD),
    Format("jsonl", ".jsonl .ndjson", written_as=".jsonl .ndjson", magic=_JSON_LINES, is_text=True),
    MATRIX_MARKET,
    H5AD,
    ARFF,
    NAMED_BUT_UNREAD,  # some of these start as a workbook does, or pass with Pillow as a picture
    Format("workbook", ".xlsx .xlsm .xls .ods", written_as=".xlsx", magic=rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    PICTURE,
    OTHER_BINARY,
    Format("csv", ".csv .tsv .tab .psv .txt .dat .data", written_as=".csv .tsv .tab .psv", is_text=True),
)

_TABLES = [format for format in FORMATS if format.is_table]
_DEFAULT = FORMATS[-1]  # it recognises anything
_READ_BY = {suffix: format for format in FORMATS for suffix in format.suffixes.split()}
_TABLE_WRITTEN_BY = {suffix: format for format in _TABLES for suffix in format.written_as.split()}
_NAME_A_FORMAT = {*_READ_BY, *OTHER_SUFFIXES, *COMPRESSED} - {".txt", ".dat", ".data"}


def format_of(input: Input) -> Format:
    return next(format for format in FORMATS if format.recognises(input))


def format_of_shard(input: Input) -> Format:
    return next(format for format in _TABLES if format.recognises(input))


def format_by_name(path: str) -> Format:
    """A guess, for before the file is opened."""
    return _format_named(path) or _DEFAULT


def is_data_name(path: str) -> bool:
    """Whether a file of this name, in a folder, is an input."""
    return _format_named(path) is not None


def companions_of(path: str) -> list[str]:
    """The other files that are read with this one."""
    return format_by_name(path).companions(path)


def _format_named(path: str) -> Format | None:
    is_zip = path.lower().endswith(ZIP_SUFFIX)
    suffix, compression = split_suffix(path.lower().removesuffix(ZIP_SUFFIX))
    format = _READ_BY.get(suffix)
    if format and (compression or is_zip) and not format.is_table:
        return None
    return format


def format_for_rows(path: str) -> Format:
    """Of an output that may be a table or have a geometry."""
    format = format_by_name(path)
    if format.is_table:
        return format_for_table(path)
    format.require_writable(path)
    return format


def format_for_table(path: str) -> Format:
    """Of an output. It is CSV where the suffix names no format."""
    *binary, last = [suffix for suffix, format in _TABLE_WRITTEN_BY.items() if not format.is_text]
    hint = (
        f"use .csv, .tsv or .jsonl (with .gz, .bz2, .xz or .zst if you like), {', '.join(binary)} or {last}"
    )
    require_suffix(path, _TABLE_WRITTEN_BY, "a table", hint)
    suffix, _ = split_suffix(path)
    format = _TABLE_WRITTEN_BY.get(suffix, _DEFAULT)
    format.require_writable(path)
    return format


def require_suffix(path: str | None, honoured: Collection[str], what: str, hint: str) -> None:
    """A suffix that names a format is honoured, or refused. One such as .out or .txt promises nothing."""
    suffix, _ = split_suffix(path)
    if suffix in _NAME_A_FORMAT and suffix not in honoured:
        raise UsageError(f"cannot write {what} as {suffix}", hint, file=path)


def restore_geometry(saved: dict[str, Any]) -> Geometry:
    """Hand what a model's file holds to the format that saved it."""
    fields = dict(saved)
    name = fields.pop("format")
    for format in FORMATS:
        if format.name == name:
            return format.restore_geometry(fields)
    raise ValueError(f"there is no format '{name}'")
