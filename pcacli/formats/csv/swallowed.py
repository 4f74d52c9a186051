"""Tell a quoted label that spans lines from rows that lie between two stray quotes."""

from collections.abc import Collection

import numpy as np
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.kinds import Kind, classify, is_text
from pcacli.errors import PcaError
from pcacli.formats.csv.records import Records, split
from pcacli.formats.csv.separator import Separator
from pcacli.pca.arrays import Indices, Mask

_HINT = (
    "if this file's quotes are only text, such as inch or ditto marks, give --no-quotes; "
    "if one cell really holds these lines, give --quotes"
)


def refuse_swallowed_rows(
    records: Records, separator: Separator, numeric: Mask, widths: Collection[int], first_line: int
) -> None:
    """`numeric` marks the columns of numbers, and a row has any of `widths` fields."""
    if separator.quotes is not None or not len(records.spanning):
        return
    owners = records.firsts.searchsorted(records.spanning, side="right") - 1  # the records that they are in
    texts = _in_their_rows(records, owners, separator)
    lines = split(texts.data.tobytes(), separator._replace(quotes=False))
    cell_of_line = texts.starts.searchsorted(lines.offsets, side="right") - 1
    is_full = np.isin(lines.fields, list(widths))

    def per_cell(chosen: Mask) -> Indices:
        return np.bincount(cell_of_line[chosen], minlength=len(owners))

    line_counts = per_cell(np.ones_like(is_full))
    is_likely = (per_cell(is_full) >= 2) & (3 * per_cell(is_full) > 2 * line_counts)
    if not is_likely.any():
        return
    grid = np.minimum(lines.firsts[:, None] + np.flatnonzero(numeric), len(lines.cells.bounds) - 1)
    kinds = classify(lines.cells)[grid]
    is_row = is_full & ~is_text(kinds).any(axis=1)
    has_numbers = is_row & (kinds >= Kind.NEARLY).any(axis=1)
    swallows = is_likely & (per_cell(is_row) >= 2) & (per_cell(has_numbers) > 0)
    if swallows.any():
        cell = int(swallows.argmax())
        message = f"a quote opens here and takes in {line_counts[cell]:,} lines that look like rows"
        raise PcaError(message, _HINT, line=first_line + int(records.lines[owners[cell]]))


def _in_their_rows(records: Records, owners: Indices, separator: Separator) -> Cells:
    """Each cell that spans lines, without quotes, and with a gap in place of each other cell of its row."""
    before = records.spanning - records.firsts[owners]
    after = records.fields[owners] - before - 1
    mark = separator.marks[:1].decode()
    leading, trailing = arrow.strings([f"-{mark}", f"{mark}-"])
    return Cells.of(
        pc.binary_join_element_wise(
            pc.binary_repeat(leading, arrow.from_numpy(before)),
            pc.replace_substring(records.cells[records.spanning].strings(), '"', ""),
            pc.binary_repeat(trailing, arrow.from_numpy(after)),
            arrow.EMPTY,
        )
    )
