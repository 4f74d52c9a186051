"""All that a fit knows of its data: rows that can be visited in blocks, as often as needed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from pcacli.pca.arrays import Stored, Weights, joined

type Merge[Part] = Callable[[Iterable[Part]], Part]  # a part is what is made of one block
type Summarise[Part] = Callable[[Stored, Weights], Part]


class Host(Protocol):
    """The cores and the memory that whoever holds the rows lends for the work."""

    def map[Given, Part](self, work: Callable[[Given], Part], items: Iterable[Given]) -> Iterator[Part]:
        """The results, in order."""

    def require_memory(self, size: int, what: str) -> None:
        """Refuse work that needs more bytes than there are."""


class Rows(Protocol):
    """A table of numbers, wherever it is held."""

    @property
    def host(self) -> Host: ...

    @property
    def at_hand(self) -> bool:
        """Whether another pass is cheap: no text to parse again, no network to cross."""

    @property
    def fill(self) -> float | None:
        """Where the rows are sparse, about what share of their cells is stored."""

    def fold[Part](self, summarise: Summarise[Part], merge: Merge[Part], height: int = 0) -> Part:
        """Summarise each block, of about `height` rows or more, and merge the parts in order."""

    def holder(self, cells: int) -> Callable[[Stored], Any]:
        """What keeps each block of a table of this size, so that `[:, columns]` can be taken from it."""


@dataclass(frozen=True, eq=False)
class Mapped:
    """Other rows, each block and its weights passed through a function."""

    rows: Rows
    change: Summarise[tuple[Stored, Weights]]

    @property
    def host(self) -> Host:
        return self.rows.host

    @property
    def at_hand(self) -> bool:
        return self.rows.at_hand

    @property
    def fill(self) -> float | None:
        return self.rows.fill

    def holder(self, cells: int) -> Callable[[Stored], Any]:
        return self.rows.holder(cells)

    def fold[Part](self, summarise: Summarise[Part], merge: Merge[Part], height: int = 0) -> Part:
        change = self.change  # the function below may travel, and must not take `self` and its rows along
        return self.rows.fold(lambda *block: summarise(*change(*block)), merge, height)


@dataclass(frozen=True, eq=False)
class Held:
    """Other rows, dense, and kept in memory after one pass."""

    blocks: list[tuple[Stored, Weights]]
    host: Host
    at_hand = True
    fill = None

    @classmethod
    def of(cls, rows: Rows) -> Held:
        return cls(rows.fold(lambda *block: [block], joined), rows.host)

    def holder(self, cells: int) -> Callable[[Stored], Any]:
        return lambda block: block

    def fold[Part](self, summarise: Summarise[Part], merge: Merge[Part], height: int = 0) -> Part:
        return merge(self.host.map(lambda block: summarise(*block), self.blocks))
