"""What a command makes of a block, ready for a format to write."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.lists import as_lists
from pcacli.data.vector import Vector
from pcacli.pca.arrays import Floats


class Result(NamedTuple):
    """Some rows of an output: labels, then numbers, then any further columns."""

    labels: Sequence[pa.Array]
    values: Floats
    further: Sequence[pa.Array] = ()

    def with_numbers_as(self, vector: Vector) -> Result:
        """All in one column of lists."""
        return Result(self.labels, self.values[:, :0], (as_lists(self.values, vector.fixed_size),))


def as_table(results: Sequence[Result], names: Sequence[str]) -> pa.Table:
    return pa.Table.from_arrays(as_columns(results), list(names))


def as_columns(results: Sequence[Result]) -> list[pa.Array]:
    """With nulls for the gaps."""
    by_column = np.concatenate([result.values.T for result in results], axis=1)
    numbers = map(arrow.from_numpy, by_column, ~np.isnan(by_column), strict=True)
    labels = zip(*(result.labels for result in results), strict=True)
    further = zip(*(result.further for result in results), strict=True)
    return [*map(pa.chunked_array, labels), *numbers, *map(pa.chunked_array, further)]
