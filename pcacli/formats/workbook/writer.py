"""Parquet, .npy and xlsx."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import IO, Any

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.errors import PcaError
from pcacli.formats.format import Output
from pcacli.pca.rows import Floats
from pcacli.system.spool import using_temporary_space

_GROUP_CELLS, _LEAST_GROUP_ROWS = 1 << 21, 500
_SHEET_LIMITS = "1,048,576 rows, 16,384 columns and 32,767 characters in a cell"


def as_table(blocks: Sequence[Output], names: Sequence[str]) -> pa.Table:
    return pa.Table.from_arrays(_columns(blocks), list(names))


def _columns(blocks: Sequence[Output]) -> list[pa.Array]:
    values = np.concatenate([block.values.T for block in blocks], axis=1)
    numbers = map(arrow.from_numpy, values, ~np.isnan(values))
    labels = zip(*(block.labels for block in blocks), strict=True)
    further = zip(*(block.further for block in blocks), strict=True)
    return [*map(pa.chunked_array, labels), *numbers, *map(pa.chunked_array, further)]


class Parquet:
    holds_labels = True

    def encode(self, rows: Output) -> Output:
        return rows

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[Output]) -> None:
        import pyarrow.parquet as pq

        tables = (as_table(group, names) for group in _row_groups(encoded))
        first = next(tables, None)
        schema = pa.schema([(name, pa.null()) for name in names]) if first is None else first.schema
        with pq.ParquetWriter(stream, schema, use_dictionary=False) as writer:
            for table in chain([] if first is None else [first], tables):
                writer.write_table(table)


def _row_groups(blocks: Iterable[Output]) -> Iterator[list[Output]]:
    """Each group costs something for each column, so that of a wide table is larger."""
    group, rows = [], 0
    for block in blocks:
        group.append(block)
        rows += len(block.values)
        if rows >= max(_GROUP_CELLS // (block.values.shape[1] + 2 * len(block.labels)), _LEAST_GROUP_ROWS):
            yield group
            group, rows = [], 0
    if group:
        yield group


class Npy:
    holds_labels = False

    def encode(self, rows: Output) -> Floats:
        return np.ascontiguousarray(rows.values, "<f8")

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[Floats]) -> None:
        shape = (0, 0)
        with tempfile.SpooledTemporaryFile(32 << 20) as body:  # the header needs the count of rows
            for values in encoded:
                shape = (shape[0] + len(values), values.shape[1])
                with using_temporary_space():
                    body.write(values.tobytes())
            np.lib.format.write_array_header_1_0(
                stream, {"descr": "<f8", "fortran_order": False, "shape": shape}
            )
            body.seek(0)
            shutil.copyfileobj(body, stream, 1 << 20)


class Workbook:
    holds_labels = True

    def encode(self, rows: Output) -> list[tuple[Any, ...]]:
        plain = Output([arrow.as_text(label) for label in rows.labels], rows.values, rows.further)
        return list(zip(*(column.to_pylist() for column in _columns([plain])), strict=True))

    def write(
        self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[list[tuple[Any, ...]]]
    ) -> None:
        import xlsxwriter

        with tempfile.TemporaryDirectory() as scratch:
            path = f"{scratch}/book.xlsx"
            book = xlsxwriter.Workbook(
                path, {"constant_memory": True, "tmpdir": scratch, "nan_inf_to_errors": True}
            )
            book.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes on every run
            sheet = book.add_worksheet()
            sheet.add_write_handler(
                str, lambda sheet, *cell: sheet.write_string(*cell)
            )  # never a formula or link
            for number, row in enumerate(chain([names], chain.from_iterable(encoded))):
                if sheet.write_row(
                    number, 0, row if any(cell is not None for cell in row) else ["NA"] * len(row)
                ):
                    raise PcaError(f"a sheet holds at most {_SHEET_LIMITS}", "write .csv or .parquet instead")
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                with using_temporary_space():
                    raise error.args[0] from error
            with open(path, "rb") as packed:
                shutil.copyfileobj(packed, stream)
