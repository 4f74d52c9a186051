"""A fit's main pass over the prepared rows, and the faults that it can show."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.data.tally import Gathered, Tally
from pcacli.errors import PcaError
from pcacli.pca.arrays import Floats
from pcacli.pca.moments import Moments, is_worth_rough, merge_moments, moments_of


class Scan(NamedTuple):
    """What the pass has seen, of one block or of all."""

    tally: Tally
    moments: Moments
    floor: Floats | float = np.inf  # no value of a column lies below this. Of a wide table it is not kept
    ceiling: Floats | float = -np.inf


def scan_rows(rows: Dataset, gather: Callable[[Block], Gathered] | None, k: int | None) -> Scan:
    """What is gathered of the blocks comes with the tally. `k` is given if only so many components count."""
    first = rows.cache.first_stored
    is_rough = False
    if k and first and first.progress and first.stored.dtype == np.float32:
        is_rough = is_worth_rough(len(first) / first.progress, len(rows.columns), k, is_of_float32=True)
    scan = rows.gather(partial(_scan_block, gather, is_rough), _merge_scans, "reading")
    return scan._replace(moments=scan.moments.normalised())


def _scan_block(gather: Callable[[Block], Gathered] | None, is_rough: bool, block: Block) -> Scan:
    tally = Tally.of(block)
    tally.gathered = gather(block) if gather else None
    moments = moments_of(block.fitted_values, block.fitted_weights, is_rough)
    if not moments.has_cross_products:
        return Scan(tally, moments)
    with np.errstate(invalid="ignore"):  # Scaling refuses what overflowed
        reach = np.sqrt(moments.squares)
        return Scan(tally, moments, moments.mean - reach, moments.mean + reach)


def _merge_scans(scans: Iterable[Scan]) -> Scan:
    tally = Tally()
    floor: Floats | float = np.inf
    ceiling: Floats | float = -np.inf

    def each_moments() -> Iterator[Moments]:  # one at a time, since each may hold a large matrix
        nonlocal floor, ceiling
        for scan in scans:
            tally.add(scan.tally)
            floor = np.minimum(floor, scan.floor)
            ceiling = np.maximum(ceiling, scan.ceiling)
            yield scan.moments

    moments = merge_moments(each_moments())
    return Scan(tally, moments, floor, ceiling)


def require_enough_rows(scan: Scan, columns: Sequence[str], fills_gaps: bool, has_no_data: bool) -> None:
    if not fills_gaps and scan.tally.is_mostly_incomplete(has_no_data):
        hint = "fill the gaps with --missing mean or --missing impute, or drop columns with --exclude"
        raise PcaError(f"{scan.tally.about_gaps(columns)}. Leaving them out would lose over half", hint)
    if scan.moments.count < 2:
        there_are = "there is 1" if scan.moments.count else "there are none"
        weighted = " of a weight above 0" if scan.tally.left_out > scan.tally.incomplete else ""
        raise PcaError(f"a PCA needs at least 2 complete rows{weighted}, and {there_are}")
