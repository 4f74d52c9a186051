"""What every file is to the rest of pcacli: named columns, read a block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import pyarrow as pa
from numpy.typing import NDArray

from pcacli.data.block import Block
from pcacli.data.cells.decimal_mark import Convention, borrowed_mark, likely_mark, own_mark
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.profile import Profile
from pcacli.data.geometry import Geometry
from pcacli.errors import Note
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Indices
from pcacli.pca.method import Scale

PendingBlock = Callable[[], Block]  # does the costly part of reading a block, on any thread


class Selection(NamedTuple):
    """Which columns to read, in the order wanted."""

    numbers: Indices  # the positions of those that become a block's values
    labels: Indices
    columns: tuple[str, ...]  # what the block calls its values' columns


class Rereading(IntEnum):
    """What a second pass over a source costs."""

    IN_MEMORY = 0
    CHEAP = 1  # no more than keeping a copy would
    COSTLY = 2
    IMPOSSIBLE = 3  # a pipe


class Transposition(NamedTuple):
    """The columns that were set aside before a table was transposed."""

    label: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


@dataclass(eq=False, kw_only=True)
class Source(ABC):
    """An opened input. It knows its columns, and has read as little else as it could."""

    name: str
    form: str  # how it is read, in a few words
    options: ReadOptions
    rereading: Rereading = Rereading.COSTLY
    notes: list[Note] = field(default_factory=list)

    # Its columns.
    names: tuple[str, ...]
    has_own_names: bool = True  # or else x1, x2, ... by position
    repeated: frozenset[str] = frozenset()  # names that only their order tells apart
    marked_labels: tuple[str, ...] = ()  # by the format itself
    index_name: str | None = None  # the one of those that counts as first, wherever it is stored
    row_counters: tuple[str, ...] = ()  # those that only number the rows, so that other shards may lack them

    # Its cells.
    profile: Profile
    between_commas: bool = True  # whether its text is taken as in a comma-separated file
    usual_convention: Convention | None = None  # of the other shards, or of the model
    default_scale: Scale = "std"
    _conventions: dict[bytes, Convention | None] = field(default_factory=dict, init=False)

    # How its rows were laid out.
    transposition: Transposition | None = None
    geometry: Geometry | None = None

    @abstractmethod
    def blocks(self, selection: Selection) -> Iterator[PendingBlock]:
        """In order, ready to be read."""

    def parts(self, selection: Selection) -> Sequence["Source"]:
        """Runs of rows that another machine can read for itself."""
        return [self]

    def each_input(self) -> Sequence["Source"]:
        """Where several inputs were combined: those, with the columns of the whole."""
        return []

    def label_type(self, column: int) -> pa.DataType:
        return pa.string()

    def convention(self, columns: Indices) -> Convention | None:
        """How the numbers in these columns are written; None where nothing shows it."""
        key = columns.tobytes()  # reading, the model and the notes each ask, which shows in a batch
        if key not in self._conventions:
            self._conventions[key] = self._find_convention(columns)
        return self._conventions[key]

    def _find_convention(self, columns: Indices) -> Convention | None:
        profile = self.profile
        mark = self.options.decimal or own_mark(profile, columns, self.between_commas)
        if mark is None and self.usual_convention:
            mark = borrowed_mark(self.usual_convention, profile, columns, self.names, self.between_commas)
        if mark is None and profile.has_marks(columns):
            mark = "." if self.between_commas else likely_mark(profile, columns, self.names)
        if mark is None:
            return None
        return Convention.of(mark, profile, columns, self.names)

    def notation(self, columns: Indices) -> Notation:
        convention = self.convention(columns)
        if convention is None or convention.mark is None:
            return Notation(".", self.options.na)
        return Notation(convention.mark, self.options.na)

    def notes_for(self, selection: Selection) -> list[Note]:
        """What was decided in order to read these columns."""
        notes = list(self.notes)
        if self.profile.has_marks(selection.numbers) and self.notation(selection.numbers).decimal == ",":
            notes.append(Note("the decimal mark is a comma"))
        return notes


def columns_at(matrix: NDArray[Any], positions: Indices) -> NDArray[Any]:
    """`matrix[:, positions]`, as a view where they stand side by side."""
    if len(positions) and (positions[1:] == positions[:-1] + 1).all():
        return matrix[:, positions[0] : positions[-1] + 1]
    return matrix.take(positions, axis=1)
