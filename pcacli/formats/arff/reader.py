"""An ARFF file, read as the CSV file that has each of its rows on the same line."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import replace

from pcacli.data.source import Source
from pcacli.errors import PcaError, UsageError, counted
from pcacli.formats.arff.header import Attribute, read_header
from pcacli.formats.arff.values import between_commas, unquoted, words
from pcacli.formats.csv.reader import read as read_csv
from pcacli.formats.format import Expectation
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input
from pcacli.system.memory import require_memory, require_proportion

_NOT_AS_IN_CSV = b"'\"%{? \t"
_NEEDS_QUOTES = re.compile(rb'[",]')
_WEIGHT = re.compile(rb"[,}]\s*\{[\d.eE+-]+\}\s*(%.*)?$")


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    content = io.BytesIO()
    with input.seekable() as stream:
        require_memory(input.size, "reading it whole", "save it as CSV, which is read in pieces")
        lines = enumerate((text.removeprefix(codecs.BOM_UTF8).strip() for text in stream), 1)
        attributes, header_line = read_header(lines)
        content.write(b"\n" * (header_line - 1))
        content.write(b",".join(_quoted(attribute.name) for attribute in attributes) + b"\n")
        for row in _rows(lines, attributes):
            content.write(row + b"\n")
            require_proportion(content.tell(), input.size)
    if options.table or options.header_row or options.header is False:
        raise UsageError(
            "an ARFF file declares its one table", "leave out the options for a header or a table"
        )
    first, last = options.line_range
    as_csv = replace(options, delimiter=",", decimal=".", quotes=True, skip=0, header_row=header_line)
    csv_options = replace(
        as_csv, lines=f"{max(first or 0, header_line + 1)}..{last or ''}"
    )  # with no annotations
    source = read_csv(Input(input.name, content.getvalue()), csv_options, expected)
    source.form = "ARFF"
    source.has_separator = False
    declared = zip(source.names, attributes, strict=True)
    source.marked_labels = tuple(name for name, attribute in declared if attribute.is_label)
    return source


def _rows(lines: Iterator[tuple[int, bytes]], attributes: list[Attribute]) -> Iterator[bytes]:
    """One for each line. A comment leaves an empty one."""
    for line, text in lines:
        if not text or text.startswith(b"%"):
            yield b""
        elif _is_csv_already(text, len(attributes)):
            yield text
        else:
            yield b",".join(map(_as_cell, _values(text, attributes, line), attributes, strict=True))


def _is_csv_already(text: bytes, width: int) -> bool:
    is_plain = len(text.translate(None, _NOT_AS_IN_CSV)) == len(text)
    return is_plain and text.count(b",") == width - 1


def _values(text: bytes, attributes: list[Attribute], line: int) -> list[bytes]:
    if b"{" in text and _WEIGHT.search(text):
        message = "this row has a weight, which pcacli does not read from ARFF"
        raise PcaError(message, "remove the weights in braces", line=line)
    if text.startswith(b"{"):
        return _sparse_values(text, attributes, line)
    values = between_commas(text)
    if len(values) == 1:
        values = words(text)
    if len(values) != len(attributes):
        message = f"{counted(len(values), 'value')} here, but {counted(len(attributes), 'attribute')} above"
        raise PcaError(message, "mend or remove this line", line=line)
    return values


def _sparse_values(text: bytes, attributes: list[Attribute], line: int) -> list[bytes]:
    """Of a row such as {0 1.5, 3 'a b'}."""
    values = [attribute.default for attribute in attributes]
    pairs = words(text)
    places = [int(place) if place.isdigit() and len(place) < 10 else len(values) for place in pairs[::2]]
    if len(pairs) % 2 or b"}" not in text or max(places, default=0) >= len(values):
        message = f"a sparse row must be {{NUMBER VALUE, ...}}, with numbers from 0 to {len(values) - 1:,}"
        raise PcaError(message, "mend or remove this line", line=line)
    for place, value in zip(places, pairs[1::2], strict=True):
        values[place] = value
    return values


def _as_cell(value: bytes, attribute: Attribute) -> bytes:
    if value == b"?" and attribute.is_label:
        return b""
    if value[:1] not in b"'\"":
        return _quoted(value) if b'"' in value else value
    text = unquoted(value)
    return _quoted(text) if _NEEDS_QUOTES.search(text) else text


def _quoted(text: bytes) -> bytes:
    return b'"' + text.replace(b'"', b'""') + b'"'
