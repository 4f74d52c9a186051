"""Read on through a file for what its first rows leave open."""

from collections.abc import Callable, Iterable

import numpy as np

from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import Kind, classify, is_digit
from pcacli.data.cells.profile import Profile
from pcacli.formats.csv.chunks import Chunk
from pcacli.pca.rows import Mask
from pcacli.system.threads import threaded

_CODE_DIGITS = 5
_SPOT_CHECKS = 32


def open_columns(cells: Cells, profile: Profile) -> Mask:
    """Columns whose role later rows may change."""
    numbers, words = profile.numbers, profile.words
    sizes = cells.ends - cells.starts
    one_size = sizes.min(axis=0, initial=1 << 30) == (size := sizes.max(axis=0, initial=0))
    like_codes = one_size & (size >= _CODE_DIGITS) & (profile.counts[Kind.WHOLE] == cells.shape[0])
    undecided = ((numbers == 0) == (words == 0)) | like_codes
    for column in np.flatnonzero((numbers == 0) & (words > 0) & one_size):
        undecided[column] = (
            len(cells[:, column].strings().unique()) == 1
        )  # "pending" may stand in for numbers
    return undecided


def turns_to_numbers(column: Cells) -> bool:
    """Whether a long stretch of a column is numbers, by a few cells spread over it."""
    spread = column[:: max(column.shape[0] // _SPOT_CHECKS, 1)]
    if spread.shape[0] < _SPOT_CHECKS or is_digit(spread.last_bytes).mean() < 0.75:
        return False
    return bool((classify(Cells.of(spread.strings())) >= Kind.WHOLE).mean() >= 0.75)


def surveyed(
    profile: Profile,
    chunks: Iterable[Chunk],
    cells_of: Callable[[Chunk], Cells],
    undecided: Mask,
    seeking_decimal: bool,
    na: tuple[str, ...],
) -> Profile:
    """Add the whole file's counts for the undecided columns, and for those that show a decimal mark."""

    def counted(chunk: Chunk) -> Profile | None:
        has_marks = seeking_decimal and (b"." in chunk.text or b"," in chunk.text)
        if not has_marks and not undecided.any():
            return None
        cells = cells_of(chunk)
        columns = np.flatnonzero(undecided | (_marked(cells) & ~profile.textual) if has_marks else undecided)
        chosen = cells[:, columns]
        counts = np.zeros_like(profile.counts)
        kinds = classify(Cells.of(chosen.strings()), na).reshape(chosen.shape)
        counts[:, columns] = Profile.of(kinds).counts
        return Profile(counts)

    total = Profile(profile.counts * ~undecided)
    for part in threaded(counted, chunks):
        total = Profile(total.counts + part.counts) if part else total
        if not undecided.any() and total.shown_decimal(total.numeric):
            break
    return total


def _marked(cells: Cells) -> Mask:
    """The columns in which some cell has a point or a comma."""
    marks = np.flatnonzero(cells.data | 2 == ord("."))
    holders = np.searchsorted(cells.ends.ravel(), marks.astype(np.int32), side="right")
    return np.bincount(holders % cells.shape[1], minlength=cells.shape[1]) > 0
