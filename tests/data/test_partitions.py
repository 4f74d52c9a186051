"""A partitioned Parquet folder."""

from glob import glob

import pandas as pd
import pytest
from support import close, explain, measured, run, svd

import pcacli

FRAME = measured(80).assign(site=["a/b"] * 40 + ["c"] * 40, lot=([7] * 20 + [8] * 20) * 2)
SCORES = svd(FRAME.iloc[:, :4]).scores[:, :2]


@pytest.fixture(autouse=True)
def folder():
    FRAME.to_parquet("t", partition_cols=["site", "lot"], index=False)


@pytest.mark.parametrize("by_file", [False, True])
def test_its_keys_are_labels(by_file):
    done = run("reduce --combine -k 2", *(sorted(glob("t/*/*/*")) if by_file else ["t"]))
    assert done.table[["site", "lot"]].values.tolist() == FRAME[["site", "lot"]].values.tolist()
    close(done.scores, SCORES)


def test_keys_serve_as_any_label():
    assert set(explain("t --combine --supplementary site")["associations"]) == {"site"}
    assert len(run("reduce t --combine --exclude-rows c --exclude lot").table) == 40
    assert pcacli.fit("t", 2).labels == ("site", "lot")


def test_a_folder_of_outputs_is_partitioned_alike():
    run("reduce t --combine -k 2 --out-dir out --to parquet")
    scores = pd.read_parquet("out")
    assert scores["site"].tolist() == FRAME["site"].tolist()
    close(scores[["PC1", "PC2"]], SCORES)
