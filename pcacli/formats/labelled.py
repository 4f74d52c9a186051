"""What SPSS and Stata share: pyreadstat reads both, and both store categories and dates as numbers."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.arrow_source import table_source
from pcacli.data.names import label_names, names_picked, positions
from pcacli.data.source import Source
from pcacli.errors import decoding
from pcacli.formats.format import Expectation
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Floats
from pcacli.system.inputs import Input
from pcacli.system.memory import require_memory, require_proportion

_RUN_CELLS = 1 << 22  # pyreadstat gives each cell as an object of 32 bytes
_MOST_RUNS = 16  # in a compressed file, each run starts by unpacking all those before it
_EXACT_IN_FLOAT = 2**53


class Variable(NamedTuple):
    """A column, and what its file says of it."""

    values: Floats | list[str]
    value_labels: Mapping[Any, str]
    format: str  # for display, such as F8.2 or %td
    measure: str  # in SPSS: nominal, ordinal, scale or unknown
    is_float32: bool

    @property
    def is_whole(self) -> bool:
        if isinstance(self.values, list):
            return False
        given = self.values[~np.isnan(self.values)]
        return bool(((given == given.round()) & (abs(given) <= _EXACT_IN_FLOAT)).all())


class Program(NamedTuple):
    """What differs between the two."""

    name: str
    read: Callable[..., tuple[Any, Any]]  # pyreadstat's
    is_category: Callable[[Variable], bool]
    date_printer: Callable[[str], Callable[[float], str] | None]  # for a format, if it is one of dates


def read_labelled(program: Program, input: Input, options: ReadOptions, expected: Expectation) -> Source:
    """It is held in memory, since a column's role and type depend on all of its values."""
    hint = "the file is cut short or damaged, or its text needs --encoding"
    with decoding(f"the {program.name} file", hint), input.seekable() as stream:
        variables = _read_variables(program, stream, input.size, options.encoding)
    names = list(variables)
    labels = [name for name in names if _is_label(program, variables[name])]
    analysed = _analysed(names, labels, options, expected)
    columns = []
    for name in names:
        variable = variables.pop(name)
        columns.append(_as_stored(variable) if name in analysed else _as_shown(program, variable))
    source = table_source(input.name, program.name, pa.Table.from_arrays(columns, names), options)
    source.marked_labels = tuple(labels)
    return source


def plain_number(code: float) -> str:
    return repr(code).removesuffix(".0")


def moment(origin: str, count: float, unit: str) -> str:
    """As in ISO 8601, so many units after the origin. A unit is numpy's: D, s or ms."""
    if not abs(count) < _EXACT_IN_FLOAT:
        return plain_number(count)
    time = np.datetime64(origin) + np.array(int(count // 1), f"timedelta64[{unit}]")
    return str(time).replace("T", " ").removesuffix(".000")


def _read_variables(
    program: Program, stream: IO[bytes], size: int, encoding: str | None
) -> dict[str, Variable]:
    def read(**how: Any) -> tuple[Any, Any]:
        stream.seek(0)
        with warnings.catch_warnings(action="ignore"):  # of a repeated name, which it makes unique
            return program.read(
                stream, encoding=encoding, output_format="dict", disable_datetime_conversion=True, **how
            )

    _, about = read(metadataonly=True)
    if not all(about.column_names):
        raise ValueError("a column has no name")
    types = about.readstat_variable_types
    runs: dict[str, list[Any]] = {name: [] for name in about.column_names}
    for run in _runs(read, about.number_rows, len(runs), size):
        for name, cells in run.items():  # user-missing values come as None, like the others
            is_text = types[name] == "string"
            runs[name].append([cell or "" for cell in cells] if is_text else np.array(cells, float))
        run.clear()
    return {
        name: Variable(
            values=_joined(runs.pop(name)),
            value_labels=about.variable_value_labels.get(name, {}),
            format=about.original_variable_types[name] or "",
            measure=about.variable_measure[name],
            is_float32=types[name] == "float",
        )
        for name in about.column_names
    }


def _runs(
    read: Callable[..., Any], rows: int | None, width: int, size: int
) -> Iterator[dict[str, list[Any]]]:
    """The rows, some at a time. A file need not say how many it has."""
    step = max(_RUN_CELLS // max(width, 1), (rows or 0) // _MOST_RUNS, 1)
    done = 0
    while True:
        cell_bytes = 8 * width * max(done, rows or 0)
        require_proportion(cell_bytes, size)
        require_memory(
            2 * cell_bytes, "reading it whole", "save it as CSV or Parquet, which are read in pieces"
        )
        run, _ = read(row_offset=done, row_limit=step)
        count = max(map(len, run.values()), default=0)
        yield run
        done += count
        if count < step or done == rows:
            break
    if rows and done != rows:
        raise EOFError(f"it has {done:,} of its {rows:,} rows")


def _joined(runs: list[Any]) -> Floats | list[str]:
    if isinstance(runs[0], list):
        return [text for run in runs for text in run]
    return np.concatenate(runs)


def _is_label(program: Program, variable: Variable) -> bool:
    return program.is_category(variable) or program.date_printer(variable.format) is not None


def _analysed(names: list[str], labels: list[str], options: ReadOptions, expected: Expectation) -> set[str]:
    """The columns whose codes are wanted. It foresees the roles, which are chosen once the file is open."""
    if expected.are_scores:
        return {name for name in names if name.upper().startswith("PC")}
    if expected.names:
        return {names[at] for at in positions(expected.names, names) if at is not None}
    unmarked = set(names).difference(labels, label_names(names))
    chosen = names_picked(options.columns, names, "--columns")
    return (unmarked | chosen) - names_picked(options.label, names, "--label")


def _as_stored(variable: Variable) -> pa.Array:
    """Whole numbers become integers, so that a long id is printed in full."""
    values = variable.values
    if isinstance(values, list):
        return arrow.strings(values)
    is_given = ~np.isnan(values)
    if variable.is_whole:
        return arrow.from_numpy(np.where(is_given, values, 0).astype(np.int64), is_given)
    return arrow.from_numpy(values.astype(np.float32) if variable.is_float32 else values, is_given)


def _as_shown(program: Program, variable: Variable) -> pa.Array:
    """With value labels in place of their codes, and dates as text."""
    values = variable.values
    printer = program.date_printer(variable.format)
    if isinstance(values, list):
        return arrow.strings([variable.value_labels.get(text, text) for text in values])
    if not variable.value_labels and not printer:
        return _as_stored(variable)
    printer = printer or plain_number
    is_given = ~np.isnan(values)
    codes, places = np.unique(np.where(is_given, values, 0), return_inverse=True)
    texts = [variable.value_labels.get(code) or printer(code) for code in codes.tolist()]
    return arrow.strings(texts).take(arrow.from_numpy(places, is_given))
