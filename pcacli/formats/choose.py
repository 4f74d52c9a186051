"""Find the format of an input by its content, and of an output by its name."""

from typing import Any

from pcacli.data.geometry import Geometry
from pcacli.formats import FORMATS
from pcacli.formats.format import Format
from pcacli.formats.suffixes import require_suffix
from pcacli.system.compression import split_suffix
from pcacli.system.inputs import Input

_TABLES = [format for format in FORMATS if format.is_table]
_DEFAULT = FORMATS[-1]  # it recognises anything


def format_of(input: Input) -> Format:
    return next(format for format in FORMATS if format.recognises(input))


def format_of_shard(input: Input) -> Format:
    return next(format for format in _TABLES if format.recognises(input))


def format_by_name(path: str) -> Format:
    """A guess, for before the file is opened."""
    return next((format for format in FORMATS if format.has_name(path)), _DEFAULT)


def is_data_name(path: str) -> bool:
    """Whether a file of this name, in a folder, is an input."""
    return any(format.has_name(path) for format in FORMATS)


def format_for_rows(path: str) -> Format:
    """Of an output that may be a table or have a geometry."""
    format = format_by_name(path)
    if format.is_table:
        return format_for_table(path)
    format.require_writable(path)
    return format


def format_for_table(path: str) -> Format:
    """Of an output. It is CSV where the suffix names no format."""
    written = {suffix: format for format in _TABLES for suffix in format.writes.split()}
    *binary, last = [suffix for suffix, format in written.items() if not format.is_text]
    hint = f"use .csv or .tsv (with .gz, .bz2, .xz or .zst if you like), {', '.join(binary)} or {last}"
    require_suffix(path, written, "a table", hint)
    suffix, _ = split_suffix(path)
    format = written.get(suffix, _DEFAULT)
    format.require_writable(path)
    return format


def restore_geometry(saved: dict[str, Any]) -> Geometry:
    """Hand what a model's file holds to the format that saved it."""
    fields = dict(saved)
    name = fields.pop("format")
    for format in FORMATS:
        if format.name == name:
            return format.restore_geometry(fields)
    raise ValueError(f"there is no format '{name}'")
