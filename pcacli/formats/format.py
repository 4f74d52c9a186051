"""What every output format provides."""

from collections.abc import Iterable, Sequence
from typing import IO, Any, NamedTuple, Protocol

import pyarrow as pa

from pcacli.pca.rows import Floats


class Output(NamedTuple):
    """Rows to write: labels, then numbers, then any further columns."""

    labels: Sequence[pa.Array]
    values: Floats
    further: Sequence[pa.Array] = ()


class Format(Protocol):
    @property
    def holds_labels(self) -> bool: ...

    def encode(self, rows: Output) -> Any:
        """The costly part of writing these rows."""

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[Any]) -> None: ...
