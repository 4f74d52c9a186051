"""Blocks gathered into the larger groups that Parquet and Arrow files hold."""

from collections.abc import Iterable, Iterator

from pcacli.data.result import Result

_GROUP_CELLS = 1 << 21
_LEAST_GROUP_ROWS = 500


def row_groups(results: Iterable[Result]) -> Iterator[list[Result]]:
    """Each group costs something for each column, so that of a wide table has more cells."""
    group = []
    rows = 0
    cells = 0
    for result in results:
        group.append(result)
        rows += len(result.values)
        cells += result.values.size + 2 * len(result.labels) * len(result.values)
        cells += sum(column.nbytes for column in result.further) // 8
        if cells >= _GROUP_CELLS and rows >= _LEAST_GROUP_ROWS:
            yield group
            group = []
            cells = 0
            rows = 0
    if group:
        yield group
