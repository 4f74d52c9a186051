"""Columns of numbers that measure nothing: dates, ids and running counts. Name and values must agree."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pcacli.pca.arrays import Floats

FIRST_YEAR = 1800
LAST_YEAR = 2100
_CALENDAR = (
    "(fiscal |calendar |survey |f)?year|yr|yyyy|yyyymm|(year ?)?month|quarter|qtr|week|day|weekday|hour"
    "|minute|doy|day ?of ?(the )?(year|month|week)|julian day|jahr|monat|ann[ée]e|mois|jour|año|anno|mes"
)
_MOMENT = r"date ?time|time ?stamp( \w+)?"
_DATE = r"date|datum|fecha|yyyymmdd\w*"
_OF_A_DATE = r"(\w+ )+(?<!to )(date|datum|date ?time|time ?stamp)|date( \w+)+"  # but not sales to date
_CLOCK = r"ts|epoch|period|yearmoda|unix ?time|(\w+ )*(time|at)"
_SHORT_CALENDAR = frozenset(["yy", "mm", "mo", "mon", "dd", "dy", "hh", "hr", "mn", "min", "ss", "sec"])
_OWNERS = (
    "user|customer|cust|client|subject|subj|patient|pat|person|participant|respondent|resp|student|member"
    "|sample|case|record|rec|row|obs|item|product|order|movie|gene|probe|entrez|tax|school|site|station"
    "|device|plot|household|hh|firm|account|session|unique|object|geo|p|u|uu|gu"
)
_PLACE_CODE = "zip|(zip|post|postal) ?code|fips"
_ID = rf"id( .+)?|seqn|({_OWNERS})id|id({_OWNERS}|no|nr|num|code)|identifier|{_PLACE_CODE}"
_COUNT = (
    "(.* )?(#|no|nr|num|number|n°|nº|№)|s ?no|record|recno|row|obs|observation|sample|subject|case|serial"
    r"|seq|participant|unnamed 0 \d+|\d"
)
_FEATURE = (
    r"((gene|tx|transcript|exon|feature|seq|sequence|effective|eff|chrom|row|average) ?)?"
    r"(length|len|width|start|end|stop|pos|position|strand|chr|chrom|chromosome|gc|gc content"
    r"|m z|(mz|rt) ?(med|min|max)?|npeaks|retention time|entrez|entrez ?gene)"
)
_AXIS = r".*\b(wave ?(length|number)s?|lambda|shift|ppm|nm|cm 1|energy|frequency|2 ?theta|time)\b.*"
_SERIAL_DAYS = (25_000, 60_000)  # as a spreadsheet counts them: 1968 to 2064
_UNIX_TIMES = (1e8, 4e18)  # from 1973, in seconds or finer. No race takes that long
_LEAST_STEPS = 8
_WORD_BREAK = re.compile(r"[^\w#°º№()]+|_+|(?<=[a-z])(?=[A-Z#])")


def _are_whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())


def _are_timestamps(values: Floats) -> bool:
    """Unix times, or dates such as 20240131."""
    if not len(values):
        return False
    months, days = np.divmod(values % 10_000, 100)
    are_dates = _within(values, (18e6, 21e6)) and _within(months, (1, 12)) and _within(days, (1, 31))
    return _within(values, _UNIX_TIMES) or (are_dates and _are_whole(values))


def _are_dates(values: Floats) -> bool:
    return _within(values, _SERIAL_DAYS) or _are_timestamps(values)


def _within(values: Floats, ends: tuple[float, float]) -> bool:
    return bool(((values >= ends[0]) & (values <= ends[1])).all())


def _are_running(values: Floats) -> bool:
    """Rows may have been filtered out, and a logger starts again from 0."""
    steps = np.diff(values)
    mostly_by_one = 2 * np.count_nonzero(steps == 1) > len(steps)
    return _are_whole(values) and bool(mostly_by_one or (len(steps) >= 10 and (steps > 0).all()))


def _count_from_the_top(values: Floats) -> bool:
    steps = np.diff(values)
    if len(steps) < _LEAST_STEPS:
        return False
    return bool(1 <= values[0] <= 10 and steps.min() > 0 and np.median(steps) == 1)


class _Rule(NamedTuple):
    what: str  # for the note
    fits: Callable[[Floats], bool]


_CALENDAR_RULE = _Rule("a date", _are_whole)
_RULES = {
    _CALENDAR: _CALENDAR_RULE,
    _MOMENT: _Rule("a date", lambda values: True),
    _DATE: _Rule("a date", lambda values: _are_whole(values) or _are_dates(values)),
    _OF_A_DATE: _Rule("a date", _are_dates),
    _CLOCK: _Rule("a date", _are_timestamps),
    _ID: _Rule("an id", _are_whole),
    _COUNT: _Rule("a running count", _are_running),
}
_ANY_RULE = re.compile("|".join(f"(?P<rule{at}>{pattern})" for at, pattern in enumerate(_RULES)))


def telling_names(names: Sequence[str]) -> list[int]:
    """The columns whose values are worth a look."""
    return list(_rules_by_column(tuple(names)))


def non_measurements(names: Sequence[str], first_texts: Mapping[int, Sequence[str]]) -> dict[str, str]:
    """Each by its name, with what it is. `first_texts` has the cells of some of the `telling_names`."""
    rules = _rules_by_column(tuple(names))
    return {names[at]: rules[at].what for at, texts in first_texts.items() if rules[at].fits(_numbers(texts))}


def features(names: Sequence[str]) -> list[str]:
    """The columns that describe each row's variable, such as a gene's length, and so are no samples."""
    return [
        name
        for name in _may_tell(names)
        if re.fullmatch(_FEATURE, _words(name).replace("(", "").replace(")", ""))
    ]


def is_axis(name: str, texts: Sequence[str]) -> bool:
    """Of a first column under --transpose: wavelengths, say, by their equal steps or by name."""
    steps = np.diff(_numbers(texts))
    if len(steps) < _LEAST_STEPS or not ((steps > 0).all() or (steps < 0).all()):
        return False
    return bool(np.allclose(steps, steps[0], rtol=0.05, atol=0) or re.fullmatch(_AXIS, _words(name)))


def are_years_in_turn(texts: Sequence[str]) -> bool:
    values = _numbers(texts)
    return (
        len(values) > 2
        and _within(values, (FIRST_YEAR, LAST_YEAR))
        and bool((np.abs(np.diff(values)) == 1).all())
    )


@lru_cache(2)  # the reader and the roles both ask, and so does each file of a batch
def _rules_by_column(names: tuple[str, ...]) -> dict[int, _Rule]:
    candidates = set(_may_tell(names))
    if not candidates:
        return {}
    all_rules = list(_RULES.values())
    rules = {}
    for at, name in enumerate(names):
        if name not in candidates:
            continue
        if match := _ANY_RULE.fullmatch(_words(name)):
            rules[at] = all_rules[int(str(match.lastgroup).removeprefix("rule"))]
        elif _may_be_row_numbers_of_r(names, at):
            rules[at] = _Rule("a running count", _count_from_the_top)
        elif _continues_a_date(names, at, rules.get(at - 1)):
            rules[at] = _CALENDAR_RULE
    return rules


def _may_be_row_numbers_of_r(names: Sequence[str], at: int) -> bool:
    """read.csv calls an unnamed first column X, and the next time X.1. Beside a Y, X is a coordinate."""
    return at < 3 and names[at] in ("X", "X.1") and "Y" not in names and len(names) > 2


def _continues_a_date(names: Sequence[str], at: int, rule_before: _Rule | None) -> bool:
    """As in YY MM DD hh mm. Alone, mm may be millimetres; and after a year, HR may be a heart rate."""
    own, *after = (name.lower() for name in names[at : at + 2])
    if own == "yy":
        return after in (["mm"], ["mo"])
    if own not in _SHORT_CALENDAR or rule_before is not _CALENDAR_RULE:
        return False
    is_followed = bool(_SHORT_CALENDAR.intersection(after)) and own != "min"
    return is_followed or names[at - 1].lower() in (*_SHORT_CALENDAR, "yyyy")


def _may_tell(names: Sequence[str]) -> list[str]:
    """Nearly all the names of a wide table end in a digit. Few that tell do: ID_2, Unnamed: 0.1, ...1"""
    return [
        name
        for name in names
        if (name[-1] not in "0123456789" or name[0] in "iIU." or name == "X.1") and len(name) <= 40
    ]


def _words(name: str) -> str:
    """StartDate, start_date and Start.Date are all 'start date'."""
    return " ".join(_WORD_BREAK.sub(" ", name).lower().split())


def _numbers(texts: Sequence[str]) -> Floats:
    numbers = []
    for text in texts:
        with suppress(ValueError):
            numbers.append(float(text.replace(",", ".")))
    values = np.array(numbers)
    return values[np.isfinite(values)]
