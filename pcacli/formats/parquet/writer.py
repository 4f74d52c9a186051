"""Results to a Parquet file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from pcacli.data.result import Result, as_table
from pcacli.formats.format import RowWriter

_GROUP_CELLS = 1 << 21
_LEAST_GROUP_ROWS = 500


class Writer(RowWriter):
    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[Result]) -> None:
        tables = (as_table(group, names) for group in _row_groups(encoded))
        table = next(tables, None)
        schema = pa.schema([(name, pa.null()) for name in names]) if table is None else table.schema
        with pq.ParquetWriter(stream, schema, use_dictionary=False) as writer:
            while table is not None:
                writer.write_table(table)
                table = next(tables, None)


def _row_groups(results: Iterable[Result]) -> Iterator[list[Result]]:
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
