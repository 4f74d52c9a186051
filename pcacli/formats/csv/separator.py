"""What stands between the cells of a text file."""

from typing import NamedTuple

from pcacli.data.cells.tricks import QUOTE

LF = ord("\n")
CR = ord("\r")
_NAMES = {b",": "comma", b";": "semicolon", b"\t": "tab", b"|": "pipe", b" \t": "blank"}


class Separator(NamedTuple):
    marks: bytes  # any one of them separates
    runs: bool = False  # whether several in a row count as one
    quotes: bool | None = None  # False: they are only text. None: they enclose cells, but not whole rows

    @property
    def is_comma(self) -> bool:
        return self.marks == b","

    def sees_quotes(self, text: bytes) -> bool:
        return self.quotes is not False and QUOTE in text

    def __str__(self) -> str:
        name = _NAMES.get(self.marks, f"'{self.marks.decode()}'")
        return f"{name}-separated"


COMMAS = Separator(b",")
TABS = Separator(b"\t")
TAB_RUNS = Separator(b"\t", runs=True)
BLANKS = Separator(b" \t", runs=True)
