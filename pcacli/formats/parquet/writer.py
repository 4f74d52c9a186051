"""Results to a Parquet file."""

from collections.abc import Iterable, Sequence
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from pcacli.data.result import Result, as_table
from pcacli.formats.format import RowWriter
from pcacli.formats.row_groups import row_groups


class Writer(RowWriter):
    holds_vectors = True

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[Result]) -> None:
        tables = (as_table(group, names) for group in row_groups(encoded))
        table = next(tables, None)
        schema = pa.schema([(name, pa.null()) for name in names]) if table is None else table.schema
        # A name stands for no column of lists, so vectors are spared packing that would gain nothing.
        plain = schema.names
        settings = {"compression": dict.fromkeys(plain, "snappy"), "write_statistics": plain}
        with pq.ParquetWriter(stream, schema, use_dictionary=False, **settings) as writer:
            while table is not None:
                writer.write_table(table)
                table = next(tables, None)
