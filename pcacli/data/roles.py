"""Which columns are analysed, which are carried as labels, and which are dropped."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from pcacli.data.names import is_numbered, label_names, names_picked, positions
from pcacli.data.role_signs import first_suffixes, flagged_throughout, labels_of_numbers
from pcacli.data.source import Selection, Source
from pcacli.data.vector import is_place_in
from pcacli.errors import Note, PcaError, UsageError, counted, listing
from pcacli.pca.arrays import Indices


@dataclass(frozen=True, eq=False)
class Roles:
    """Each of a source's columns is analysed, a label or dropped."""

    labels: tuple[str, ...]
    dropped: tuple[str, ...]
    selection: Selection
    reasons: Mapping[str, str] = field(default_factory=dict)  # what each label of numbers was taken for
    joined: tuple[str, ...] = ()  # the last labels, from a sample sheet
    joined_decimal: str = "."
    joined_file: str | None = None

    @property
    def own_labels(self) -> tuple[str, ...]:
        return self.labels[: len(self.selection.labels)]

    @property
    def analysed(self) -> tuple[str, ...]:
        return self.selection.columns

    def notes(self) -> list[Note]:
        if not self.reasons:
            return []
        named = listing([f"'{name}' ({what})" for name, what in self.reasons.items()], 12)
        return [Note(f"carried, and not analysed: {named}. To analyse one, name it in --columns")]


def choose_roles(source: Source, also_carried: Set[str] = frozenset(), needs_numbers: bool = True) -> Roles:
    """For a fit: from the options, then the columns' names, then what they hold."""
    names = source.names
    options = source.options
    excluded = names_picked(options.exclude, names, "--exclude")
    carried = names_picked(options.label, names, "--label") | also_carried
    chosen = names_picked(options.columns, (*names, *(own.name for own in source.vectors)), "--columns")
    for vector in source.vectors:
        if vector.name in chosen:
            chosen = chosen.union(vector.columns) - {vector.name}
    excluded |= source.set_aside - chosen - carried

    textual = {names[position] for position in np.flatnonzero(source.profile.textual)}
    flagged = flagged_throughout(source)
    textual -= flagged
    reasons = {}
    marked = set(source.marked_labels)
    if source.transposition is None and not source.has_set_roles:  # a gene called ID or TARGET is no label
        marked.update(label_names(names))
        reasons = labels_of_numbers(source, textual | marked | carried | excluded | chosen)

    # A range or a pattern may sweep up text columns; only one asked for by name is forced to be numbers.
    spelled_out = {name.strip() for spec in options.columns for name in (spec, *spec.split(","))}
    chosen -= carried | excluded
    suffixes = first_suffixes(source, chosen & textual)
    units = {name: own[0] for name, own in suffixes.items() if name in spelled_out or len(set(own)) == 1}
    chosen -= textual - spelled_out - units.keys()
    labels = (carried | textual | marked | reasons.keys()) - chosen - excluded
    others = set(names) - chosen if options.columns else labels | excluded
    is_number = ~np.fromiter(map(others.__contains__, names), bool, len(names))
    if needs_numbers and not is_number.any():
        raise _no_numbers(source, reasons)
    roles = _roles(
        source, tuple(compress(names, is_number.tolist())), np.flatnonzero(is_number), labels, units
    )
    return replace(roles, reasons=reasons)


def match_roles(
    source: Source,
    wanted: Sequence[str],
    ignored: Sequence[str] = (),
    units: Mapping[str, str] = {},
    also_carried: Set[str] = frozenset(),
) -> Roles:
    """For a model: find the columns that it needs. Those that it has never met are labels."""
    names = source.names
    found = positions(wanted, names)
    if absent := [name for name, position in zip(wanted, found, strict=True) if position is None]:
        message = f"the model needs {counted(len(absent), 'column')} not found here: {listing(absent)}"
        matched = set(found)
        others = [name for position, name in enumerate(names) if position not in matched]
        raise PcaError(message, f"the other columns here are {listing(others, 12)}" if others else "")
    numbers = [position for position in found if position is not None]
    needed = {names[position] for position in numbers}
    excluded = names_picked(source.options.exclude, names, "--exclude")
    carried = names_picked(source.options.label, names, "--label") | also_carried
    if clash := sorted(needed & (excluded | carried)):
        raise UsageError(
            f"the model analyses {listing(clash)}", "leave them out of --label, --supplementary and --exclude"
        )
    unwanted = {names[position] for position in positions(ignored, names) if position is not None}
    unwanted |= source.set_aside
    if source.is_sparse:  # a gene that the model has not met is no label
        unwanted |= set(names).difference(source.marked_labels)
    labels = set(names) - needed - excluded - (unwanted - carried)
    return _roles(source, wanted, numbers, labels, {name: units[name] for name in units if name in wanted})


def require_same_width(source: Source, wanted: Sequence[str], known: Sequence[str]) -> None:
    """With no names to go by, one column more or less would shift the rest. `known` are all the model's."""
    for vector in source.vectors:
        length = sum(is_place_in(vector.name, name) for name in known)
        if length != vector.length:
            message = f"'{vector.name}' has {vector.length:,} values here, and {length:,} in the model"
            raise PcaError(message, "is it the right model?")
    if source.has_own_names:
        return
    own = [name for name in source.names if name not in source.marked_labels]
    theirs = [name for name in known if name not in source.marked_labels]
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


def check_repeated_names(source: Source, found: Indices, known: Sequence[str], reference: str) -> list[Note]:
    """Columns of one name can only be matched in order. That is believed if the rest are in order too."""
    if not source.repeated:
        return []
    repeated = [source.names[position] for position in found if source.names[position] in source.repeated]
    if not repeated:
        return []
    if (np.diff(found) < 0).any() or not source.repeated <= set(known):
        raise PcaError(
            f"a name is repeated, so these cannot be matched to those of {reference}: {listing(repeated)}",
            f"give them names of their own, or keep the variables and their order as in {reference}",
        )
    text = f"a name is repeated, so these are matched to those of {reference} by their order"
    return [Note(f"{text}: {listing(repeated)}", warning=True)]


def _no_numbers(source: Source, reasons: Mapping[str, str]) -> PcaError:
    message = f"no column of numbers among {listing(source.names)}"
    hint = "name the columns to analyse with --columns"
    if reasons:
        message = f"the only numbers are dates, ids or counts: {listing(list(reasons))}"
    elif len(source.names) == 1 and source.has_separator:
        hint = "if the lines have several fields, give their separator with -d"
    return PcaError(message, hint)


def _roles(
    source: Source,
    analysed: Sequence[str],
    numbers: Sequence[int] | Indices,
    carried: set[str],
    units: Mapping[str, str],
) -> Roles:
    names = source.names
    number_positions = np.asarray(numbers, np.intp)
    is_other = np.ones(len(names), bool)
    is_other[number_positions] = False
    others = np.flatnonzero(is_other).tolist()
    labels = [position for position in others if names[position] in carried]
    label_texts = tuple(names[position] for position in labels)
    first_label = label_texts.index(source.index_name) if source.index_name in label_texts else 0
    return Roles(
        labels=label_texts,
        dropped=tuple(names[position] for position in others if names[position] not in carried),
        selection=Selection(number_positions, np.array(labels, np.intp), tuple(analysed), units, first_label),
    )
