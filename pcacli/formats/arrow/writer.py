"""Results to an Arrow file, uncompressed: scores hardly pack, and any reader can then map it."""

from collections.abc import Iterable, Sequence
from typing import IO

import pyarrow as pa
from pyarrow import ipc

from pcacli.data import arrow
from pcacli.data.result import Result, as_table
from pcacli.formats.format import RowWriter
from pcacli.formats.row_groups import row_groups


class Writer(RowWriter):
    holds_vectors = True

    def encode(self, result: Result) -> Result:
        return result._replace(labels=[_without_dictionary(label) for label in result.labels])

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[Result]) -> None:
        tables = (as_table(group, names).combine_chunks() for group in row_groups(encoded))
        table = next(tables, None)
        schema = pa.schema([(name, pa.null()) for name in names]) if table is None else table.schema
        with ipc.new_file(stream, schema) as writer:
            while table is not None:
                writer.write_table(table)
                table = next(tables, None)


def _without_dictionary(label: pa.Array) -> pa.Array:
    """A file has one dictionary for a column, but each block may bring its own."""
    if pa.types.is_dictionary(label.type):
        return arrow.decoded(label)
    return arrow.as_text(label) if "dictionary<" in str(label.type) else label
