"""The same work on a Dask cluster: each worker runs a local Dataset over its own part of the files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice

from pcacli.data.dataset import Dataset, Result
from pcacli.data.source import Block, Source
from pcacli.pca.rows import Floats, Pool
from pcacli.system.threads import Workers


@dataclass(eq=False, kw_only=True)
class ClusterDataset(Dataset):
    """Each pass reads the files again, so a worker holds nothing that would be lost with it."""

    cluster: Workers

    @property
    def at_hand(self) -> bool:
        return False

    def map(self, work: Callable[[Block], Result], stage: str) -> Iterator[Result]:
        return self._on_parts(lambda part: list(part.map(work, stage)), stage)

    def gather(self, work: Callable[[Block], Result], pool: Pool[Result], stage: str) -> Result:
        return pool(self._on_parts(lambda part: _pooled_if_any(pool, part.map(work, stage)), stage))

    def fold(self, summarise: Callable[[Floats], Result], pool: Pool[Result], height: int = 0) -> Result:
        def summaries(part: Dataset) -> list[Result]:
            return part.fold(lambda values: [summarise(values)], partial(_pooled_lists, pool), height)

        return pool(self._on_parts(summaries, "fitting"))

    @cached_property
    def _parts(self) -> Sequence[Source]:
        return self.source.parts(self.roles.selection)

    def _on_parts(self, work: Callable[[Dataset], list[Result]], stage: str) -> Iterator[Result]:
        parts = (Dataset(part, self.roles, self.transform) for part in self._parts)
        for done, results in enumerate(self.cluster.map(work, parts), 1):
            self.progress(stage, done / len(self._parts))
            yield from results


def _pooled_if_any(pool: Pool[Result], results: Iterator[Result]) -> list[Result]:
    first = list(islice(results, 1))
    return first and [pool(chain(first, results))]


def _pooled_lists(pool: Pool[Result], lists: Iterable[list[Result]]) -> list[Result]:
    return _pooled_if_any(pool, chain.from_iterable(lists))
