"""This machine's cores and memory, as the solver borrows them."""

from collections.abc import Callable, Iterable, Iterator

from pcacli.system.memory import require_memory
from pcacli.system.threads import threaded


class LocalHost:
    """The `Host` of all rows, even those on a cluster: what the solver gathers, it gathers here."""

    def map[Given, Part](self, work: Callable[[Given], Part], items: Iterable[Given]) -> Iterator[Part]:
        return threaded(work, items)

    def require_memory(self, size: int, what: str) -> None:
        require_memory(size, what, "keep few components with -k, or analyse fewer columns with --top")
