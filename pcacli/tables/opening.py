"""Open a table. Its content, not its name, gives the format."""

from pcacli.errors import blaming
from pcacli.settings import Reading
from pcacli.system.inputs import Input
from pcacli.tables.source import Source
from pcacli.tables.text.opening import Hints, open_text

_PARQUET, _NPY, _WORKBOOKS = b"PAR1\x15", b"\x93NUMPY", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_binary_table(input: Input) -> bool:
    return input.start.startswith((_PARQUET, _NPY, *_WORKBOOKS))


def open_table(input: Input, reading: Reading, hints: Hints) -> Source:
    with blaming(input.name):
        if input.start.startswith(_PARQUET):
            from pcacli.tables.parquet import open_parquet

            return open_parquet(input, reading)
        if input.start.startswith(_WORKBOOKS):
            from pcacli.tables.workbook import open_workbook

            return open_workbook(input, reading, hints)
        if input.start.startswith(_NPY):
            from pcacli.tables.npy import open_npy

            return open_npy(input, reading)
        return open_text(input, reading, hints)
