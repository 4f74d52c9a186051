"""Limits, causes and the verdict."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import BASE, close, explain, export, low_rank, measured, put, run, save, svd

import pcacli

TRAIN = "a,b,c / 1,2,2 / 2,3,1 / 3,5,4 / 4,4,5 / 5,7,5 / 6,6,8 / 7,9,7 / 8,8,9"


NEW = "a,b,c / 5,6,5 / 15,16,17 / 4,9,1"


def test_a_point_off_the_line():
    put("t.csv", "x,y / 1,3 / 2,6 / 14,52 / 0,0 / 19,57 / 6,18")
    close(
        run("check t.csv -k 1 --scale none").table["spe"],
        [0.000689, 0.003463, 3.333933, 0.012395, 2.266259, 0.159375],
    )
    close(run("check t.csv -k 1").table["spe"].nlargest(2), [0.032439, 0.018067])


def test_training_rows_and_new_rows():
    trained = run("check -k 1 --scale none --save-model m", put("t.csv", TRAIN))
    close(
        trained.table["t2"], [1.826644, 1.541777, 0.179353, 0.073228, 0.054809, 0.460972, 1.076817, 1.786401]
    )
    close(
        trained.table["spe"], [0.472528, 0.992585, 0.447584, 1.160906, 1.501652, 2.237591, 2.094404, 0.467028]
    )
    assert (
        set(trained.cells["outlier"]) == {"false"}
        and "4.26377" in trained.errors
        and "7.9667" in trained.errors
    )

    new = run("check --model m", put("new.csv", NEW), code=3)
    close(new.table[["t2", "spe"]], [[0.012026, 0.293138], [19.532233, 0.167295], [0.053938, 28.517775]])
    assert list(new.cells["outlier"]) == ["false", "true", "true"] and "13.77718" in new.errors
    close(
        run("check --model m", put("one.csv", "a,b,c / 4,9,1"), code=3).table[["t2", "spe"]],
        new.table[["t2", "spe"]][2:],
    )
    assert "check failed" in run("check new.csv --model m -q", code=3).errors
    run("check new.csv --model m --max-share 70%")


@pytest.mark.parametrize("ddof", [0, 1])
def test_without_a_baseline_flags_and_causes_follow_the_formulas_whatever_the_divisor(ddof):
    values, n, k = low_rank(400, 7, 3, noise=1), 100, 2
    train, new = values[:n], values[n:]
    run(f"reduce -k {k} --ddof {ddof} --save-model m", save("t.csv", train))
    Path("m").write_text(json.dumps(json.loads(Path("m").read_text()) | {"baseline": None}))
    result = run("check --model m --level 0.9", save("new.csv", new)).table

    eigenvalues, components, _ = svd(train)
    axes, rest, z = components[:k].T, eigenvalues[k:], (new - train.mean(axis=0)) / train.std(axis=0, ddof=1)
    t2_limit = k * (n**2 - 1) / (n * (n - k)) * stats.f.ppf(0.9, k, n - k)
    spe_limit = rest @ rest / rest.sum() * stats.chi2.ppf(0.9, rest.sum() ** 2 / (rest @ rest))
    within, off = axes / eigenvalues[:k] @ axes.T / t2_limit, (np.eye(7) - axes @ axes.T) / spe_limit
    assert list(result["cause"]) == [f"c{column}" for column in (z * (z @ (within + off))).argmax(axis=1)]
    if ddof:
        assert list(result["outlier"]) == list(
            ((z @ within * z).sum(axis=1) > 1) | ((z @ off * z).sum(axis=1) > 1)
        )
    else:
        run(f"reduce t.csv -k {k} --save-model m1")
        Path("m1").write_text(json.dumps(json.loads(Path("m1").read_text()) | {"baseline": None}))
        assert list(result["outlier"]) == list(run("check new.csv --model m1 --level 0.9").table["outlier"])


def test_a_rescaled_column_fails_the_gate_and_is_named():
    values = low_rank(600, 8, 3) + 5
    run("reduce --save-model m", save("t.csv", values[:300]))
    run("check --model m", save("same.csv", values[300:]))
    failed = run(
        "check --model m", save("new.csv", values[300:] * np.where(np.arange(8) == 5, 10, 1)), code=3
    )
    assert failed.table["cause"].mode()[0] == "c5" and "'c5'" in failed.errors


def test_where_k_is_the_rank_only_rounding_is_allowed():
    a, b = np.random.default_rng(0).normal(size=(2, 60)) + 1e4
    assert (
        not run("check -k 3 --level 0.99999 --save-model m", save("t.csv", np.c_[a, b, a + b]))
        .table["outlier"]
        .any()
    )
    new = np.c_[a, b, a + b][:4]
    new[1, 2] += 1e-4
    result = run("check --model m --level 0.99999", save("new.csv", new), code=3)
    assert list(result.table["outlier"]) == [False, True, False, False]


def test_a_column_that_was_constant_and_is_not():
    values = np.c_[low_rank(50, 4, 2), np.full(50, 0.001)]
    run("reduce -k 2 --save-model m", save("t.csv", values))
    values[:, 4] = 0.002
    result = run("check --model m", save("new.csv", values), code=3).table
    assert result["outlier"].all() and set(result["cause"]) == {"c4"}


def test_too_few_rows_and_incomplete_rows():
    assert "too few" in run("check -k 2", put("t.csv", "x,y / 1,2 / 2,1 / 5,5"), code=1).errors
    assert run("check -k 1", put("t.csv", f"{BASE} / 1,")).text.endswith("\n,,,\n")


FRAME = measured(300)


@pytest.mark.parametrize("missing", ["mean", "impute"])
def test_check_counts_gaps_before_filling_them(missing):
    pcacli.fit(FRAME, 2, missing=missing, save_model="m.json")
    for frame in (FRAME * np.nan, FRAME.assign(c2=np.nan)):
        export("t.csv", frame.assign(name="x"))
        assert "missing values" in run("check t.csv --model m.json", code=1).errors
    third_flagged = pd.concat([FRAME[:60], FRAME[:30] * [99, 1, 1, 1], FRAME[:80] * np.nan])
    run("check --model m.json", export("t.csv", third_flagged.assign(name="x")), code=3)


def test_a_row_with_no_values_is_not_judged():
    model = pcacli.fit(FRAME, 2, missing="mean")
    with pytest.warns(pcacli.PcaWarning, match="2 rows with no values"):
        verdicts = model.check(pd.concat([FRAME[:3], FRAME[:2] * np.nan]))
    assert list(verdicts.isna().all(axis=1)) == [False] * 3 + [True] * 2


def test_gaps_that_the_fit_had_too_do_not_fail_a_check():
    frame = measured(400, 30).mask(np.random.default_rng(0).random((400, 30)) < 0.1)
    run("reduce -k 2 --missing impute --save-model m.json", export("fitted.csv", frame[:200]))
    assert explain("--model m.json", export("new.csv", frame[200:]))["rows_used"] == 200
    run("check new.csv --model m.json")
