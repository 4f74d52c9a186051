"""Columns of numbers that measure nothing: dates, ids and running counts. Name and values must agree."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pcacli.pca.arrays import Floats

_CALENDAR = (
    "(fiscal |calendar |survey |f)?year|yr|yyyy|yyyymm|(year ?)?month|quarter|qtr|week|day|weekday|hour"
    "|minute|doy|day ?of ?(the )?(year|month|week)|julian day|jahr|monat|ann[ée]e|mois|jour|año|anno|mes"
)
_MOMENT = r"(\w+ )*(date|date ?time|time ?stamp)( utc| gmt| local)?|date \w+|datum|fecha|yyyymmdd\w*"
_CLOCK = r"time|ts|epoch|unix ?time|(\w+ )+(time|at)"
_SHORT_CALENDAR = frozenset(["yy", "mm", "mo", "mon", "dd", "dy", "hh", "hr", "mn", "min", "ss", "sec"])
_OWNERS = (
    "user|customer|cust|client|subject|subj|patient|pat|person|participant|respondent|resp|student|member"
    "|sample|case|record|rec|row|obs|item|product|order|movie|gene|probe|entrez|tax|school|site|station"
    "|device|plot|household|hh|firm|account|session|unique|object|geo|p|u|uu|gu"
)
_ID = rf"id .+|({_OWNERS})id|id({_OWNERS}|no|nr|num|code)|identifier"
_COUNT = (
    "(.* )?(#|no|nr|num|number|n°|nº|№)|s ?no|record|recno|row|obs|observation|sample|subject|case|serial|seq"
)
_FEATURE = (
    r"((gene|tx|transcript|exon|feature|seq|sequence|effective|eff|chrom|row|average) ?)?"
    r"(length|len|width|start|end|stop|pos|position|strand|chr|chrom|chromosome|gc|gc content"
    r"|m z|mz|rt|rt min|retention time|entrez|entrez ?gene)"
)
_FIRST_UNIX_SECOND = 1e8  # in 1973. No race takes that long
_WORD_BREAK = re.compile(r"[^\w#°º№()]+|_+|(?<=[a-z])(?=[A-Z#])")


def _are_whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())


def _are_unix_times(values: Floats) -> bool:
    return bool(len(values) and (values > _FIRST_UNIX_SECOND).all())


def _are_running(values: Floats) -> bool:
    """Rows may have been filtered out, and a logger starts again from 0."""
    steps = np.diff(values)
    mostly_by_one = 2 * np.count_nonzero(steps == 1) > len(steps)
    return _are_whole(values) and bool(mostly_by_one or (len(steps) >= 10 and (steps > 0).all()))


class _Rule(NamedTuple):
    what: str  # for the note
    fits: Callable[[Floats], bool]


_CALENDAR_RULE = _Rule("a date", _are_whole)
_RULES = {
    _CALENDAR: _CALENDAR_RULE,
    _MOMENT: _Rule("a date", lambda values: True),  # a spreadsheet's serial numbers have fractions of a day
    _CLOCK: _Rule("a date", _are_unix_times),
    _ID: _Rule("an id", _are_whole),
    _COUNT: _Rule("a running count", _are_running),
}
_ANY_RULE = re.compile("|".join(f"(?P<rule{at}>{pattern})" for at, pattern in enumerate(_RULES)))


def telling_names(names: Sequence[str]) -> list[int]:
    """The columns whose values are worth a look."""
    return list(_rules_by_column(tuple(names)))


def non_measurements(names: Sequence[str], first_texts: Callable[[int], Sequence[str]]) -> dict[str, str]:
    """Each by its name, with what it is. `first_texts` gives the cells of one of the `telling_names`."""
    rules = _rules_by_column(tuple(names))
    return {names[at]: rule.what for at, rule in rules.items() if rule.fits(_numbers(first_texts(at)))}


def features(names: Sequence[str]) -> list[str]:
    """The columns that describe each row's variable, such as a gene's length, and so are no samples."""
    return [
        name
        for name in _may_tell(names)
        if re.fullmatch(_FEATURE, _words(name).replace("(", "").replace(")", ""))
    ]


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
        elif _continues_a_date(names, at, rules.get(at - 1)):
            rules[at] = _CALENDAR_RULE
    return rules


def _continues_a_date(names: Sequence[str], at: int, rule_before: _Rule | None) -> bool:
    """As in YY MM DD hh mm. Alone, mm may be millimetres; and after a year, HR may be a heart rate."""
    own, *after = (name.lower() for name in names[at : at + 2])
    if own == "yy":
        return after in (["mm"], ["mo"])
    if own not in _SHORT_CALENDAR or rule_before is not _CALENDAR_RULE:
        return False
    is_followed = bool(_SHORT_CALENDAR.intersection(after)) and own != "min"
    return is_followed or names[at - 1].lower() in _SHORT_CALENDAR


def _may_tell(names: Sequence[str]) -> list[str]:
    """Nearly all the names of a wide table end in a digit, and only the rule for an id allows that."""
    return [
        name for name in names if len(name) <= 40 and (not name[-1:].isdigit() or name[:2].lower() == "id")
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
