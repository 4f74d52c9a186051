"""Split a line of ARFF into its values, which keep their quotes until `unquoted` takes them off."""

import re

QUOTED = rb"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_WITH_BLANKS = re.compile(rb"%%.*|(%b|[^\s,%%][^,%%]*)" % QUOTED)
_WORD = re.compile(rb"%%.*|(%b|[^\s,%%{}]+)" % QUOTED)
_ESCAPE = re.compile(rb"\\([^\w])")  # \n stays as it is written, so that a row keeps to its line


def between_commas(text: bytes) -> list[bytes]:
    return [value.rstrip() for value in _WITH_BLANKS.findall(text) if value]


def words(text: bytes) -> list[bytes]:
    """Blanks separate too, and braces are passed over."""
    return [value for value in _WORD.findall(text) if value]


def unquoted(value: bytes) -> bytes:
    if len(value) > 1 and value[0] in b"'\"" and value[-1] == value[0]:
        return _ESCAPE.sub(rb"\1", value[1:-1])
    return value
