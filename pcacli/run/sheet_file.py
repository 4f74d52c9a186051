"""Read a sample sheet. It may hold no numbers, which is what the reader tells a table's start by."""

from contextlib import suppress

from pcacli.data.names import is_numbered
from pcacli.data.sheet import Sheet
from pcacli.errors import PcaError, naming_file
from pcacli.formats import format_of_shard
from pcacli.formats.format import Expectation
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input
from pcacli.system.protection import is_stream

_MOST_TITLE_LINES = 8


def read_sheet(path: str) -> Sheet:
    """Its names are on the first line that has more than a title."""
    for skip in range(0 if is_stream(path) else _MOST_TITLE_LINES + 1):
        with suppress(PcaError):
            sheet = _read(path, skip)
            if not all(map(is_numbered, sheet.names[1:])):
                return sheet
    try:
        return _read(path, 0)
    except PcaError as error:  # the options that it would advise are for the table
        error.hint = "a sample sheet has a row of names, and then a row of as many cells for each sample"
        raise


def _read(path: str, skip: int) -> Sheet:
    input = Input(path)
    with naming_file(input.name):
        return Sheet.of(
            format_of_shard(input).read(input, ReadOptions(header=True, skip=skip), Expectation())
        )
