"""What a cell holds, judged by its shape: `$1,265.50` and `$3,900.00` are both `$9,999.99`.

A million cells have only a few hundred shapes, so the grammar of numbers can be plain regular expressions.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.suffixes import is_flag, is_unit, number_and_suffix
from pcacli.data.cells.tricks import Bytes, as_mask, is_digit, replace_where
from pcacli.pca.arrays import Mask


class Kind:
    """The order counts: those from NEARLY on are meant as numbers, and those from POINT on hold a mark.

    They are plain ints: to compare with an enum's member, numpy would first widen the whole array.
    """

    MISSING = 0
    WORD = 1
    FAILED = 2  # a word that stands for a reading that failed: ERR, n.d.
    WITH_UNIT = 3  # 12 kg
    FLAGGED = 4  # 125 b
    NEARLY = 5  # meant as a number, but not one: <0.1, inf
    WHOLE = 6
    CODE = 7  # 00501
    POINT = 8  # 3.5: a number only where the decimal mark is a point
    GROUPED_POINT = 9  # 1,234.5 and 1,234,567: likewise
    COMMA = 10
    GROUPED_COMMA = 11
    MAYBE_POINT = 12  # 1.265: either a decimal point or a thousands separator
    MAYBE_COMMA = 13


KIND_COUNT = Kind.MAYBE_COMMA + 1
Kinds = NDArray[np.uint8]
OTHER_MARK = {".": ",", ",": "."}
NEEDS_MARK = {".": (Kind.POINT, Kind.GROUPED_POINT), ",": (Kind.COMMA, Kind.GROUPED_COMMA)}
_MISSING_WORDS = "na|n/a|nan|null|none"
_MISSING_SIGNS = r"\?|\.{1,3}|…|[-‐-―−]+|:(?: ?[a-z]{1,3})?"  # a gap may have a flag too, as in ': c'
_SHEET_ERRORS = r"#n/a|#nv|#[¡¿]?[^\W\d]{3,}(?:/0)?[!?]|err:999"  # in any language, such as #WERT!
_MISSING = re.compile(f"|{_MISSING_WORDS}|{_MISSING_SIGNS}|{_SHEET_ERRORS}", re.I)
_FAILED = re.compile(
    r"\W*(err(or)?|fail(ed)?|absent|missing|invalid|time[d ]*out|overflow|n\.?d|bdl|undetermined|saturated"
    r"|no ?data|not detected|trace|pending|suppressed|offline)\W*\d*"
)
_LONGEST_NUMBER = 400
_CURRENCY = r"(?:(?:[A-Z]{1,2}(?=\$))?[$¢-¥₠-₿]\s*)"


def _grammar(mark: str, other: str) -> re.Pattern[str]:
    """Of a number's shape, where `mark` is the decimal mark and `other` may separate thousands."""
    in_thousands = rf"9{{1,3}}(?:[{other}\s'’][09]{{3}})+"
    in_lakhs = rf"9{{1,2}}(?:,[09]{{2}})+,[09]{{3}}(?<!{mark}...)"
    whole = rf"(?:[09]+|{in_thousands}|{in_lakhs})"
    exponent = r"(?:[eE][-+−]?[09]+)"
    amount = rf"(?:{whole}(?:{mark}[09]*)?|{mark}[09]+){exponent}?\s*(?:%|{_CURRENCY})?"
    signed = rf"(?:[-+−]?{_CURRENCY}?|{_CURRENCY}[-+−]){amount}"
    in_brackets = rf"{_CURRENCY}?\({_CURRENCY}?{amount}\)"
    return re.compile(f"{signed}|{in_brackets}")


_WITH_POINT = _grammar(r"\.", ",")
_WITH_COMMA = _grammar(",", ".")
_NEARLY = re.compile(
    r"(?:[<>≤≥~]=?\s*[-+−]?)?[\d.,]*\d(?:e[-+]?\d+)?\s*[-%]?|[-+−]?(?:inf|infinity|∞)|[<>] ?[a-z]{2,4}", re.I
)


def classify(cells: Cells, na: Sequence[str] = ()) -> Kinds:
    """The kind of each cell. `na` adds marks for a missing value."""
    shapes = Cells(_shapes(cells.data), cells.bounds).interleaved().dictionary_encode()
    kinds_of_shapes = np.array([_kind_of(shape) for shape in shapes.dictionary.to_pylist()], np.uint8)
    kinds = kinds_of_shapes.take(cells.answers(shapes.indices, np.int32))
    if na:
        kinds[_is_among(cells, na)] = Kind.MISSING
    return kinds


def is_text(kinds: Kinds) -> Mask:
    """Words, and numbers with more after them, which may well be names: 400 nm."""
    return (kinds >= Kind.WORD) & (kinds < Kind.NEARLY)


def _shapes(data: Bytes) -> Bytes:
    """Every digit becomes 9, but for a leading 0: that tells codes and fractions from thousands."""
    digits = is_digit(data)
    leading_zeros = data == ord("0")
    leading_zeros[1:] &= ~digits[:-1]
    return replace_where(data, digits & ~leading_zeros, ord("9"))


def _is_among(cells: Cells, marks: Sequence[str]) -> Mask:
    folded = pc.utf8_lower(pc.utf8_trim_whitespace(cells.strings()))
    found = pc.is_in(folded, arrow.strings([mark.strip().lower() for mark in marks]))
    return as_mask(found).reshape(cells.shape)


@lru_cache(4096)
def _kind_of(shape: str) -> int:
    shape = shape.strip()
    if _MISSING.fullmatch(shape):
        return Kind.MISSING
    if len(shape) > _LONGEST_NUMBER:
        return Kind.WORD
    fits_point = _WITH_POINT.fullmatch(shape)
    fits_comma = _WITH_COMMA.fullmatch(shape)
    if fits_point and fits_comma:
        return _kind_under_either_mark(shape)
    if fits_point:
        return Kind.GROUPED_POINT if "," in shape else Kind.POINT
    if fits_comma:
        return Kind.GROUPED_COMMA if "." in shape else Kind.COMMA
    return Kind.NEARLY if _is_nearly_a_number(shape) else _kind_of_text(shape)


def _kind_of_text(shape: str) -> int:
    if _FAILED.fullmatch(shape.lower()):
        return Kind.FAILED
    number, suffix = number_and_suffix(shape)
    number = number.lstrip("<≤ ")
    if not suffix or not (_WITH_POINT.fullmatch(number) or _WITH_COMMA.fullmatch(number)):
        return Kind.WORD
    if is_flag(suffix, number):
        return Kind.FLAGGED
    return Kind.WITH_UNIT if is_unit(suffix) else Kind.WORD


def _kind_under_either_mark(shape: str) -> int:
    if "," in shape and ("$" in shape or "£" in shape):
        return Kind.GROUPED_POINT  # prices in these are not written with a decimal comma and three places
    if "." in shape:
        return Kind.MAYBE_POINT
    if "," in shape:
        return Kind.MAYBE_COMMA
    return Kind.CODE if shape.startswith("09") and shape.isdigit() else Kind.WHOLE


def _is_nearly_a_number(shape: str) -> bool:
    has_wide_digits = not shape.isascii() and _NEARLY.fullmatch(unicodedata.normalize("NFKC", shape))
    is_bound = _NEARLY.fullmatch(shape) and not shape[0].isdigit()
    has_trailing_minus = re.fullmatch(r"[\d.,]*\d-", shape)
    return bool(has_wide_digits or is_bound or has_trailing_minus)
