"""What every table is to the rest of pcacli: named columns, read a block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa
from numpy.typing import NDArray

from pcacli.data.cells.decimal_mark import Convention, borrowed_mark, likely_mark, own_mark
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.profile import Profile
from pcacli.errors import Note
from pcacli.options import ReadOptions
from pcacli.pca.rows import Floats, Indices


@dataclass(frozen=True, eq=False)
class Block:
    values: Floats  # NaN where missing
    labels: tuple[pa.Array, ...]
    file: str
    lines: Sequence[int] | NDArray[Any]  # of each row, for messages
    share: float = 0.0  # of the whole source, for the progress bar; 0 where unknown


Piece = Callable[[], Block]  # does the costly part of reading a block, on any thread


class Selection(NamedTuple):
    """The positions of the columns to read, in the order wanted."""

    numbers: Indices
    labels: Indices


@dataclass(eq=False, kw_only=True)
class Source(ABC):
    name: str
    form: str  # how it is read, in a few words
    names: tuple[str, ...]
    profile: Profile
    reading: ReadOptions = field(default_factory=ReadOptions)
    row_names: tuple[str, ...] = ()  # columns that the format itself marks as labels
    index_name: str | None = None  # the one of those that counts as first, wherever it is stored
    has_own_names: bool = True  # or else x1, x2, ... by position
    repeated: frozenset[str] = frozenset()  # names that only their order tells apart
    positional: tuple[str, ...] = ()  # labels that only number the rows, so that other shards may lack them
    notes: list[Note] = field(default_factory=list)
    usual: Convention | None = None  # of the other shards, or of the model
    between_commas: bool = True  # whether its text is taken as in a comma-separated file
    names_tell_roles: bool = True  # a gene called ID or TARGET is no label
    in_memory: bool = False
    is_raw: bool = False  # its numbers cost no more to read again than to keep
    once_only: bool = False

    @abstractmethod
    def pieces(self, selection: Selection) -> Iterator[Piece]:
        """The blocks, in order, ready to be read."""

    def parts(self, selection: Selection) -> Sequence["Source"]:
        """Runs of rows that another machine can read for itself."""
        return [self]

    def label_type(self, column: int) -> pa.DataType:
        return pa.string()

    def convention(self, columns: Indices) -> Convention | None:
        """How the numbers in these columns are written; None where nothing shows it."""
        profile = self.profile
        mark = self.reading.decimal or own_mark(profile, columns, self.between_commas)
        if mark is None and self.usual:
            mark = borrowed_mark(self.usual, profile, columns, self.names, self.between_commas)
        if mark is None and profile.has_marks(columns):
            mark = "." if self.between_commas else likely_mark(profile, columns, self.names)
        return None if mark is None else Convention.of(mark, profile, columns, self.names)

    def notation(self, columns: Indices) -> Notation:
        convention = self.convention(columns)
        return Notation((convention and convention.mark) or ".", self.reading.na)

    def notes_for(self, selection: Selection) -> list[Note]:
        """What was decided in order to read these columns."""
        notes = list(self.notes)
        if self.notation(selection.numbers).decimal == "," and self.profile.has_marks(selection.numbers):
            notes.append(Note("the decimal mark is a comma"))
        return notes


def columns_at(matrix: NDArray[Any], positions: Indices) -> NDArray[Any]:
    """`matrix[:, positions]`, as a view where they stand side by side."""
    if len(positions) and (positions[1:] - positions[:-1] == 1).all():
        return matrix[:, positions[0] : positions[-1] + 1]
    return matrix.take(positions, axis=1)
