"""The attributes that an ARFF file declares."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pcacli.errors import PcaError
from pcacli.formats.arff.values import QUOTED, between_commas, unquoted

_ATTRIBUTE = re.compile(rb"@attribute\s+(%b|[^\s{]+)\s*(\{.*|[a-z]+)" % QUOTED, re.I)
_DATA = re.compile(rb"@data\s*(%.*)?", re.I)
_NUMBERS = (b"numeric", b"real", b"integer")


class Attribute(NamedTuple):
    name: bytes
    is_label: bool
    default: bytes  # what a sparse row means by leaving it out


def read_header(lines: Iterator[tuple[int, bytes]]) -> tuple[list[Attribute], int]:
    """Takes the numbered lines up to @data, and also gives that one's number."""
    attributes: list[Attribute] = []
    for line, text in lines:
        if _DATA.fullmatch(text):
            return attributes, line
        if declared := _ATTRIBUTE.match(text):
            attributes.append(_attribute(unquoted(declared[1]), declared[2], line))
        elif text and not text.lower().startswith((b"%", b"@relation")):
            raise PcaError("expected @attribute NAME TYPE, or @data", "mend this line", line=line)
    raise PcaError("this ARFF file has no line @data", "the file may be cut short")


def _attribute(name: bytes, kind: bytes, line: int) -> Attribute:
    if kind.startswith(b"{"):
        first, *_ = [*between_commas(kind[1:].rpartition(b"}")[0]), b""]
        return Attribute(name, is_label=True, default=first)
    if kind.lower() in _NUMBERS:
        return Attribute(name, is_label=False, default=b"0")
    if kind.lower() in (b"string", b"date"):
        return Attribute(name, is_label=True, default=b"?")
    message = f"pcacli does not read attributes of the type '{kind.decode()}'"
    hint = "it reads numeric, nominal, string and date ones, and a name with blanks needs quotes"
    raise PcaError(message, hint, line=line)
