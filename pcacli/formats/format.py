"""What every format provides. This file stays light: a format's own code is loaded only when it is used."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import IO, TYPE_CHECKING, Any, ClassVar, NamedTuple

from pcacli.data.geometry import Geometry
from pcacli.data.vector import Vector
from pcacli.errors import Note, UsageError, naming_file
from pcacli.options import ReadOptions
from pcacli.system.compression import split_suffix
from pcacli.system.inputs import Input

if TYPE_CHECKING:
    from pcacli.data.cells.decimal_mark import Convention
    from pcacli.data.result import Result
    from pcacli.data.source import Source


class Expectation(NamedTuple):
    """What a saved model, or the command, knows of a file in advance."""

    names: tuple[str, ...] = ()
    convention: Convention | None = None
    geometry: Geometry | None = None
    vector: Vector | None = None
    are_scores: bool = False  # then even a last row of only gaps is a row

    @property
    def wanted(self) -> tuple[str, ...]:
        """The columns to look for. Scores stand under their vector's own name."""
        return (*self.names, self.vector.name) if self.vector and self.are_scores else self.names


class Target(NamedTuple):
    """What a writer is told of its output."""

    path: str
    geometry: Geometry | None  # where the rows still fit the one that they were read with
    are_scores: bool
    notes: list[Note]  # for the writer to add to
    dtype: str | None = None  # of the numbers, where one was asked for
    is_live: bool = False  # whether someone waits for each row


class RowWriter(ABC):
    """Writes one output, a block at a time."""

    holds_labels: ClassVar[bool] = True
    holds_vectors: ClassVar[bool] = False

    def __init__(self, target: Target) -> None:
        self.target = target

    def encode(self, result: Result) -> Any:
        """The costly part of writing these rows. It may run on any thread or machine."""
        return result

    @abstractmethod
    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[Any]) -> None:
        """The whole file, from what `encode` gave for each block, in order."""


@dataclass(frozen=True)
class Format:
    """How to recognise, read and write one kind of file.

    The file or folder `name` has `read(input, options, expected) -> Source` and, to write, a `RowWriter`
    called `Writer`.
    """

    name: str
    suffixes: str  # by which its files are found in a folder
    written_as: str = ""  # of a table: those that ask for it in an output's name
    magic: bytes = b""  # a regular expression for its first bytes
    is_text: bool = False  # and so an output may be compressed
    is_table: ClassVar[bool] = True  # and so it may be a shard beside other formats

    def recognises(self, input: Input) -> bool:
        return re.match(self.magic, input.start) is not None

    def read(self, input: Input, options: ReadOptions, expected: Expectation) -> Source:
        if options.bands or options.grey or options.stack:
            raise UsageError(
                "--bands, --stack and --grey are for images, and this is a table", file=input.name
            )
        with naming_file(input.name):
            return self._module().read(input, options, expected)

    def companions(self, path: str) -> list[str]:
        """The other files that are read with this one."""
        return []

    def read_together(self, inputs: Sequence[Input], options: ReadOptions, expected: Expectation) -> Source:
        """What --combine makes of files that are no tables."""
        raise UsageError("files of this format cannot be combined", file=inputs[0].name)

    def writer(self, target: Target) -> RowWriter:
        return self._module().Writer(target)

    def require_writable(self, path: str) -> None:
        """Refuse, before any work, one of its own names that it cannot write after all."""
        suffix, compression = split_suffix(path)
        if compression and not self.is_text:
            hint = f"leave out .{compression}, or write a text format such as .csv.{compression}"
            raise UsageError(f"cannot write a table as {suffix}.{compression}", hint, file=path)

    def output_suffix(self, path: str, options: ReadOptions, are_scores: bool) -> str:
        """Of what --out-dir writes for this input, where no format is asked for."""
        return "csv"

    def restore_geometry(self, saved: dict[str, Any]) -> Geometry:
        raise ValueError(f"the format '{self.name}' has no geometry")

    def _module(self) -> Any:
        return import_module(f"pcacli.formats.{self.name}")
