"""Which columns are analysed, which are carried as labels, and which are dropped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcacli.errors import PcaError, UsageError, counted, listing
from pcacli.settings import Reading
from pcacli.tables.names import label_names, picked, positions
from pcacli.tables.source import Selection, Source


@dataclass(frozen=True, eq=False)
class Roles:
    numbers: tuple[str, ...]
    labels: tuple[str, ...]
    dropped: tuple[str, ...]
    selection: Selection


def choose_roles(source: Source, reading: Reading) -> Roles:
    """From the options, then the columns' names, then what they hold."""
    names = source.names
    excluded = picked(reading.exclude, names, "--exclude")
    carried = picked(reading.label, names, "--label")
    chosen = picked(reading.columns, names, "--columns")
    textual = {names[index] for index in np.flatnonzero(source.profile.textual)}
    named = {*source.row_names, *label_names(names if source.names_tell_roles else ())}
    # A range may sweep up text columns; only one asked for by name is forced to be numbers.
    chosen -= carried | (
        textual - {name.strip() for spec in reading.columns for name in (spec, *spec.split(","))}
    )
    labels = (carried | textual | named) - chosen - excluded
    others = set(names) - (chosen - excluded) if reading.columns else labels | excluded
    numbers = [index for index, name in enumerate(names) if name not in others]
    if not numbers:
        hint = "check the separator (-d), or name the columns to analyse with --columns"
        raise PcaError(f"no column of numbers among {listing(names)}", hint)
    return _roles(source, [names[index] for index in numbers], numbers, labels)


def match_roles(
    source: Source, reading: Reading, wanted: Sequence[str], ignored: Sequence[str] = ()
) -> Roles:
    """Find the columns that a model needs. Those that it has never met are labels."""
    names = source.names
    found = positions(wanted, names)
    if absent := [name for name, index in zip(wanted, found, strict=True) if index is None]:
        message = f"the model needs {counted(len(absent), 'column')} not found here: {listing(absent)}"
        raise PcaError(message, f"the columns here are {listing(names, 12)}")
    numbers = [index for index in found if index is not None]
    needed = {names[index] for index in numbers}
    excluded, carried = picked(reading.exclude, names, "--exclude"), picked(reading.label, names, "--label")
    if clash := sorted(needed & (excluded | carried)):
        raise UsageError(f"the model analyses {listing(clash)}", "leave them out of --label and --exclude")
    unwanted = {names[index] for index in positions(ignored, names) if index is not None} - carried
    return _roles(source, wanted, numbers, set(names) - needed - excluded - unwanted)


def _roles(source: Source, names: Sequence[str], numbers: Sequence[int], carried: set[str]) -> Roles:
    rest = np.ones(len(source.names), bool)
    rest[analysed := np.array(numbers, np.intp)] = False
    others = np.flatnonzero(rest).tolist()
    labels = [index for index in others if source.names[index] in carried]
    return Roles(
        numbers=tuple(names),
        labels=tuple(source.names[index] for index in labels),
        dropped=tuple(source.names[index] for index in others if source.names[index] not in carried),
        selection=Selection(analysed, np.array(labels, np.intp)),
    )
