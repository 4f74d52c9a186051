"""What a cell holds, judged by its shape: `$1,265.50` and `$3,900.00` are both `$9,999.99`.

A million cells have only a few hundred shapes, so the grammar of numbers can be plain regular expressions.
"""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pcacli.data import arrow
from pcacli.data.cells.cells import Bytes, Cells
from pcacli.pca.rows import Mask


class Kind(IntEnum):
    MISSING = 0
    WORD = 1
    NEARLY = 2  # meant as a number, but not one: <0.1, inf
    WHOLE = 3
    CODE = 4  # 00501
    POINT = 5  # 3.5: a number only where the decimal mark is a point
    GROUPED_POINT = 6  # 1,234.5 and 1,234,567: likewise
    COMMA = 7
    GROUPED_COMMA = 8
    MAYBE_POINT = 9  # 1.265: either a decimal point or a thousands separator
    MAYBE_COMMA = 10


Kinds = NDArray[np.uint8]
NEEDS_MARK = {".": (Kind.POINT, Kind.GROUPED_POINT), ",": (Kind.COMMA, Kind.GROUPED_COMMA)}
_SHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!")
_MISSING_MARKS = frozenset(["", "na", "n/a", "nan", "null", "none", "?", ".", "..", "-", *_SHEET_ERRORS])
_LONGEST_NUMBER = 400
_CURRENCY = r"(?:(?:[A-Z]{1,2}(?=\$))?[$¢-¥₠-₿]\s*)"


def _grammar(mark: str, other: str) -> re.Pattern[str]:
    group = rf"[{other}\s'’]"
    whole = rf"(?:[09]+|9{{1,3}}(?:{group}[09]{{3}})+|9{{1,2}}(?:,[09]{{2}})+,[09]{{3}}(?<!{mark}...))"
    amount = rf"(?:{whole}(?:{mark}[09]*)?|{mark}[09]+)(?:[eE][-+−]?[09]+)?\s*(?:%|{_CURRENCY})?"
    return re.compile(
        rf"(?:[-+−]?{_CURRENCY}?|{_CURRENCY}[-+−]){amount}|{_CURRENCY}?\({_CURRENCY}?{amount}\)"
    )


_WITH_POINT, _WITH_COMMA = _grammar(r"\.", ","), _grammar(",", ".")
_NEARLY = re.compile(
    r"(?:[<>≤≥~]=?\s*[-+−]?)?[\d.,]*\d(?:e[-+]?\d+)?\s*[-%]?|[-+−]?(?:inf|infinity|∞)|[<>] ?[a-z]{2,4}", re.I
)


def classify(cells: Cells, na: Sequence[str] = ()) -> Kinds:
    """The kind of each cell. `na` adds marks for a missing value."""
    kinds = by_shape(cells, kind_of)
    if na:
        kinds[marked(cells, na)] = Kind.MISSING
    return kinds


def by_shape(cells: Cells, judge: Any) -> Kinds:
    """Call `judge` once for each distinct shape, and give every cell its answer."""
    shapes = Cells(_shapes(cells.data), cells.bounds).interleaved().dictionary_encode()
    answers = np.array([*map(judge, shapes.dictionary.to_pylist())], np.uint8)
    return answers.take(arrow.to_numpy(shapes.indices, np.int32)[::2]).reshape(cells.shape)


def marked(cells: Cells, na: Sequence[str]) -> Mask:
    folded = pc.utf8_lower(pc.utf8_trim_whitespace(cells.strings()))
    found = pc.is_in(folded, arrow.strings([mark.strip().lower() for mark in na]))
    return arrow.to_numpy(found, np.uint8).view(bool).reshape(cells.shape)


def is_digit(data: Bytes) -> Mask:
    return data - np.uint8(ord("0")) < 10


def _shapes(data: Bytes) -> Bytes:
    """Every digit becomes 9, but for a leading 0: that tells codes and fractions from thousands."""
    digit = is_digit(data)
    leading_zero = data == ord("0")
    leading_zero[1:] &= ~digit[:-1]
    return data + (np.uint8(ord("9")) - data) * (digit ^ leading_zero)


@lru_cache(4096)
def kind_of(shape: str) -> Kind:
    shape = shape.strip()
    if shape.lower() in _MISSING_MARKS:
        return Kind.MISSING
    if len(shape) > _LONGEST_NUMBER:
        return Kind.WORD
    point, comma = _WITH_POINT.fullmatch(shape), _WITH_COMMA.fullmatch(shape)
    if point and comma:
        if "," in shape and ("$" in shape or "£" in shape):
            return Kind.GROUPED_POINT  # prices in these are not written with a decimal comma and three places
        if "." in shape or "," in shape:
            return Kind.MAYBE_POINT if "." in shape else Kind.MAYBE_COMMA
        return Kind.CODE if shape.startswith("09") and shape.isdigit() else Kind.WHOLE
    if point:
        return Kind.GROUPED_POINT if "," in shape else Kind.POINT
    if comma:
        return Kind.GROUPED_COMMA if "." in shape else Kind.COMMA
    wide_digits = not shape.isascii() and _NEARLY.fullmatch(unicodedata.normalize("NFKC", shape))
    is_bound = _NEARLY.fullmatch(shape) and not shape[0].isdigit()
    return Kind.NEARLY if wide_digits or is_bound or re.fullmatch(r"[\d.,]*\d-", shape) else Kind.WORD
