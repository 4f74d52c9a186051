"""Several files as one data set."""

import pandas as pd
import pytest
from support import BASE, close, files, put, run, shards


def test_shards_equal_the_whole():
    oracle = shards()
    result = run("reduce shards --combine -k 3")
    assert list(result.table["id"]) == list(range(500))
    close(result.scores, oracle.scores[:, :3], 1e-9)
    run("reduce shards --combine -k 3 --out-dir out")
    assert files("out") == files("shards")
    close(pd.read_csv("out/3.csv").iloc[:, 1:], oracle.scores[201:, :3], 1e-9)


def test_a_column_empty_in_one_shard_is_missing_there():
    result = run("explain --combine --format json", put("a.csv", "x,y / 1, / 2,"), put("b.csv", BASE)).json
    assert (result["rows"], result["rows_used"], result["columns"]) == (6, 4, ["x", "y"])


@pytest.mark.parametrize(("other", "words"), [("x,z / 1,2", "lacks y and adds z"), ("x,y / 1,two", "line 2")])
def test_a_shard_that_does_not_fit_is_named(other, words):
    errors = run("reduce --combine", put("a.csv", BASE), put("odd.csv", other), code=1).errors
    assert "odd.csv" in errors and words in errors


def test_files_of_unknown_suffixes_are_named():
    for name in ("a.csv", "b.csv", "c.csv.1", "part-00003", "_SUCCESS", "notes.md"):
        put(f"in/{name}", BASE)
    (warning,) = run("reduce in --combine -q").errors.splitlines()
    assert warning.endswith("in/c.csv.1, in/part-00003")
