"""SPSS's .sav and .zsav."""

import math
import string
from collections.abc import Callable

from pyreadstat import read_sav

from pcacli.data.source import Source
from pcacli.formats.format import Expectation
from pcacli.formats.labelled import Program, Variable, moment, plain_number, read_labelled
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input

_ORIGIN = "1582-10-14"  # dates are seconds since then
_DAY = 24 * 60 * 60


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    return read_labelled(Program("SPSS", read_sav, _is_category, _date_printer), input, options, expected)


def _is_category(variable: Variable) -> bool:
    """Programs leave many a measurement marked as nominal, so fractions speak against that mark."""
    if variable.measure in ("ordinal", "scale"):
        return False
    holds_codes = variable.is_whole or isinstance(variable.values, list)
    return bool(variable.value_labels) or (variable.measure == "nominal" and holds_codes)


def _date_printer(format: str) -> Callable[[float], str] | None:
    name = format.rstrip(string.digits + ".")
    if name in ("DATE", "ADATE", "EDATE", "JDATE", "SDATE", "QYR", "MOYR", "WKYR"):
        return lambda seconds: moment(_ORIGIN, seconds / _DAY, "D")
    if name in ("DATETIME", "YMDHMS"):
        return lambda seconds: moment(_ORIGIN, round(seconds * 1000, 0), "ms")
    if name in ("TIME", "DTIME", "MTIME"):
        return _clock
    return plain_number if name in ("WKDAY", "MONTH") else None


def _clock(seconds: float) -> str:
    """As in 09:05:00 or 26:00:01.5."""
    if not math.isfinite(seconds):
        return plain_number(seconds)
    minutes, rest = divmod(round(abs(seconds), 3), 60)
    hours, minutes = divmod(int(minutes), 60)
    sign = "-" if seconds < 0 else ""
    return f"{sign}{hours:02}:{minutes:02}:{rest:06.3f}".rstrip("0").removesuffix(".")
