"""A block keeps each row's label, line and weight with its values."""

import numpy as np
import pyarrow as pa
import pytest

from pcacli.data.block import Block
from pcacli.steps.missing_exclude import ExcludeIncomplete


@pytest.mark.parametrize("kind", [pa.string(), pa.string_view()], ids=str)
@pytest.mark.parametrize("lines", [range(5, 8), np.array([5, 6, 7])], ids=["range", "array"])
def test_rows_that_are_taken_keep_all_that_is_theirs(kind, lines):
    values = np.array([[1, 2], [3, np.nan], [5, 6]])
    block = Block(values, ("x", "y"), (pa.array(["a", "b", "c"], kind),), "t.csv", lines)
    taken = ExcludeIncomplete().apply(block).take_rows(np.array([2, 1]))
    assert taken.labels[0].to_pylist() == ["c", "b"]
    assert taken.weights.tolist() == [1, 0]
    assert taken.gaps.tolist() == [[False, False], [False, True]]
    assert taken.fitted_values.tolist() == [[5, 6]]
    assert str(taken.error("odd", "", row=1, column=1)) == "t.csv, line 6, column 'y': odd"
