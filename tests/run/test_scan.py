"""What is not a sample is judged by the values as they were read, before any step."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import close, explain, export, measured, run, svd

import pcacli
from pcacli.steps import TRANSFORMS

FRAME = measured(40)


def ending_with(last_row):
    return pd.concat([FRAME.assign(name="s"), last_row.to_frame().T.assign(name="Total")])


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_a_total_row_is_refused_under_any_transform(transform):
    table = ending_with(FRAME.sum())
    content = Path(export("t.csv", table)).read_bytes()
    export("shards/1.csv", table[:10])
    export("shards/2.csv", table[10:])
    for source, place in [("t.csv", "line 42"), ("-", "line 42"), ("shards --combine", "2.csv, line 32")]:
        errors = run(f"explain {source} --transform {transform}", stdin=content, code=1).errors
        assert f"{place}: this row is the total" in errors
    with pytest.raises(pcacli.PcaError, match="total of those above"):
        pcacli.fit(table, transform=transform)


@pytest.mark.parametrize("source", ["t.csv", "-"])
def test_a_sample_that_is_only_called_total_stays(source):
    table = ending_with(FRAME.mean() + 1)
    content = Path(export("t.csv", table)).read_bytes()
    scores = run(f"reduce {source} -k 2 --transform log1p", stdin=content).scores
    close(scores, svd(np.log1p(table.iloc[:, :4])).scores[:, :2])


def test_a_row_counter_is_seen_under_a_transform():
    (pitfall,) = explain("--transform log1p", export("t.csv", FRAME.assign(n=range(40))))["pitfalls"]
    assert "'n' goes up by one" in pitfall
