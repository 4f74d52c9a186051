"""Stata's .dta."""

import re
from collections.abc import Callable
from functools import partial

from pyreadstat import read_dta

from pcacli.data.source import Source
from pcacli.formats.format import Expectation
from pcacli.formats.labelled import Program, Variable, moment, plain_number, read_labelled
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input

_FIRST_YEAR = 1960  # dates and periods are counted from its start
_ORIGIN = f"{_FIRST_YEAR}-01-01"
_DATE_FORMAT = re.compile(r"%-?(?:t([a-zC])|(d))")  # %d is the old name of %td
_IN_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2}


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    return read_labelled(Program("Stata", read_dta, _is_category, _date_printer), input, options, expected)


def _is_category(variable: Variable) -> bool:
    """A label for a missing value, such as .a, has a letter as its code and makes no category."""
    return any(not isinstance(code, str) for code in variable.value_labels)


def _date_printer(format: str) -> Callable[[float], str] | None:
    found = _DATE_FORMAT.match(format)
    if not found:
        return None
    unit = found[1] or found[2]
    if unit == "d":
        return lambda days: moment(_ORIGIN, days, "D")
    if unit == "c":
        return lambda milliseconds: moment(_ORIGIN, milliseconds, "ms")
    if unit in _IN_A_YEAR:
        return partial(_period, unit)
    return plain_number  # a year, or a count that needs a calendar or a list of leap seconds


def _period(unit: str, count: float) -> str:
    """As Stata shows it: 2020q1."""
    years, within = divmod(count // 1, _IN_A_YEAR[unit])
    return f"{_FIRST_YEAR + years:.0f}{unit}{within + 1:.0f}"
