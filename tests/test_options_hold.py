"""Options do what they say, in every command."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import SAMPLES, close, explain, export, files, measured, put, run, shell, svd

import pcacli
from pcacli.pca import impute

FRAME = measured(300)


def with_gap():
    frame = FRAME.copy()
    frame.iloc[3, 1] = np.nan
    return frame


@pytest.mark.parametrize(
    "line",
    [
        *(f"reduce t.csv -o o.{suffix}" for suffix in ["sas7bdat", "json", "FEATHER", "zip", "h5", "pcai"]),
        "reduce t.csv -o o.parquet.gz",
        "reduce t.csv --out-dir o --to ods",
        "reduce t.csv --save-model m.pkl",
        "check t.csv -o o.png",
        "explain t.csv -o o.xlsx",
        "explain t.csv -o o.html",
        "explain t.csv --format json -o o.csv",
        "explain t.csv --report o.pdf",
        *(f"compress-image p.png -o o.{suffix}" for suffix in ["csv", "png.gz", "pbm", "pfm"]),
    ],
)
def test_a_suffix_that_cannot_be_honoured_is_refused(line):
    export("t.csv", FRAME), put("p.png", (SAMPLES / "camera.png").read_bytes())
    run(line, code=2)
    assert files() == ["p.png", "t.csv"]


def test_suffixes_are_honoured():
    oracle = svd(FRAME)
    run("explain -o E.TSV --save-model m.json.gz --report r.html.gz", export("t.csv", FRAME))
    close(pd.read_csv("E.TSV", sep="\t")["eigenvalue"], oracle.eigenvalues)
    assert gzip.decompress(Path("r.html.gz").read_bytes()).lower().startswith(b"<!doctype html")
    run("explain t.csv -o e.json.gz")
    close(json.loads(gzip.decompress(Path("e.json.gz").read_bytes()))["eigenvalues"], oracle.eigenvalues)
    run("reduce t.csv --model m.json.gz -k 1 --reconstruct -o s.psv")
    assert list(pd.read_csv("s.psv", sep="|")) == list(FRAME)


def test_explain_saves_the_model_that_it_was_given():
    run("reduce -k 3 --save-model m.json", export("t.csv", FRAME))
    run("explain --model m.json -k 1 --save-model small.json")
    close(pcacli.load("small.json").components, svd(FRAME).components[:1])


@pytest.mark.parametrize("command", ["reduce", "check", "explain", "explain --plot p.png"])
@pytest.mark.parametrize("how", ["--missing error", "--model m.json --missing error", "--model strict.json"])
def test_missing_error_holds(command, how):
    pcacli.fit(FRAME, 2, save_model="m.json"), pcacli.fit(FRAME, 2, missing="error", save_model="strict.json")
    assert "line 5, column 'c1'" in run(f"{command} {how}", export("t.csv", with_gap()), code=1).errors


def test_missing_error_holds_for_columns_that_top_leaves_out():
    scale = [9, 0.001, 9, 9]
    with pytest.raises(pcacli.PcaError, match="c1"):
        pcacli.fit(with_gap() * scale, top=2, missing="error")
    model = pcacli.fit(FRAME * scale, top=2, transform="snv", missing="error")
    assert "c1" not in model.columns
    with pytest.raises(pcacli.PcaError, match="c1"):
        model.project(with_gap() * scale)


def test_missing_error_holds_for_scores():
    run("reduce -k 2 --save-model m.json -o s.csv", export("t.csv", with_gap()))
    assert "line 5" in run("reconstruct s.csv --model m.json --missing error", code=1).errors
    run("reconstruct s.csv --model m.json --missing mean", code=2)


def test_an_imputation_says_when_it_has_not_converged(monkeypatch):
    assert not any("converged" in note for note in pcacli.fit(with_gap(), 2, missing="impute").notes)
    monkeypatch.setattr(impute, "MOST_ROUNDS", 1)
    with pytest.warns(pcacli.PcaWarning, match="not converged"):
        pcacli.fit(with_gap(), 2, missing="impute")


@pytest.mark.parametrize("reader", ["| head -1", "2>&1 | head -1", "| true", "2>&-"])
def test_the_verdict_comes_through_a_closed_pipe(reader):
    frame = measured(60_000)
    pcacli.fit(frame, 2, save_model="m.json")
    export("good.csv", frame), export("bad.csv", pd.concat([frame[:30_000], frame[30_000:] * [99, 1, 1, 1]]))
    assert shell(f"pcacli check good.csv --model m.json {reader}") == 0
    assert shell(f"pcacli check bad.csv --model m.json {reader}") == 3


def test_a_failure_in_a_batch_comes_through_a_closed_pipe():
    export("in/a.csv", FRAME), put("in/z.csv", "x,y / 1,2 / 3")
    assert shell("pcacli explain in 2>&1 | true") == 1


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
