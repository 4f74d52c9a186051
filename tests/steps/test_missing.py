"""The four ways with gaps."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import BASE, BASE_SCORES, close, explain, export, low_rank, measured, put, run, save, svd

import pcacli
from pcacli.pca import impute


def with_gaps(rows=300, columns=20, share=0.15):
    truth = low_rank(rows, columns, 4)
    hidden = np.random.default_rng(1).random(truth.shape) < share
    return truth, hidden, np.where(hidden, np.nan, truth)


def test_mean():
    _, hidden, values = with_gaps()
    filled = np.where(hidden, np.nanmean(values, axis=0), values)
    result = run("reduce --missing mean -k 3 --save-model m", save("t.csv", values))
    close(result.scores, svd(filled).scores[:, :3])
    close(run("reduce --model m", save("few.csv", values[:5])).scores, result.scores[:5])


@pytest.mark.parametrize("size", ["-k 4", ""])
@pytest.mark.parametrize("shape", [(300, 20), (40, 200)])
def test_impute_recovers_hidden_cells_better_than_the_mean(size, shape):
    truth, hidden, values = with_gaps(*shape)
    rebuilt = run(
        f"reduce --missing impute {size} --reconstruct --save-model m", save("t.csv", values)
    ).table.to_numpy()
    by_mean = run(f"reduce t.csv --missing mean {size} --reconstruct").table.to_numpy()
    assert np.linalg.norm((rebuilt - truth)[hidden]) < 0.7 * np.linalg.norm((by_mean - truth)[hidden])
    close(run("reduce --model m --reconstruct", save("few.csv", values[:5])).table, rebuilt[:5], 1e-9)


@pytest.mark.parametrize("shape, share, k", [((80, 8), 0.15, 2), ((60, 12), 0.2, 6), ((20, 60), 0.3, 6)])
def test_impute_ends_where_the_plain_iteration_does(shape, share, k):
    """With more components than there are, plain rounds creep for hundreds of rounds."""
    _, hidden, values = with_gaps(*shape, share)
    rank = min(len(values) - 1, shape[1])
    filled = np.where(hidden, np.nanmean(values, axis=0), values)
    for _ in range(2000):
        eigenvalues, components, scores = svd(filled)
        shrunk = scores[:, :k] * (1 - eigenvalues[k:rank].mean() / eigenvalues[:k]) @ components[:k]
        filled = np.where(hidden, shrunk * filled.std(axis=0, ddof=1) + filled.mean(axis=0), values)
    close(
        pcacli.fit(values, k, missing="impute").project(values),
        svd(filled).scores[:, :k],
        1e-4 if k == 2 else 5e-4,
    )


def test_refusals():
    assert "line 6, column 'y'" in run("reduce --missing error", put("t.csv", f"{BASE} / 1,"), code=1).errors
    assert "--missing" in run("reduce", save("t.csv", with_gaps()[2]), code=1).errors
    assert explain("--missing error", put("t.csv", "x,e,y / 1,,2 / 3,,1"))["columns"] == ["x", "y"]


@pytest.mark.parametrize("k", [1, 2])
@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "npy"])
def test_incomplete_rows_with_no_labels_stay_aligned(k, suffix):
    put("t.csv", "x,y / 1, / 16,28 / , / 4,12 / 14,17 / 6,23 / ,2")
    run(f"reduce t.csv -k {k} --save-model m -o s.{suffix}")
    rebuilt = run(f"reconstruct s.{suffix} --model m").table
    assert list(rebuilt["x"].isna()) == [True, False, True, False, False, False, True]


def test_a_model_remembers_na():
    put("t.csv", f"{BASE} / -200.0,5 / 3,Absent")
    fitted = run("reduce t.csv --na -200 --na absent --scale none --save-model m")
    close(fitted.scores, [*BASE_SCORES, [np.nan] * 2, [np.nan] * 2])
    assert run("reduce t.csv --model m").content == fitted.content


def test_under_a_model_an_empty_column_is_missing_values():
    run("reduce --scale none --save-model m", put("t.csv", BASE))
    close(run("reduce --model m --missing mean", put("new.csv", "x,y / 15, / 5,")).scores, [[3, 4], [-3, -4]])
    assert "--missing" in run("check new.csv --model m", code=1).errors


FRAME = measured(300)


def with_gap():
    frame = FRAME.copy()
    frame.iloc[3, 1] = np.nan
    return frame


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


@pytest.mark.parametrize("shape", [(60, 500), (1000, 30)])
def test_impute_fills_from_the_components_that_predict(shape):
    random = np.random.default_rng(0)
    signal = low_rank(*shape, 3, noise=0) / 3
    hidden = random.random(shape) < 0.4
    noise = np.where(hidden, np.nan, random.normal(size=shape))
    np.save("t.npy", signal + noise)
    chosen = run("reduce t.npy --missing impute --save-model m.json")
    assert json.loads(Path("m.json").read_text())["steps"] == [{"name": "missing-impute", "components": 3}]
    close(chosen.scores[:, :3], run("reduce t.npy --missing impute -k 3").scores, 1e-3)
    close(run("reduce t.npy --model m.json").scores, chosen.scores, 1e-9)
    assert explain("t.npy --missing impute")["suggested_k"]["parallel"] == 3

    np.save("noise.npy", noise)
    assert explain("noise.npy --missing impute")["suggested_k"]["parallel"] == 0
    by_means = run("reduce noise.npy --missing mean").scores
    close(run("reduce noise.npy --missing impute --save-model m.json").scores, by_means)
    close(run("reduce noise.npy --model m.json").scores, by_means)
