"""The same work on a Dask cluster: each worker runs a local Dataset over its own part of the files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice

from pcacli.data.block import Block
from pcacli.data.cells.faults import catching, until_bad_cells
from pcacli.data.dataset import Dataset
from pcacli.data.source import Source
from pcacli.data.suspects.evidence import Evidence
from pcacli.data.tally import Tally
from pcacli.pca.rows import Merge, Summarise
from pcacli.system.threads import Workers


@dataclass(frozen=True, eq=False, kw_only=True)
class ClusterDataset(Dataset):
    """Each pass reads the files again, so a worker holds nothing that would be lost with it."""

    cluster: Workers
    find_parts: Callable[[], Sequence[Source]]  # it may scan a large file, so it is done once, if at all

    @classmethod
    def like(cls, local: Dataset, cluster: Workers) -> ClusterDataset:
        find_parts = cache(partial(local.source.parts, local.roles.selection))
        return cls(**vars(replace(local)), cluster=cluster, find_parts=find_parts)

    @property
    def at_hand(self) -> bool:
        return False

    def map[Part](self, work: Callable[[Block], Part], stage: str) -> Iterator[Part]:
        return self._on_workers(lambda rows: list(rows.map(work, stage)), stage)

    def map_counting[Part](
        self, work: Callable[[Block], tuple[Part, Tally]], total: Tally, stage: str
    ) -> Iterator[Part]:
        """Tallies merge where they are made, since that of one block may hold all its values."""

        def map_locally(rows: Dataset) -> list[tuple[list[Part], Tally]]:
            own = Tally()
            return [(list(rows.map_counting(work, own, stage)), own)]

        for parts, tally in self._on_workers(map_locally, stage):
            total.add(tally)
            yield from parts

    def gather[Part](self, work: Callable[[Block], Part], merge: Merge[Part], stage: str) -> Part:
        return merge(self._on_workers(lambda rows: _merge_any(merge, rows.map(work, stage)), stage))

    def fold[Part](self, summarise: Summarise[Part], merge: Merge[Part], height: int = 0) -> Part:
        def fold_locally(rows: Dataset) -> list[Part]:
            return rows.fold(lambda *block: [summarise(*block)], partial(_merge_lists, merge), height)

        return merge(self._on_workers(fold_locally, "fitting"))

    def _on_workers[Part](self, work: Callable[[Dataset], list[Part]], stage: str) -> Iterator[Part]:
        sources = self.find_parts()
        outcomes = self.cluster.map(partial(catching, _with_evidence, work), map(self.over, sources))
        for done, (results, evidence) in enumerate(until_bad_cells(outcomes), 1):
            self.progress(stage, done / len(sources))
            self.watch.evidence.add(evidence)
            yield from results
        self.end_watch()


def _with_evidence[Part](work: Callable[[Dataset], list[Part]], rows: Dataset) -> tuple[list[Part], Evidence]:
    return work(rows), rows.watch.evidence


def _merge_any[Part](merge: Merge[Part], parts: Iterator[Part]) -> list[Part]:
    """One merged part, or none from a worker that had no rows."""
    first = list(islice(parts, 1))
    if not first:
        return []
    return [merge(chain(first, parts))]


def _merge_lists[Part](merge: Merge[Part], lists: Iterable[list[Part]]) -> list[Part]:
    return _merge_any(merge, chain.from_iterable(lists))
