"""Cells that are not numbers. One error tells of all of them, and of the options that get past them all."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import Kind, classify
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.suffixes import BELOW
from pcacli.data.names import says_total
from pcacli.errors import PcaError, listing, place, quoted
from pcacli.pca.arrays import Indices

_MOST_SHOWN = 60  # characters of a cell
_MOST_FAULTS = 20  # past so many different words, it is rather that a column is no measurement
_MOST_COLUMNS = 12


class Fault(NamedTuple):
    """A cell that is not a number, standing for all that the same remedy mends."""

    remedy: str  # an option; empty where only the file can be mended
    complaint: str
    file: str
    line: int
    column: str
    may_be_heading: bool


class BadCells(PcaError):
    faults: Sequence[Fault] = ()
    columns: Sequence[str] = ()  # all that hold any


def bad_cells(
    cells: Cells,
    lines: Indices,
    columns: Indices,
    names: Sequence[str],
    file: str,
    notation: Notation,
    below_names: int = 0,
) -> BadCells:
    """The error for the cells that `notation` found fault with, each on a line and in a column.

    `below_names` is the line of the first row under a header.
    """
    coded = cells.strings().dictionary_encode()
    _, firsts = np.unique(arrow.to_numpy(coded.indices, np.int32), return_index=True)
    kinds = classify(Cells.of(coded.dictionary)).tolist()
    faults = []
    for text, kind, at in zip(coded.dictionary.to_pylist(), kinds, firsts, strict=True):
        column = names[columns[at]]
        remedy, complaint = _diagnose(text.strip(), kind, column, notation.units.get(columns[at]), notation)
        may_be_heading = bool(lines[at] == below_names) and kind == Kind.WORD
        faults.append(Fault(remedy, complaint, file, int(lines[at]), column, may_be_heading))
    return _error(faults, [names[column] for column in np.unique(columns).tolist()])


def joined(errors: Sequence[BadCells]) -> BadCells:
    faults = [fault for error in errors for fault in error.faults]
    return _error(faults, [column for error in errors for column in error.columns])


def catching[Made](work: Callable[..., Made], *arguments: object) -> Made | BadCells:
    """For `until_bad_cells`: the error as a value, so that the work after it goes on."""
    try:
        return work(*arguments)
    except BadCells as error:
        return error


def until_bad_cells[Made](results: Iterable[Made | BadCells]) -> Iterator[Made]:
    """The results before the first error. That is raised once the rest have shown their own bad cells."""
    results = iter(results)
    for result in results:
        if isinstance(result, BadCells):
            raise _with_later_ones(result, results)
        yield result


def _with_later_ones(error: BadCells, results: Iterator[object]) -> BadCells:
    try:
        for result in results:
            if isinstance(result, BadCells):
                error = joined([error, result])
            if len(error.faults) > _MOST_FAULTS:
                break
    except PcaError:
        pass  # a later fault of another kind has its turn in the next run
    return error


def _diagnose(text: str, kind: int, column: str, unit: str | None, notation: Notation) -> tuple[str, str]:
    shown = f"'{text[:_MOST_SHOWN]}...'" if len(text) > _MOST_SHOWN else f"'{text}'"
    if kind in notation.conflicting_kinds:
        return "", f"{shown} does not fit this file's decimal mark, '{notation.decimal}' (see --decimal)"
    if kind == Kind.WITH_UNIT:
        return (
            "",
            f"{shown} is not in the column's unit, {unit}"
            if unit
            else f"{shown} has a unit, unlike the others",
        )
    if says_total(text):
        return f"--label {quoted(column)}", f"{shown} is not a number"
    if kind == Kind.FLAGGED and not notation.flags:
        return "--flags", f"{shown} is a number with a flag"
    if kind == Kind.NEARLY and re.match(BELOW, text) and not notation.below:
        choice = "half" if any(map(str.isdigit, text)) else "zero"
        return f"--below {choice}", f"{shown} is below a limit"
    if kind == Kind.FLAGGED or len(text) > _MOST_SHOWN:
        return "", f"{shown} is not a number"
    is_infinite = kind > Kind.NEARLY or (kind == Kind.NEARLY and "inf" in text.lower())
    return f"--na {quoted(text)}", f"{shown} is not a {'finite number' if is_infinite else 'number'}"


def _error(all_faults: Sequence[Fault], columns: Sequence[str]) -> BadCells:
    by_remedy: dict[str, Fault] = {}
    for fault in all_faults:
        by_remedy.setdefault(fault.remedy.lower(), fault)  # --na ignores case
    faults = list(by_remedy.values())[: _MOST_FAULTS + 1]
    columns = list(dict.fromkeys(columns))
    first, *others = faults
    message = first.complaint
    if others:
        message += f". Also, {listing([_with_place(fault, first.file) for fault in others], _MOST_FAULTS)}"
    error = BadCells(message, _hint(faults), file=first.file, line=first.line, column=first.column)
    error.faults = faults
    error.columns = columns
    if len(columns) > _MOST_COLUMNS or any(
        fault.remedy.startswith(("--below", "--label")) for fault in faults
    ):
        return error
    labels = " ".join(f"--label {quoted(column)}" for column in columns)
    return error.or_in_a_fit(f"carry what is no measurement, with {labels}")


def _with_place(fault: Fault, first_file: str) -> str:
    where = place(fault.file, fault.line, names_file=fault.file != first_file)
    return f"{fault.complaint} ({where}, column '{fault.column}')"


def _hint(faults: Sequence[Fault]) -> str:
    remedies = [fault.remedy for fault in faults]
    if "--below zero" in remedies and "--below half" in remedies:
        remedies.remove("--below half")
    hint = "correct the cells"
    if all(remedies) and len(faults) <= _MOST_FAULTS:
        options = f"give {' '.join(remedies)}, which {_effects(remedies)}"
        may_hold_values = any(re.match(r"--na .*\d", remedy) for remedy in remedies)
        hint = f"{hint} or, if they hold no value, {options}" if may_hold_values else options
    if len(faults) > 1 and all(fault.may_be_heading for fault in faults):
        line = faults[0].line
        hint = f"if line {line} belongs to the heading, give --lines {line + 1}..; if not, {hint}"
    return hint


def _effects(remedies: Sequence[str]) -> str:
    effects = {
        "--flags": "drops the flags",
        "--below half": "takes half of each limit (or choose zero, limit or missing)",
        "--below zero": "takes 0 for what is below a limit (or choose missing)",
        "--label": "carries the column",
        "--na": "takes such cells as missing",
    }
    return " and ".join(
        effect for start, effect in effects.items() if any(own.startswith(start) for own in remedies)
    )
