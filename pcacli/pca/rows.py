"""All that a fit knows of its data: rows that can be visited in blocks, as often as needed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pcacli.pca.arrays import Floats, Weights, spans, weighed

type Merge[Part] = Callable[[Iterable[Part]], Part]  # a part is what is made of one block
type Summarise[Part] = Callable[[Floats, Weights], Part]


class Host(Protocol):
    """The cores and the memory that whoever holds the rows lends for the work."""

    def map[Part](self, work: Callable[[slice], Part], spans: Iterable[slice]) -> Iterator[Part]:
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

    def fold[Part](self, summarise: Summarise[Part], merge: Merge[Part], height: int = 0) -> Part:
        """Summarise each block, of about `height` rows or more, and merge the parts in order."""


@dataclass(frozen=True, eq=False)
class Mapped:
    """Other rows, each block and its weights passed through a function."""

    rows: Rows
    change: Summarise[tuple[Floats, Weights]]

    @property
    def host(self) -> Host:
        return self.rows.host

    @property
    def at_hand(self) -> bool:
        return self.rows.at_hand

    def fold[Part](self, summarise: Summarise[Part], merge: Merge[Part], height: int = 0) -> Part:
        change = self.change  # the function below may travel, and must not take `self` and its rows along
        return self.rows.fold(lambda *block: summarise(*change(*block)), merge, height)


@dataclass(frozen=True, eq=False)
class Transposed:
    """The centred and scaled columns of a table in memory, as rows."""

    blocks: Sequence[Floats]
    centre: Floats
    inverse_scales: Floats
    host: Host
    weights: Weights = None  # of the table's rows, with a mean of 1
    at_hand = True

    def fold[Part](self, summarise: Summarise[Part], merge: Merge[Part], height: int = 0) -> Part:
        table_rows = sum(map(len, self.blocks))
        columns = spans(len(self.centre), table_rows, height)
        return merge(self.host.map(lambda span: summarise(self._panel(span), None), columns))

    def _panel(self, columns: slice) -> Floats:
        panel = np.concatenate([block[:, columns] for block in self.blocks])
        panel -= self.centre[columns]
        panel *= self.inverse_scales[columns]
        return weighed(panel, self.weights).T
