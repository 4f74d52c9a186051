"""Where a file's table starts and what its columns are called: one small value, decided once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcacli.errors import Note, PcaError, counted
from pcacli.tables.kinds import Kind
from pcacli.tables.names import ROW, numbered, unique
from pcacli.tables.text.header import EXPECTED, TEXT, YEARS, Body, Candidate
from pcacli.tables.text.records import Separator
from pcacli.tables.text.sample import Sample

_MOST_TITLES = 1000
_ASKED = "asked for"


@dataclass(frozen=True)
class Layout:
    separator: Separator
    names: tuple[str, ...]
    has_header: bool
    has_row_names: bool
    fields: int  # in each row: the columns, and the empty ones after a trailing separator
    first: int  # the sample's first record of data
    notes: tuple[Note, ...]


def find_layout(sample: Sample, header: bool | None, expected: Sequence[str] = ()) -> Layout:
    """`header` is the user's word on it, and `expected` the names that a model is looking for."""
    body, notes = Body(sample, expected), list[Note]()
    data = _first_full_row(sample, body)
    found = None if header is False else _header(sample, body, data, forced=bool(header))
    if found:
        top, row, reason = found
        first, width = top + 1, max(body.used, int(np.flatnonzero(row.named)[-1]) + 1)
        row_names = not row.texts[0] and sample.profile.counts[Kind.WORD :, 0].any()
        names = unique([ROW if row_names else row.texts[0], *row.texts[1:width]], notes)
        if reason not in (TEXT, _ASKED):
            notes.append(
                Note(f"the first row is taken as the header, since it holds {reason} (see --no-header)")
            )
    else:
        top = first = _first_row(sample, body, data, header)
        row_names = False
        last = sample.records.cells[sample.firsts[top] + np.arange(sample.width)].blank
        names = numbered(max(body.used, int(np.flatnonzero(~last).max(initial=0)) + 1))
        if header is None:
            notes.append(
                Note("the first row is taken as data, so the columns are x1, x2, ... (see --header)")
            )
    if top:
        notes.append(Note(f"skipped {counted(top, 'line')} above the table"))
    return Layout(sample.separator, names, bool(found), bool(row_names), sample.width, first, tuple(notes))


def _first_full_row(sample: Sample, body: Body) -> int:
    """The first record with about as many numbers as the rows have. Those above need a closer look."""
    rows = np.flatnonzero(sample.records.fields == sample.width)
    typical = np.sort(sample.numbers[sample.body])[len(sample.body) // 2]
    # A leading # can start a label only in a column of text, and not above a header.
    header_follows = not sample.numbers[sample.hashed.argmin()]
    is_comment = sample.hashed[rows] & bool(body.numeric[0] or not sample.profile.words[0])
    is_comment |= (rows < sample.hashed.argmin()) & header_follows
    full = rows[(2 * sample.numbers[rows] > typical) & ~is_comment]
    return int(full[0] if len(full) else sample.body[0])


def _header(sample: Sample, body: Body, data: int, forced: bool) -> tuple[int, Candidate, str] | None:
    """Of the records down to `data` that could be a header, the one that names the most columns."""
    records, best, best_merit = sample.records, None, (0, False, False, 0, 0)
    paragraph = records.lines[: data + 1] - np.arange(data + 1)  # goes up after an empty line
    for at in range(max(data - _MOST_TITLES, 0), data + 1):
        if at == data and best and not best[1].short and best_merit[0] == body.numeric.sum():
            break  # no row could name more
        span = records.record(at)
        if sample.hashed[at] and at < data and not _is_named_hash(sample, at):
            continue
        row = body.lay(records.cells[span], sample.kinds[span])
        if row is None or 2 * row.named.sum() < body.used:
            continue
        covered = int(row.named[body.numeric].sum())
        if at == data and best and covered <= best_merit[0] and not best[1].short:
            break
        reason = body.why_header(row, at) or (_ASKED if forced else None)
        if at == data and best and covered <= best_merit[0] and reason not in (TEXT, YEARS, EXPECTED):
            break
        merit = (covered, not row.short, not sample.hashed[at], int(row.named.sum()), int(paragraph[at]))
        if reason and merit > best_merit:
            best, best_merit = (at, row, reason), merit
    if best is None or sample.hashed[best[0]]:
        return _commented_header(sample, body, best[0] + 1 if best else data) or best
    return best


def _is_named_hash(sample: Sample, at: int) -> bool:
    """Whether the record's # is a whole cell: the usual name of a column that numbers the rows."""
    return not sample.separator.runs and sample.records.cells[sample.firsts[at], None].texts() == ["#"]


def _commented_header(sample: Sample, body: Body, below: int) -> tuple[int, Candidate, str] | None:
    """The last comment, if without its # it has the fields of the data."""
    comments = np.flatnonzero(sample.hashed[:below])
    if not len(comments) or _is_named_hash(sample, at := int(comments[-1])):
        return None
    offsets, data = sample.records.offsets, sample.records.cells.data
    text = data[offsets[at] : offsets[at + 1] if at + 1 < len(offsets) else None].tobytes()
    line = Sample.of(re.sub(rb'^("?)#+ *', rb"\1", text), sample.separator, ())
    if not len(line.firsts):
        return None
    row = body.lay(line.records.cells[line.records.record(0)], line.kinds)
    fits = row is not None and not row.short and row.named[1 : body.used].all()
    is_data = row is not None and sample.profile.words[0] and not body.why_header(row, at)
    return (at, row, TEXT) if row and fits and not is_data else None


def _first_row(sample: Sample, body: Body, data: int, header: bool | None) -> int:
    """With no header, rows with gaps above the first full one are data too."""
    records, first = sample.records, data
    filled = sample.count(~records.cells.blank)
    for at in reversed(range(data)):
        if sample.hashed[at] or not filled[at]:
            continue
        kinds = sample.kinds[records.record(at)]
        if len(kinds) != sample.width and filled[at] > 1 and at + 1 == first:
            message = f"{counted(len(kinds), 'field')} here, but {sample.width} in the rows below"
            hint = "mend the line, or pass over it with --skip"
            raise PcaError(message, hint, line=int(records.lines[at]) + 1)
        if len(kinds) != sample.width or ((kinds[body.numeric] == Kind.WORD).any() and header is None):
            break
        first = at
    return first
