"""A fit's main pass over the prepared rows, and the faults that it can show."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.data.tally import Tally
from pcacli.errors import PcaError
from pcacli.pca.arrays import Floats
from pcacli.pca.moments import Moments, merge_moments, moments_of

_TOTAL = re.compile(r"\W*(grand )?(totals?|sum|summe|gesamt|totale?)\W*", re.I)


class Scan(NamedTuple):
    """What the pass has seen, of one block or of all."""

    tally: Tally
    moments: Moments
    ends_with_total_label: bool


def scan_rows(rows: Dataset) -> Scan:
    return rows.gather(_scan_block, _merge_scans, "reading")


def _scan_block(block: Block) -> Scan:
    last_labels = [str(label[-1].as_py()) for label in block.labels] if len(block) else []
    is_total = any(map(_TOTAL.fullmatch, last_labels))
    return Scan(Tally.of(block), moments_of(block.fitted_values), is_total)


def _merge_scans(scans: Iterable[Scan]) -> Scan:
    tally = Tally()
    ends_with_total_label = False

    def each_moments() -> Iterator[Moments]:  # one at a time, since each may hold a large matrix
        nonlocal ends_with_total_label
        for scan in scans:
            tally.add(scan.tally)
            ends_with_total_label = scan.ends_with_total_label
            yield scan.moments

    moments = merge_moments(each_moments())
    return Scan(tally, moments, ends_with_total_label)


def require_enough_rows(scan: Scan, columns: Sequence[str]) -> None:
    if 2 * scan.tally.left_out > scan.tally.row_count:
        hint = "fill the gaps with --missing mean or --missing impute, or drop columns with --exclude"
        raise PcaError(f"{scan.tally.about_gaps(columns)}. Leaving them out would lose over half", hint)
    if scan.moments.count < 2:
        there_are = "there is 1" if scan.moments.count else "there are none"
        raise PcaError(f"a PCA needs at least 2 complete rows, and {there_are}")


class _Sums(NamedTuple):
    of_columns: Floats
    last_row: Block


def refuse_total_row(as_read: Dataset) -> None:
    """A last row of totals would make the first component all by itself. After a step it is a sum no more."""
    sums, last_row = as_read.gather(_sum_block, _merge_sums, "reading")
    last = last_row.values[0]
    above = sums - last
    is_sum = np.isclose(above, last, rtol=0.01) | ((above > 0) & (last > above))
    if 2 * is_sum.sum() > np.count_nonzero(~np.isnan(last)):
        message = "this row is the total of those above, not a sample"
        raise last_row.error(message, "remove it from the file", row=0)


def _sum_block(block: Block) -> _Sums:
    return _Sums(np.nansum(block.values, axis=0), block.take_rows(np.arange(len(block))[-1:]))


def _merge_sums(parts: Iterable[_Sums]) -> _Sums:
    parts = iter(parts)
    total = next(parts)
    for part in parts:
        total = _Sums(total.of_columns + part.of_columns, part.last_row)
    return total
