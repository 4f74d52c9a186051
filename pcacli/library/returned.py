"""A product of the rows as a value for Python, of the kind that the caller gave."""

import sys
from typing import Any

import numpy as np

from pcacli.data.dataset import Dataset
from pcacli.data.names import beside_labels
from pcacli.data.tally import Tally
from pcacli.errors import PcaError
from pcacli.formats.workbook.writer import as_table
from pcacli.run.paths import paths_in
from pcacli.run.products import Product


def returned(given: Any, data: Dataset, product: Product) -> tuple[Any, Tally]:
    """Paths give a DataFrame, and so does an array where the result is more than numbers."""
    total, outputs = Tally(), []
    for output, tally in data.map(product.make, "projecting"):
        total.add(tally)
        outputs.append(output)
    if not outputs:
        raise PcaError("there are no rows")
    library = type(given).__module__.partition(".")[0]
    if library in ("pyarrow", "polars"):
        table = as_table(outputs, beside_labels(data.roles.labels, product.names, []))
        return (sys.modules["polars"].from_arrow(table) if library == "polars" else table), total
    is_frame = hasattr(given, "iloc")
    is_array = not (is_frame or paths_in(given) or hasattr(given, "columns"))
    if is_array and not outputs[0].further:
        return np.concatenate([output.values for output in outputs]), total
    from pcacli.library.frames import to_frame

    aligned = is_frame and data.source.names_tell_roles  # not transposed
    return to_frame(outputs, data.roles, product.names, given if aligned else None), total
