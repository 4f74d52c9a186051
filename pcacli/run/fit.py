"""Fit a model to a dataset: choose the columns, deal with the gaps, solve."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from pcacli.data.dataset import Dataset
from pcacli.data.names import without
from pcacli.data.source import Block
from pcacli.data.tally import Tally
from pcacli.errors import Note, PcaError, counted, listing
from pcacli.model.model import Preparation, gap_guard
from pcacli.options import FitOptions
from pcacli.pca.impute import MOST_ROUNDS, filled_with, imputed, settled
from pcacli.pca.method import Keep
from pcacli.pca.moments import ColumnStats, Moments, measure, moments_of, pooled
from pcacli.pca.rows import Floats, Indices, Mapped, Rows
from pcacli.pca.solution import Solution
from pcacli.pca.solve import solve

_TOTAL = re.compile(r"\W*(grand )?(totals?|sum|summe|gesamt|totale?)\W*", re.I)


class Fitted(NamedTuple):
    model: Solution
    columns: tuple[str, ...]
    empty: tuple[str, ...]
    means: Floats
    tally: Tally
    notes: list[Note]


@dataclass(eq=False)
class _Scan:
    """What the first pass learns."""

    tally: Tally
    moments: Moments
    total_row: tuple[int, Floats] | None  # the last row's line and values, if it is labelled as a total


def fit_dataset(data: Dataset, how: FitOptions, keep: Keep, whole_spectrum: bool) -> Fitted:
    missing = how.missing or "exclude"
    preparation, empty, scan = _scanned(data, how)
    columns, tally, moments = preparation.columns, scan.tally, scan.moments
    if missing == "error" and (tally.incomplete or how.top):  # a gap also sways the choice of columns
        list(data.map(gap_guard(data.roles.numbers, without(data.roles.numbers, empty)), "reading"))
    if missing == "exclude" and 2 * tally.incomplete > tally.rows:
        hint = "fill the gaps with --missing mean or --missing impute, or drop columns with --exclude"
        raise PcaError(f"{tally.about_gaps(columns)}. Leaving them out would lose over half", hint)
    if moments.count < 2:
        raise PcaError(
            f"a PCA needs at least 2 complete rows, and there {'is 1' if moments.count else 'are none'}"
        )
    if scan.total_row:
        _refuse_total(data, *scan.total_row)

    notes = [Note(f"dropped as empty: {listing(empty)}")] if empty else []
    rows = _rows(data, preparation, tally)
    if missing == "impute" and tally.incomplete and (first := solve(rows, moments, how, Keep.asked(how))).k:
        filler, has_converged = settled(Mapped(data, preparation.picked), first, how)
        if not has_converged:
            text = f"the imputation has not converged in {MOST_ROUNDS} rounds, so the result is approximate"
            notes.append(Note(f"{text}. Fewer components (-k) settle sooner", warning=True))
        rows = _rows(data, replace(preparation, fill=partial(imputed, filler)), tally)
        moments = measure(rows)
    model = solve(rows, moments, how, keep, whole_spectrum)
    if not model.k:
        raise PcaError("no column varies, so there are no components")

    if constant := [columns[index] for index in np.flatnonzero(model.scaling.constant)]:
        notes.append(Note(f"constant, so given weight 0: {listing(constant)}"))
    if how.components and how.components > model.k:
        notes.append(
            Note(f"the rank is {model.k}, so there are {counted(model.k, 'component')}, not {how.components}")
        )
    return Fitted(model, columns, empty, moments.mean, tally, notes)


def _scanned(data: Dataset, how: FitOptions) -> tuple[Preparation, tuple[str, ...], _Scan]:
    """One pass will do, unless columns must be chosen or filled first."""
    names, fills = data.roles.numbers, how.missing in ("mean", "impute")
    if not (how.top or fills):
        scan = _scan(data, everything := Preparation(names))
        if not np.any(scan.tally.gaps == scan.tally.rows):
            return everything, (), scan
    stats = data.fold(ColumnStats.of, ColumnStats.pooled)
    pick: Indices = np.flatnonzero(stats.count)
    if not len(pick):
        raise PcaError("there are no rows of numbers")
    if how.top:
        pick = np.sort(pick[np.argsort(-stats.variance[pick], kind="stable")[: how.top]])
    fill = partial(filled_with, stats.mean[pick]) if fills else None
    preparation = Preparation(
        tuple(names[index] for index in pick), pick if len(pick) < len(names) else None, fill
    )
    return (
        preparation,
        tuple(names[index] for index in np.flatnonzero(stats.count == 0)),
        _scan(data, preparation),
    )


def _scan(data: Dataset, preparation: Preparation) -> _Scan:
    return data.gather(partial(_scan_block, preparation), _pooled_scans, "reading")


def _scan_block(preparation: Preparation, block: Block) -> _Scan:
    values = preparation.picked(block.values)
    tally, incomplete = Tally.of(values)
    if tally.incomplete:
        values = preparation.fill(values) if preparation.fill else values[~incomplete]
    is_total = tally.rows and any(_TOTAL.fullmatch(str(label[-1].as_py())) for label in block.labels)
    return _Scan(
        tally, moments_of(values), (int(block.lines[-1]), block.values[-1].copy()) if is_total else None
    )


def _pooled_scans(scans: Iterable[_Scan]) -> _Scan:
    tally, total_row = Tally(), None

    def moments() -> Iterator[Moments]:
        nonlocal total_row
        for scan in scans:
            tally.add(scan.tally)
            total_row = scan.total_row
            yield scan.moments

    merged = pooled(moments())
    return _Scan(tally, merged, total_row)


def _rows(data: Dataset, preparation: Preparation, tally: Tally) -> Rows:
    rows = data if preparation.pick is None else Mapped(data, preparation.picked)
    return Mapped(rows, preparation.fill or _complete) if tally.incomplete else rows


def _complete(values: Floats) -> Floats:
    return values[~Tally.of(values)[1]]


def _refuse_total(data: Dataset, line: int, last: Floats) -> None:
    """A row of totals would make the first component all by itself."""
    stats = data.fold(ColumnStats.of, ColumnStats.pooled)
    above = stats.count * stats.mean - last
    is_sum = np.isclose(above, last, rtol=0.01) | ((above > 0) & (last > above))
    if 2 * is_sum.sum() > np.count_nonzero(~np.isnan(last)):
        raise PcaError(
            "this row is the total of those above, not a sample", "remove it from the file", line=line
        )
