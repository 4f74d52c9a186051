"""Rows without their suspects."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from pcacli.data.cells.faults import BadCells
from pcacli.data.dataset import Dataset
from pcacli.data.source import Rereading, Source
from pcacli.data.suspects.drop import DropSuspects
from pcacli.data.suspects.evidence import Evidence, Scope, merge_evidence
from pcacli.data.suspects.messages import Places, dropped_notes
from pcacli.data.suspects.watch import Screening
from pcacli.errors import PcaError


def screening_of(source: Source, scope: Scope, is_fit: bool) -> Screening:
    """Pixels and sparse tables are all data, and only a fit must find the rows to exclude."""
    options = source.options
    mode = options.suspects
    return Screening(
        scope=Scope.NOTHING if mode == "keep" or source.geometry or source.is_sparse else scope,
        drops=mode == "drop",
        is_too_late=source.is_slow,
        has_lines=source.transposition is None,
        named_rows=options.exclude_rows if is_fit else (),
        heading_labels=[row[0] for row in source.annotations],
    )


@contextmanager
def suspects_first(as_read: Dataset, may_fail: bool) -> Iterator[None]:
    """Around a pass through a step that `may_fail` on a suspect, as log1p does on -999: that is the cause.

    A pipe cannot be read again after the failure, so it is judged beforehand, on its way into the spool.
    """
    if may_fail and as_read.source.rereading == Rereading.IMPOSSIBLE:
        _finish_watch(as_read)
    try:
        yield
    except PcaError as error:
        if may_fail and not isinstance(error, BadCells):
            _finish_watch(as_read)
        raise


def _finish_watch(as_read: Dataset) -> None:
    if not as_read.watch.is_over and as_read.watch.scope != Scope.NOTHING:
        list(as_read.map(len, "reading"))


def drop_suspects(rows: Dataset) -> tuple[Dataset, dict[str, tuple[float, ...]]]:
    """Under --suspects drop: the rows without them, and each column's fill codes.

    One suspect can hide another, as -999 spoils a sum, so the rows are judged until nothing more is found.
    """
    codes: dict[str, tuple[float, ...]] = {}
    screening = rows.watch.screening
    if screening is None or not screening.looks_ahead or screening.scope == Scope.NOTHING:
        return rows, codes
    rows.cache.expect_more_passes()
    _ = rows.first_block  # it is asked for later, when a pipe could no longer give it
    while True:
        evidence = rows.gather(partial(Evidence.of, scope=screening.scope), merge_evidence, "reading")
        suspects = screening.suspects_in(evidence, rows.columns)
        if not any(suspects):
            rows.notes.extend(screening.about_lone_codes(evidence, rows.columns))
            return rows, codes
        rows.notes.extend(dropped_notes(suspects, Places(screening.has_lines, len(evidence.files) > 1)))
        for code in suspects.fill_codes:
            codes[code.column] = (*codes.get(code.column, ()), code.value)
        rows = rows.through(DropSuspects(dict(codes), suspects.totals))
