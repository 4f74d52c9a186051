"""Read on through a file for what its first rows leave open: a column's role, or the decimal mark."""

from functools import partial

import numpy as np

from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import Kind, classify
from pcacli.data.cells.profile import Profile
from pcacli.data.cells.tricks import is_point_or_comma
from pcacli.data.names import label_names, names_picked
from pcacli.formats.csv.blocks import CsvSource
from pcacli.formats.csv.chunks import Chunk
from pcacli.formats.format import Expectation
from pcacli.pca.arrays import Mask
from pcacli.system.threads import threaded

_CODE_DIGITS = 5


def survey_if_needed(source: CsvSource, first_rows: Cells, expected: Expectation) -> None:
    """Complete the source's profile, in place. Most files need no more than their first rows."""
    undecided = _open_columns(first_rows, source.profile)
    by_content = _roles_by_content(source, undecided, expected)
    undecided &= by_content
    source.unproven_text = np.flatnonzero(by_content & ~undecided & (source.profile.words > 0)).tolist()
    seeks_mark = not _knows_decimal_mark(source, expected)
    if source.is_slow:
        source.look_further = _with_marks_in if seeks_mark else None
    elif undecided.any() or seeks_mark:
        source.profile = _survey(source, undecided, seeks_mark)


def _with_marks_in(source: CsvSource, chunk: Chunk) -> Profile:
    part = _survey_chunk(source, np.zeros(len(source.names), bool), True, chunk)
    return Profile(source.profile.counts + part.counts) if part else source.profile


def _open_columns(cells: Cells, profile: Profile) -> Mask:
    """Columns whose role later rows may change."""
    has_numbers = profile.numbers > 0
    has_words = profile.words > 0
    lengths = cells.lengths
    longest = lengths.max(axis=0, initial=0)
    have_one_length = lengths.min(axis=0, initial=1 << 30) == longest
    are_all_whole = profile.counts[Kind.WHOLE] == cells.shape[0]
    may_be_codes = have_one_length & (longest >= _CODE_DIGITS) & are_all_whole
    are_all_flagged = profile.all_suffixed & (profile.counts[Kind.FLAGGED] > 0)
    undecided = (has_numbers == has_words) | may_be_codes | are_all_flagged
    # One word throughout, such as "pending", may stand in for numbers.
    for column in np.flatnonzero(has_words & ~has_numbers & have_one_length & ~undecided):
        undecided[column] = len(cells[:, column].strings().unique()) == 1
    return undecided


def _roles_by_content(source: CsvSource, undecided: Mask, expected: Expectation) -> Mask:
    """Columns whose role no model, option or name has fixed."""
    names = source.names
    carried = names_picked(source.options.label, names, "--label")
    if expected.names:
        return np.zeros(len(names), bool)
    doubtful = {names[column]: column for column in np.flatnonzero(undecided | source.profile.textual)}
    labels = {*label_names(list(doubtful)), *source.marked_labels, *carried}
    by_content = np.ones(len(names), bool)
    by_content[[doubtful[name] for name in labels & doubtful.keys()]] = False
    return by_content


def _knows_decimal_mark(source: CsvSource, expected: Expectation) -> bool:
    profile = source.profile
    if source.options.decimal or profile.shown_decimal(profile.numeric):
        return True
    # Between commas, only a quoted "1,265" leaves the mark in doubt.
    expects_commas = expected.convention is not None and expected.convention.mark == ","
    return source.between_commas and not expects_commas and not profile.counts[Kind.MAYBE_COMMA].any()


def _survey(source: CsvSource, undecided: Mask, seeks_mark: bool) -> Profile:
    """Add the whole file's counts for the undecided columns, and for those that show a decimal mark."""
    total = Profile(np.where(undecided, 0, source.profile.counts))
    for part in threaded(partial(_survey_chunk, source, undecided, seeks_mark), source.chunks()):
        if part:
            total = Profile(total.counts + part.counts)
        if not undecided.any() and total.shown_decimal(total.numeric):
            break
    return total


def _survey_chunk(source: CsvSource, undecided: Mask, seeks_mark: bool, chunk: Chunk) -> Profile | None:
    has_marks = seeks_mark and (b"." in chunk.text or b"," in chunk.text)
    if not has_marks and not undecided.any():
        return None
    grid = source.rows(chunk).grid
    cells = grid[:, : len(source.names)]
    wanted = undecided
    if has_marks:
        wanted = undecided | (_columns_with_marks(cells) & ~source.profile.textual)
    columns = np.flatnonzero(wanted)
    chosen = cells[:, columns]
    kinds = classify(Cells.of(chosen.strings()), source.options.na).reshape(chosen.shape)
    counts = np.zeros_like(source.profile.counts)
    counts[:, columns] = Profile.of(kinds).counts
    return Profile(counts)


def _columns_with_marks(cells: Cells) -> Mask:
    width = cells.shape[1]
    marks = np.flatnonzero(is_point_or_comma(cells.data))
    holders = np.searchsorted(cells.ends.ravel(), marks.astype(np.int32), side="right")
    return np.bincount(holders % width, minlength=width) > 0
