"""Tell from its first kilobyte that a file is no table of text. Plain tests come before any pattern."""

import codecs
import re
from collections.abc import Iterable
from itertools import pairwise

from pcacli.formats.unread.known import BINARIES, DOCUMENTS, LIBSVM, SPSS_PORTABLE, TEXTS, Unread
from pcacli.system.inputs import Input

_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x1A), *range(0x1C, 0x20)])
_ALL_OTHERS = bytes(byte for byte in range(256) if byte not in _CONTROLS)
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_WIDE_ENCODINGS = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


def unread_format(input: Input) -> Unread | None:
    start = input.start
    for part in input.document_parts:
        if found := _first_match(DOCUMENTS, part.encode()):
            return found
    if _controls_in(start) and (found := _first_match(BINARIES, start)):
        return found
    if b"SPSSPORT" in start and _first_match([SPSS_PORTABLE], start):
        return SPSS_PORTABLE
    text = start.removeprefix(codecs.BOM_UTF8).lstrip()
    if b":" in text and _is_libsvm(text):
        return LIBSVM
    return _first_match(TEXTS.get(text[:1], []), text)


def is_binary(start: bytes) -> bool:
    """Text may have a control byte as its separator, or a stray one, but not many kinds of them."""
    if len(set(_controls_in(start))) < 3 and start[:64].count(0) <= 8:
        return False
    return not start.startswith(_WIDE_MARKS) and not any(_is_text_in(name, start) for name in _WIDE_ENCODINGS)


def _first_match(formats: Iterable[Unread], start: bytes) -> Unread | None:
    return next((format for format in formats if re.match(format.pattern, start, re.S)), None)


def _controls_in(start: bytes) -> bytes:
    return start.translate(None, _ALL_OTHERS)


def _is_text_in(encoding: str, start: bytes) -> bool:
    """Almost any bytes decode as UTF-16, but a table has digits and separators."""
    text = start.decode(encoding, "ignore").encode("ascii", "ignore")
    return len(text) > len(start) / 32 and not _controls_in(text)


def _is_libsvm(text: bytes) -> bool:
    """Each line is a class and then only INDEX:VALUE, with rising indices. Times such as 12:30 are not."""
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith(b"#")]
    if not lines or lines[0][:1] not in b"+-.0123456789":
        return False
    if not text.endswith(b"\n") and len(lines[-1].split()) > 2:
        lines[-1] = lines[-1].rsplit(None, 1)[0]  # it may be cut
    elif not text.endswith(b"\n") and len(lines) > 1:
        lines.pop()
    if not all(re.fullmatch(LIBSVM.pattern, line + b" ") for line in lines):
        return False
    rows = [re.findall(rb"(\d+):(\S+)", line.partition(b"#")[0]) for line in lines]
    are_rising = all(int(first) < int(second) for row in rows for (first, _), (second, _) in pairwise(row))
    are_times = all(
        int(index) < 25 and re.fullmatch(rb"[0-5]\d", value) for row in rows for index, value in row
    )
    return are_rising and not are_times
