"""Which columns are analysed, which are carried as labels, and which are dropped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcacli.data.names import is_numbered, label_names, picked, positions
from pcacli.data.source import Selection, Source
from pcacli.errors import Note, PcaError, UsageError, counted, listing
from pcacli.options import ReadOptions
from pcacli.pca.rows import Indices


@dataclass(frozen=True, eq=False)
class Roles:
    numbers: tuple[str, ...]
    labels: tuple[str, ...]
    dropped: tuple[str, ...]
    selection: Selection


def choose_roles(source: Source, reading: ReadOptions) -> Roles:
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
    source: Source, reading: ReadOptions, wanted: Sequence[str], ignored: Sequence[str] = ()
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


def require_same_width(source: Source, wanted: Sequence[str], known: Sequence[str]) -> None:
    """With no names to go by, one column more or less would shift the rest. `known` are all the model's."""
    if source.has_own_names:
        return
    own = [name for name in source.names if name not in source.row_names]
    theirs = [name for name in known if name not in source.row_names]
    is_filled = (source.profile.numbers + source.profile.words)[-len(own) :] > 0
    while len(own) > len(theirs) and not is_filled[len(own) - 1]:
        own.pop()  # left by a trailing separator
    had_header = not all(map(is_numbered, theirs))
    expected = wanted if had_header else theirs
    if len(own) != len(expected):
        widths = f"{counted(len(own), 'column')} with no names here"
        raise PcaError(
            f"{widths}, but the model has {len(expected):,}: {listing(expected)}",
            "give it the same columns as the model was fitted on, in the same order",
        )


def repeats_by_order(source: Source, found: Indices, known: Sequence[str], reference: str) -> list[Note]:
    """Columns of one name can only be matched in order. That is believed if the rest are in order too."""
    if not source.repeated:
        return []
    repeated = [source.names[at] for at in found if source.names[at] in source.repeated]
    if not repeated:
        return []
    if (np.diff(found) < 0).any() or not source.repeated <= set(known):
        raise PcaError(
            f"a name is repeated, so these cannot be matched to those of {reference}: {listing(repeated)}",
            f"give them names of their own, or keep the variables and their order as in {reference}",
        )
    text = f"a name is repeated, so these are matched to those of {reference} by their order"
    return [Note(f"{text}: {listing(repeated)}", warning=True)]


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
