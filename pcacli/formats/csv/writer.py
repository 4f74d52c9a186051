"""Results to CSV or TSV, with each number in the fewest digits that read back exactly."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import IO

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.result import Result
from pcacli.formats.csv.separator import LF
from pcacli.formats.format import RowWriter, Target
from pcacli.pca.arrays import Floats
from pcacli.system.compression import split_suffix

_OTHER_SEPARATORS = {".tsv": "\t", ".tab": "\t", ".psv": "|"}
_COMMA = ord(",")
_QUOTE = arrow.strings(['"'])[0]


class Writer(RowWriter):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        suffix, _ = split_suffix(target.path)
        self._separator = _OTHER_SEPARATORS.get(suffix, ",")

    def encode(self, result: Result) -> bytes | memoryview:
        if not len(result.values):
            return b""
        is_alone = result.values.shape[1] == 1 and not result.labels
        gap = b'""' if is_alone else b""  # an empty line would not be read as a row
        numbers = self._numbers(result.values, gap, ends_line=not result.further)
        fields = [*map(self._quoted, result.labels), numbers, *map(self._quoted, result.further)]
        if result.further:
            fields[-1] = pc.binary_join_element_wise(fields[-1], arrow.EMPTY, arrow.NEWLINE)
        separator = arrow.strings([self._separator])[0]
        return arrow.content(pc.binary_join_element_wise(*fields, separator))

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[bytes]) -> None:
        header = self._separator.join(self._quoted(arrow.strings(names)).to_pylist()) + "\n"
        encoded = iter(encoded)
        # So that a small input is judged whole before anything is written.
        first = list(islice(encoded, 1 if self.target.is_live else 2))
        for text in chain([header.encode()], first, encoded):
            stream.write(text)

    def _numbers(self, values: Floats, gap: bytes, ends_line: bool) -> pa.Array:
        """One string for each row. orjson prints floats three times as fast as Arrow, as [1.0,2.5,...]."""
        text = orjson.dumps(values.ravel(), option=orjson.OPT_SERIALIZE_NUMPY)
        if b"n" in text:  # only a gap, printed as null, has that letter
            text = text.replace(b"null", gap)
        data = np.frombuffer(text, np.uint8)[1:].copy()
        data[-1] = _COMMA  # so that one follows every number
        commas = np.flatnonzero(data == _COMMA)
        if self._separator != ",":
            data[commas] = ord(self._separator)
        width = values.shape[1]
        row_ends = commas[width - 1 :: width]
        data[row_ends] = LF
        rows = arrow.strings_ending_at(data, row_ends + 1)
        return rows if ends_line else pc.utf8_slice_codeunits(rows, 0, -1)

    def _quoted(self, column: pa.Array) -> pa.Array:
        """As text, in quotes only where it needs them."""
        texts = arrow.as_text(column)
        content = bytes(arrow.content(texts))
        special = f'{self._separator}"\r\n'
        if not any(byte in content for byte in special.encode()):
            return texts
        inner = pc.replace_substring(texts, '"', '""') if b'"' in content else texts
        quoted = pc.binary_join_element_wise(_QUOTE, inner, _QUOTE, arrow.EMPTY)
        return pc.if_else(pc.match_substring_regex(texts, f"[{special}]"), quoted, texts)
