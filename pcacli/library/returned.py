"""A product of the rows as a value for Python, of the kind that the caller gave."""

import sys
from typing import Any

import numpy as np
import pyarrow as pa

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.data.result import Result, as_table
from pcacli.data.tally import Tally
from pcacli.errors import PcaError
from pcacli.library.given import Data, is_of_pandas, paths_in
from pcacli.options import WriteOptions
from pcacli.pca.arrays import Indices
from pcacli.run.form import Form
from pcacli.run.products import Product


def collect(rows: Dataset, product: Product, like: Data, options: WriteOptions) -> tuple[Any, Tally]:
    form = Form.of(product, rows, options, holds_vectors=bool(rows.source.vectors))

    def make(block: Block) -> tuple[tuple[Result, Indices | range], Tally]:
        result, tally = form.make(block)
        return (result, block.lines), tally

    if product.takes_sparse:
        rows = rows.as_sparse()
    total = Tally()
    results = []
    lines = []
    for result, own_lines in rows.map_counting(make, total, "projecting"):
        results.append(result)
        lines.append(own_lines)
    if not results:
        raise PcaError("there are no rows")
    if is_of_pandas(like) and rows.source.transposition is None and total.row_count < len(like):
        like = like.iloc[np.concatenate(lines) - 1]  # without the rows that were dropped
    return _in_kind(results, rows, form, like), total


def _in_kind(results: list[Result], rows: Dataset, form: Form, given: Data) -> Any:
    """Paths give a DataFrame, and so does an array where the result is more than numbers."""
    names = form.names([])
    library, _, _ = type(given).__module__.partition(".")
    if library == "pyarrow":
        table = as_table(results, names)
        return table.combine_chunks().to_batches()[0] if isinstance(given, pa.RecordBatch) else table
    if library == "polars":
        return sys.modules["polars"].from_arrow(as_table(results, names))
    is_array = not (is_of_pandas(given) or paths_in(given) or hasattr(given, "columns"))
    if is_array and not form.product.text_names:
        return np.concatenate([result.values for result in results])
    from pcacli.library.frames import to_frame

    has_the_same_rows = is_of_pandas(given) and rows.source.transposition is None
    return to_frame(results, rows, names, given if has_the_same_rows else None)
