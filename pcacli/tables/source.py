"""What every table is to the rest of pcacli: named columns, read a block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa
from numpy.typing import NDArray

from pcacli.core.rows import Floats, Indices
from pcacli.errors import Note
from pcacli.tables.profile import Profile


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
    row_names: tuple[str, ...] = ()  # columns that the format itself marks as labels
    notes: list[Note] = field(default_factory=list)
    usual_decimal: str | None = None  # the mark for when no cell decides
    names_tell_roles: bool = True  # a gene called ID or TARGET is no label
    in_memory: bool = False
    once_only: bool = False

    @abstractmethod
    def pieces(self, selection: Selection) -> Iterator[Piece]:
        """The blocks, in order, ready to be read."""

    def parts(self) -> Sequence["Source"]:
        """Runs of rows that another machine can read for itself."""
        return [self]

    def decimal_to_remember(self, selection: Selection) -> str | None:
        """The mark that a model should assume in new data where no cell decides."""
        return None

    def notes_for(self, selection: Selection) -> list[Note]:
        """What was decided in order to read these columns."""
        return self.notes


def columns_at(matrix: NDArray[Any], positions: Indices) -> NDArray[Any]:
    """`matrix[:, positions]`, as a view where they stand side by side."""
    if len(positions) and (positions[1:] - positions[:-1] == 1).all():
        return matrix[:, positions[0] : positions[-1] + 1]
    return matrix.take(positions, axis=1)
