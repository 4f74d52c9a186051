"""What every file is to the rest of pcacli: named columns, read a block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import ClassVar, NamedTuple

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.block import Block
from pcacli.data.cells.decimal_mark import Convention, borrowed_mark, likely_mark, own_mark
from pcacli.data.cells.notation import Notation
from pcacli.data.cells.profile import Profile
from pcacli.data.geometry import Geometry
from pcacli.data.vector import Vector
from pcacli.errors import Note, UsageError
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Indices, Stored, is_sparse
from pcacli.pca.method import Scale

PendingBlock = Callable[[], Block]  # does the costly part of reading a block, on any thread

FIRST_ROWS = 200


class Selection(NamedTuple):
    """Which columns to read, in the order wanted."""

    numbers: Indices  # the positions of those that become a block's values
    labels: Indices
    columns: tuple[str, ...]  # what the block calls its values' columns
    units: Mapping[str, str] = {}  # of those whose cells all have one, as in 12 kg
    first_label: int = 0  # which of the labels counts as that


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

    has_lines: ClassVar[bool] = False  # which --lines and its like can count

    name: str
    form: str  # how it is read, in a few words
    options: ReadOptions
    rereading: Rereading = Rereading.COSTLY
    is_live: bool = False  # a pipe whose rows are to be answered as they come
    is_slow: bool = False  # one that has paused already, so that its end cannot be waited for
    notes: list[Note] = field(default_factory=list)

    # Its columns.
    names: tuple[str, ...]
    has_own_names: bool = True  # or else x1, x2, ... by position
    repeated: frozenset[str] = frozenset()  # names that only their order tells apart
    marked_labels: tuple[str, ...] = ()  # by the format itself
    has_set_roles: bool = False  # those are all its labels, whatever the other columns are called
    vectors: tuple[Vector, ...] = ()  # columns of lists, which stand among the names as one for each place
    index_name: str | None = None  # the one of those that counts as first, wherever it is stored
    optional_labels: tuple[str, ...] = ()  # which other shards may lack, such as a count of the rows
    set_aside: frozenset[str] = frozenset()  # by the format: dropped, unless they are asked for
    annotations: Sequence[Sequence[str]] = ()  # the heading's rows below the names, such as units

    # Its cells.
    profile: Profile
    has_separator: bool = False  # which -d can name
    between_commas: bool = True  # whether its text is taken as in a comma-separated file
    usual_convention: Convention | None = None  # of the other shards, or of the model
    default_scale: Scale = "std"
    is_sparse: bool = False  # and so its blocks may be too large to be made dense whole
    _conventions: dict[bytes, Convention | None] = field(default_factory=dict, init=False)

    # How its rows were laid out.
    transposition: Transposition | None = None
    geometry: Geometry | None = None

    def __post_init__(self) -> None:
        options = self.options
        if not self.has_lines and (options.table or options.header_row or options.lines):
            message = "--table, --header-row and --lines are for text and workbooks"
            raise UsageError(message, "to leave rows out, see --exclude-rows", file=self.name)

    @property
    def has_no_data(self) -> bool:
        return self.geometry is not None and self.transposition is None and self.geometry.has_no_data

    @abstractmethod
    def blocks(self, selection: Selection) -> Iterator[PendingBlock]:
        """In order, ready to be read."""

    def parts(self, selection: Selection) -> Sequence[Source]:
        """Runs of rows that another machine can read for itself."""
        return [self]

    def each_input(self) -> Sequence[Source]:
        """Where several inputs were combined: those, with the columns of the whole."""
        return []

    def first_texts(self, columns: Sequence[int]) -> list[list[str]]:
        """The first cells of columns whose role depends on their values, and not only on their kinds."""
        selection = Selection(np.empty(0, np.intp), np.array(columns, np.intp), ())
        for read in self.blocks(selection):
            return [arrow.as_text(label[:FIRST_ROWS]).to_pylist() for label in read().labels]
        return [[] for _ in columns]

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

    def notation(self, selection: Selection) -> Notation:
        convention = self.convention(selection.numbers)
        mark = convention.mark if convention else None
        units = {
            int(selection.numbers[selection.columns.index(name)]): unit
            for name, unit in selection.units.items()
        }
        return Notation(mark or ".", self.options.na, self.options.flags, self.options.below, units)

    def notes_for(self, selection: Selection) -> list[Note]:
        """What was decided in order to read these columns."""
        notes = list(self.notes)
        if self.profile.has_marks(selection.numbers) and self.notation(selection).decimal == ",":
            notes.append(Note("the decimal mark is a comma"))
        return notes


def columns_at(matrix: Stored, positions: Indices) -> Stored:
    """`matrix[:, positions]`, as a view where they stand side by side."""
    if (
        len(positions)
        and positions[-1] - positions[0] == len(positions) - 1
        and (positions[1:] > positions[:-1]).all()
    ):
        return matrix if len(positions) == matrix.shape[1] else matrix[:, positions[0] : positions[-1] + 1]
    return matrix[:, positions] if is_sparse(matrix) else matrix.take(positions, axis=1)
