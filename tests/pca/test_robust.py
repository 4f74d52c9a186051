"""Outliers that lie together hide from a plain fit, and not from a robust one."""

import numpy as np
import pandas as pd
import pytest
from support import close, explain, export, low_rank, run, svd

import pcacli


def spectra(seed, outliers=6, rows=40):
    random = np.random.default_rng(seed)
    bands = np.exp(-(((np.linspace(0, 1, 150) - np.array([[0.2], [0.5], [0.8], [0.65]])) / 0.08) ** 2))
    amounts = random.normal([1, 1, 1, 0], [0.3, 0.2, 0.1, 0], (rows, 4))
    amounts[:outliers] = random.normal([1, 1, 1, 1], 0.02, (outliers, 4))
    return pd.DataFrame(amounts @ bands + 0.01 * random.normal(size=(rows, 150))).add_prefix("c")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", ["-k 3", "-k 3 --scale none", "--scale none"])
def test_a_tight_group_is_unmasked(seed, options):
    export("t.csv", spectra(seed))
    assert not run(f"check t.csv {options}").table["outlier"][:6].any()
    flagged = run(f"check t.csv {options} --robust").table["outlier"]
    assert flagged[:6].all() and flagged[6:].sum() <= 2


def test_the_fit_is_that_of_the_majority_from_shards_and_once_saved():
    frame = spectra(0, outliers=50, rows=200)
    export("shards/1.csv", frame[:70])
    export("shards/2.csv", frame[70:])
    result = run("reduce shards --combine -k 3 --scale none --robust --save-model m.json")
    assert "150 used of 200" in result.errors and "without 50 rows" in result.errors
    close(result.scores[50:], svd(frame[50:], "none").scores[:, :3])
    close(run("reduce --model m.json", export("t.csv", frame)).scores, result.scores)
    assert explain("t.csv -k 3 --scale none --robust --plot p.png")["rows_used"] == 150
    assert pcacli.load("m.json").check(frame)["outlier"][:50].all()
    assert pcacli.load("m.json").verdict(spectra(1, outliers=0, rows=200)).passed


def test_a_long_table_with_a_fifth_of_outliers():
    values = low_rank(60_000, 6, 2)
    clean = svd(values[12_000:])
    values[:12_000] = values[:12_000] / 20 + [9, -9, 9, -9, 9, -9]
    close(pcacli.fit(values, 2, robust=True).components, clean.components[:2], 2e-3)


def test_clean_rows_and_a_rare_flag_are_left_alone():
    values = np.c_[low_rank(500, 5, 2), np.arange(500) % 10 == 0]
    assert pcacli.fit(values, robust=True).rows_used >= 495


def test_too_few_rows():
    with pytest.raises(pcacli.PcaError, match="needs 8"):
        pcacli.fit(low_rank(7, 3, 2), robust=True)
