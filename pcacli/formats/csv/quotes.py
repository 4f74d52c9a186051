"""Find the quoted stretches of a text, all at once rather than byte by byte."""

import numpy as np

from pcacli.data.cells.cells import Cells
from pcacli.data.cells.tricks import QUOTE, SPACE, Bytes, find_rare, past_spaces
from pcacli.formats.csv.separator import CR, LF, Separator
from pcacli.pca.arrays import Indices, Mask

_GLANCE = 4096  # bytes


def quote_edges(text: bytes, separator: Separator) -> Indices:
    """Where quoted text opens and closes, in turn. A quote within a cell, as in 5" disk, is text."""
    if not separator.sees_quotes(text):
        return np.empty(0, np.intp)
    data = np.frombuffer(text, np.uint8)
    are_many = 16 * text.count(QUOTE, 0, _GLANCE) > _GLANCE
    quotes = _unpaired(np.flatnonzero(data == QUOTE) if are_many else find_rare(data, QUOTE))

    # At a cell's start, a quote opens or closes. Anywhere else it can only close: what follows is outside.
    toggles = _starts_cell(data, quotes, separator)
    if toggles[::2].all():
        return quotes  # as in any well-formed file
    toggles_so_far = np.cumsum(toggles)
    at_last_reset = np.maximum.accumulate(np.where(toggles, 0, toggles_so_far))
    is_inside_after = (toggles_so_far - at_last_reset) % 2
    return quotes[np.diff(is_inside_after, prepend=0) != 0]


def outside_quotes(ends: Indices, edges: Indices) -> tuple[Indices, Indices]:
    """Of the separators and line ends at `ends`: those that count, and those that quotes hide."""
    if len(edges) > len(ends) > 0:  # most cells are quoted, and a search for each costs more than a sweep
        is_inside = np.zeros(max(ends[-1], edges[-1]) + 1, bool)
        is_inside[edges] = True
        is_hidden = np.logical_xor.accumulate(is_inside).take(ends)
        return ends[~is_hidden], ends[is_hidden]
    at_edges = np.searchsorted(ends, edges)
    firsts = at_edges[::2]
    counts = np.diff(at_edges, append=len(ends))[::2]
    if not counts.any():
        return ends, ends[:0]
    # Each stretch's first, first + 1, ..., as many as its count.
    counts_before = np.cumsum(counts) - counts
    hidden = np.repeat(firsts - counts_before, counts) + np.arange(counts.sum())
    return np.delete(ends, hidden), ends[hidden]


def unquote(cells: Cells) -> None:
    """Move the bounds inside the quotes, in place. Spaces outside them do not count."""
    first_bytes = cells.first_bytes
    if (first_bytes == QUOTE).all() and (cells.last_bytes == QUOTE).all() and (cells.lengths > 1).all():
        cells.starts[:] += 1
        cells.ends[:] -= 1
        return
    likely = np.flatnonzero((first_bytes == QUOTE) | (first_bytes == SPACE))
    inner = Cells(cells.data, cells.bounds.take(likely, axis=0))
    if not _are_in_quotes(inner).all():
        inner = inner.trimmed()
    is_quoted = _are_in_quotes(inner) & (inner.lengths > 1)
    cells.starts[likely[is_quoted]] = inner.starts[is_quoted] + 1
    cells.ends[likely[is_quoted]] = inner.ends[is_quoted] - 1


def _are_in_quotes(cells: Cells) -> Mask:
    return (cells.first_bytes == QUOTE) & (cells.last_bytes == QUOTE)


def _unpaired(quotes: Indices) -> Indices:
    """A pair of quotes changes nothing, so a run counts as its first quote, or as none if it is even."""
    follows_quote = quotes[1:] == quotes[:-1] + 1
    if not follows_quote.any():
        return quotes
    run_starts = np.flatnonzero(np.append(True, ~follows_quote))
    run_lengths = np.diff(run_starts, append=len(quotes))
    return quotes[run_starts[run_lengths % 2 == 1]]


def _starts_cell(data: Bytes, positions: Indices, separator: Separator) -> Mask:
    before = positions - 1
    if SPACE not in separator.marks:
        before = past_spaces(data, before, -1)
    is_boundary = np.zeros(256, bool)
    is_boundary[[LF, CR, *separator.marks]] = True
    return is_boundary.take(data.take(before)) | (before < 0)
