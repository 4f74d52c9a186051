"""CSV and TSV, with each number in the fewest digits that read back exactly."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells, find_all
from pcacli.formats.format import Output
from pcacli.pca.rows import Floats

SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
_NEWLINE, _QUOTE = arrow.strings(["\n", '"'])


@dataclass(frozen=True)
class Delimited:
    separator: str
    holds_labels = True

    def encode(self, rows: Output) -> bytes | memoryview:
        if not len(rows.values):
            return b""
        alone = rows.values.shape[1] == 1 and not rows.labels
        numbers = self._numbers(rows.values, gap=b'""' if alone else b"", ends_line=not rows.further)
        fields = [*map(self._quoted, rows.labels), numbers, *map(self._quoted, rows.further)]
        if rows.further:
            fields[-1] = pc.binary_join_element_wise(fields[-1], arrow.EMPTY, _NEWLINE)
        return arrow.content(pc.binary_join_element_wise(*fields, arrow.strings([self.separator])[0]))

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[bytes]) -> None:
        header = self.separator.join(self._quoted(arrow.strings(names)).to_pylist()) + "\n"
        encoded = iter(encoded)
        first = list(islice(encoded, 1))  # so that a fault in a small input leaves no lone header
        for piece in chain([header.encode()], first, encoded):
            stream.write(piece)

    def _numbers(self, values: Floats, gap: bytes, ends_line: bool) -> pa.Array:
        """One string for each row. orjson prints floats four times as fast as Arrow, as [[1.0,2.5],[...]]."""
        text = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
        if b"n" in text:
            text = text.replace(b"null", gap)
        if self.separator != ",":
            text = text.replace(b",", self.separator.encode())
        data = np.frombuffer(text, np.uint8).copy()
        ends = find_all(data, ord("]"))[:-1]
        data[ends] = ord("\n")
        bounds = np.full((len(ends), 2), 2, np.int32)
        bounds[1:, 0], bounds[:, 1] = ends[:-1] + 3, ends + ends_line
        return Cells(data, bounds).interleaved().drop_null()

    def _quoted(self, column: pa.Array) -> pa.Array:
        texts, special = arrow.as_text(column), f'[{self.separator}"\r\n]'
        content = bytes(arrow.content(texts))
        if not any(mark in content for mark in (self.separator.encode(), b'"', b"\r", b"\n")):
            return texts
        inner = pc.replace_substring(texts, '"', '""') if b'"' in content else texts
        quoted = pc.binary_join_element_wise(_QUOTE, inner, _QUOTE, arrow.EMPTY)
        return pc.if_else(pc.match_substring_regex(texts, special), quoted, texts)
