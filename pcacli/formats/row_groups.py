"""Blocks gathered into the larger groups that Parquet and Arrow files hold."""

from collections.abc import Iterable, Iterator

from pcacli.data.result import Result

_GROUP_CELLS = 1 << 21
_LEAST_GROUP_ROWS = 500


def row_groups(results: Iterable[Result]) -> Iterator[list[Result]]:
    """Each group costs something for each column, so that of a wide table has more cells."""
    group = []
    rows = 0
    for result in results:
        group.append(result)
        rows += len(result.values)
        row_cells = result.values.shape[1] + 2 * len(result.labels)
        if rows >= max(_GROUP_CELLS // row_cells, _LEAST_GROUP_ROWS):
            yield group
            group = []
            rows = 0
    if group:
        yield group
