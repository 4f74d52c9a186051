"""Open a table. Its content, not its name, gives the format."""

from pcacli.data.source import Source
from pcacli.errors import naming_file
from pcacli.formats.csv.reader import Hints, open_text
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input

_PARQUET, _NPY, _WORKBOOKS = b"PAR1\x15", b"\x93NUMPY", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_binary_table(input: Input) -> bool:
    return input.start.startswith((_PARQUET, _NPY, *_WORKBOOKS))


def open_table(input: Input, reading: ReadOptions, hints: Hints) -> Source:
    with naming_file(input.name):
        if input.start.startswith(_PARQUET):
            from pcacli.formats.parquet import open_parquet

            return open_parquet(input, reading)
        if input.start.startswith(_WORKBOOKS):
            from pcacli.formats.workbook.reader import open_workbook

            return open_workbook(input, reading, hints)
        if input.start.startswith(_NPY):
            from pcacli.formats.npy import open_npy

            return open_npy(input, reading)
        return open_text(input, reading, hints)
