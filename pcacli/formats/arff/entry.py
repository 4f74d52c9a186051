"""ARFF's entry in the list. Its first declaration may come after any length of comments."""

import codecs
import re
from contextlib import closing
from typing import Any

from pcacli.formats.format import Format
from pcacli.system.inputs import Input

_LONGEST_COMMENTS = 1 << 20
_OPENING = rb"(?i)(?:\s++|%.*+)*+@relation\b.*+(?:\s++|%.*+)*+@attribute\s"


class _ArffFormat(Format):
    def recognises(self, input: Input) -> bool:
        if not input.start.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"%", b"@")):
            return False
        with closing(input.pieces(_LONGEST_COMMENTS)) as pieces:
            return re.match(_OPENING, next(pieces).removeprefix(codecs.BOM_UTF8)) is not None

    def _module(self) -> Any:
        from pcacli.formats.arff import reader

        return reader


ARFF = _ArffFormat("arff", ".arff")
