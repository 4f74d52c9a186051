"""Columns that are not what most of their cells say: numbers that are labels, and text that is numbers."""

import re
from collections.abc import Collection

import numpy as np

from pcacli.data.cells.kinds import Kind
from pcacli.data.cells.suffixes import number_and_suffix
from pcacli.data.non_measurements import are_years_in_turn, features, is_axis, non_measurements, telling_names
from pcacli.data.source import Source

_STARTS_WITH_YEAR = re.compile(r"(?:18|19|20)\d\d(?!\d)")


def labels_of_numbers(source: Source, decided: Collection[str]) -> dict[str, str]:
    """The columns of numbers that are labels all the same, and what each is."""
    names = source.names
    reasons = {}
    if columns := [at for at in telling_names(names) if names[at] not in decided]:
        reasons = non_measurements(names, dict(zip(columns, source.first_texts(columns), strict=True)))
    if source.options.transpose:
        reasons |= dict.fromkeys(features(names), "about the variables")
    if names[0] not in decided and names[0] not in reasons and source.has_own_names and not source.geometry:
        reasons |= _about_first_column(source)
    return {name: what for name, what in reasons.items() if name not in decided}


def _about_first_column(source: Source) -> dict[str, str]:
    """By its values: the corner of a heading of several rows names those, and not the column below."""
    if not source.options.transpose and not source.annotations:
        return {}
    name = source.names[0]
    (texts,) = source.first_texts([0])
    if are_years_in_turn(texts):
        return {name: "a date"}
    return {name: "an axis"} if source.options.transpose and is_axis(name, texts) else {}


def flagged_throughout(source: Source) -> set[str]:
    """Columns of numbers in which none is plain, as in a year whose figures are all provisional."""
    profile = source.profile
    columns = np.flatnonzero(profile.all_suffixed & (profile.counts[Kind.WITH_UNIT] == 0))
    names = {source.names[column] for column in columns}
    return names if source.options.flags else set(filter(_STARTS_WITH_YEAR.match, names))


def first_suffixes(source: Source, names: Collection[str]) -> dict[str, list[str]]:
    """Those of the first cells, for the columns that have a unit in every cell."""
    if not names:
        return {}
    columns = [at for at in np.flatnonzero(source.profile.all_suffixed).tolist() if source.names[at] in names]
    suffixes = {}
    for column, texts in zip(columns, source.first_texts(columns) if columns else [], strict=True):
        if own := list(filter(None, (number_and_suffix(text.strip())[1].strip() for text in texts))):
            suffixes[source.names[column]] = own
    return suffixes
