"""Decide the decimal mark. 1.265 alone may be a little over one or over a thousand."""

from collections.abc import Sequence
from typing import NamedTuple

from pcacli.data.cells.kinds import OTHER_MARK, Kind
from pcacli.data.cells.profile import Profile
from pcacli.errors import PcaError
from pcacli.pca.arrays import Indices

_HINT = "name the decimal mark with --decimal . or --decimal ,"
_MAY_BE_GROUPED = {".": Kind.MAYBE_COMMA, ",": Kind.MAYBE_POINT}
_GROUPED = {".": Kind.GROUPED_POINT, ",": Kind.GROUPED_COMMA}


class Convention(NamedTuple):
    """How a data set writes its numbers. It holds for a shard, or new data, whose own cells do not decide."""

    mark: str | None  # None where the shards differ
    grouped: tuple[str, ...] = ()  # the columns in which the other mark separates thousands

    @classmethod
    def of(cls, mark: str, profile: Profile, columns: Indices, names: Sequence[str]) -> Convention:
        counts = profile.counts[_GROUPED[mark], columns] + profile.counts[_MAY_BE_GROUPED[mark], columns]
        return cls(mark, tuple(names[column] for column in columns[counts > 0]))


def own_mark(profile: Profile, columns: Indices, between_commas: bool) -> str | None:
    """The mark that a table's cells decide. Between commas, a point is never a thousands separator."""
    if shown := profile.shown_decimal(columns):
        return shown
    if between_commas and profile.counts[Kind.MAYBE_POINT, columns].any():
        return "."
    return None


def borrowed_mark(
    usual: Convention, profile: Profile, columns: Indices, names: Sequence[str], between_commas: bool
) -> str:
    """The data set's mark. Thousands are believed only in a column that has them elsewhere."""
    grouped = {name.casefold() for name in usual.grouped}
    marks = [usual.mark] if usual.mark else [".", ","]
    for mark in marks:
        for column in columns[profile.counts[_MAY_BE_GROUPED[mark], columns] > 0]:
            if names[column].casefold() not in grouped and not (between_commas and grouped):
                raise _conflict(usual, mark, names[column])
    return usual.mark or "."


def likely_mark(profile: Profile, columns: Indices, names: Sequence[str]) -> str:
    """Where nothing decides: the mark that the cells show, unless it may well separate thousands."""
    counts = profile.counts[:, columns]
    points = counts[Kind.MAYBE_POINT] > 0
    commas = counts[Kind.MAYBE_COMMA] > 0
    beside_whole_numbers = (points | commas) & (counts[Kind.WHOLE] > 0)
    doubtful = points if points.any() and commas.any() else beside_whole_numbers
    if doubtful.any():
        first = doubtful.argmax()
        raise PcaError(_doubt("." if points[first] else ","), _HINT, column=names[columns[first]])
    return "," if commas.any() else "."


def _doubt(mark: str) -> str:
    return f"cannot tell whether numbers like 1{mark}265 are a little over one or over a thousand"


def _conflict(usual: Convention, mark: str, column: str) -> PcaError:
    other = OTHER_MARK[mark]
    elsewhere = f"'{mark}'" if usual.mark else "both '.' and ','"
    message = f"{_doubt(other)}, since the mark is {elsewhere} elsewhere in this data set or its model"
    hint = (
        f"if they are over a thousand, give --decimal {mark} ; if not, save every file with one mark, "
        f"or give --decimal {other} for this file alone"
    )
    return PcaError(message, hint, column=column)
