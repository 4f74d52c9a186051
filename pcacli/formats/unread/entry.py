"""The two entries in the list that refuse a file."""

from typing import TYPE_CHECKING

from pcacli.errors import PcaError, naming_file
from pcacli.formats.format import Expectation, Format
from pcacli.formats.picture.entry import PICTURE
from pcacli.formats.unread.signs import is_binary, unread_format
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input

if TYPE_CHECKING:
    from pcacli.data.source import Source

_HINT = "save the table as CSV, Parquet, Arrow, JSON Lines, xlsx or .npy"


class _NamedButUnread(Format):
    def recognises(self, input: Input) -> bool:
        return unread_format(input) is not None

    def read(self, input: Input, options: ReadOptions, expected: Expectation) -> Source:
        format = unread_format(input)
        assert format
        with naming_file(input.name):
            raise format.error()


class _OtherBinary(Format):
    def recognises(self, input: Input) -> bool:
        return is_binary(input.start)

    def read(self, input: Input, options: ReadOptions, expected: Expectation) -> Source:
        if PICTURE.recognises(input):  # only a shard after a table gets this far
            hint = "--combine takes only tables, or only pictures"
            raise PcaError("this is a picture, and the first file is a table", hint, file=input.name)
        if options.encoding:  # text in a rare encoding may look binary
            return Format("csv", "").read(input, options, expected)
        raise PcaError("this is not a format that pcacli reads", _HINT, file=input.name)


NAMED_BUT_UNREAD = _NamedButUnread("unread", "")
OTHER_BINARY = _OtherBinary("binary", "")
