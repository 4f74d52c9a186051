"""The steps for counts and spectra, alone and in chains, against the formulas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import close, explain, export, low_rank, run, svd

import pcacli

RANDOM = np.random.default_rng(0)
COUNTS = RANDOM.poisson(np.exp(low_rank(60, 41, 2) / 6 + 2 + RANDOM.normal(size=(60, 1)) / 3)).astype(float)
SPECTRA = np.cumsum(low_rank(60, 41, 3, noise=1) + 3, axis=1)


def total(values, size):
    return size * values / values.sum(axis=1, keepdims=True)


def median_ratio(values, fitted):
    whole = (fitted > 0).all(axis=0)
    ratios = np.where(values > 0, values, np.nan)[:, whole] / stats.gmean(fitted[:, whole])
    return values / np.nanmedian(ratios, axis=1, keepdims=True)


def clr(values):
    return np.log(values / stats.gmean(values, axis=1, keepdims=True))


def msc(values, fitted):
    slopes, offsets = np.polyfit(fitted.mean(axis=0), values.T, 1)
    return (values - offsets[:, None]) / slopes[:, None]


def savgol(values, window, degree, derivative):
    """A polynomial through the nearest whole window of each point."""
    columns = []
    for at in range(values.shape[1]):
        start = np.clip(at - window // 2, 0, values.shape[1] - window)
        terms = np.polyfit(np.arange(start, start + window) - at, values[:, start : start + window].T, degree)
        columns.append(terms[degree - derivative] * max(derivative, 1))
    return np.column_stack(columns)


CHAINS = {
    "total:100": (COUNTS, lambda values, _: total(values, 100)),
    "cpm,log1p": (COUNTS, lambda values, _: np.log1p(total(values, 1e6))),
    "median-ratio --transform log1p": (COUNTS, lambda *both: np.log1p(median_ratio(*both))),
    "clr:0.5": (COUNTS, lambda values, _: clr(values + 0.5)),
    "clr": (COUNTS + 1, lambda values, _: clr(values)),
    "msc": (SPECTRA, msc),
    "savgol:7:3:2": (SPECTRA, lambda values, _: savgol(values, 7, 3, 2)),
    "savgol:5:2:0,msc": (
        SPECTRA,
        lambda values, fitted: msc(savgol(values, 5, 2, 0), savgol(fitted, 5, 2, 0)),
    ),
}


def frame(values):
    return pd.DataFrame(values).add_prefix("c")


@pytest.mark.parametrize("chain", CHAINS)
def test_a_fit_and_new_rows_follow_the_formulas(chain):
    values, formula = CHAINS[chain]
    fitted, new = values[:40], values[40:]
    export("shards/1.csv", frame(fitted[:9]))
    export("shards/2.csv", frame(fitted[9:]))
    prepared = formula(fitted, fitted)
    oracle = svd(prepared, "none")
    line = f"reduce shards --combine -k 3 --scale none --transform {chain} --save-model m.json"
    close(run(line).scores, oracle.scores[:, :3], 1e-8)
    expected = (formula(new, fitted) - prepared.mean(axis=0)) @ oracle.components[:3].T
    close(run("reduce --model m.json", export("new.csv", frame(new).iloc[:, ::-1])).scores, expected, 1e-8)


def test_a_chain_is_undone_as_far_as_it_can_be():
    result = run("reduce -k 41 --transform cpm,log1p --reconstruct", export("t.csv", frame(COUNTS)))
    close(result.table, total(COUNTS, 1e6), 1e-4)
    assert "counts per million" in result.errors


def test_a_gap_does_not_spread_under_savgol():
    values = SPECTRA.copy()
    values[3, [0, 20]] = np.nan
    errors = run("reduce --transform savgol:7:2:1 --missing mean", export("t.csv", frame(values))).errors
    assert "1 of 60 rows" in errors and "lacks the most (1)" in errors


@pytest.mark.parametrize(
    "step",
    [
        "total",
        "total:0",
        "total:x",
        "cpm:5",
        "clr:-1",
        "savgol:5",
        "savgol:5:5:0",
        "savgol:5:1:2",
        "msc,",
        "snv:1",
    ],
)
def test_a_step_that_is_badly_written(step):
    assert "--transform" in run(f"reduce absent.csv --transform {step}", code=2).errors


@pytest.mark.parametrize(
    ("step", "values", "words"),
    [
        ("clr", COUNTS, "clr:0.5"),
        ("cpm", -COUNTS, "negative"),
        ("median-ratio", COUNTS * (1 - np.eye(60, 41)), "no zero"),
        ("savgol:43:2:0", SPECTRA, "41 columns"),
        ("msc", np.vstack([SPECTRA, np.ones(41)]), "line 62"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_values_that_a_step_cannot_take(step, values, words):
    assert words in run(f"reduce --transform {step}", export("t.csv", frame(values)), code=1).errors


def test_depth_is_pointed_out_until_a_step_removes_it():
    deep = RANDOM.poisson(np.exp(RANDOM.normal(3, 1.5, 300) + np.linspace(-1, 1, 6)[:, None]))
    export("t.csv", frame(deep).T.reset_index())
    (pitfall,) = explain("t.csv --transpose --transform log1p")["pitfalls"]
    assert "PC1 follows the rows' totals" in pitfall and "cpm" in pitfall
    assert "totals" in run("reduce t.csv --transpose --transform log1p -q").errors
    with pytest.warns(pcacli.PcaWarning, match="totals"):
        pcacli.fit("t.csv", transpose=True, transform="log1p")
    assert explain("t.csv --transpose --transform cpm,log1p")["pitfalls"] == []
    assert "--top chose 50 of 300" in run("explain t.csv --transpose --top 50").errors


def test_steps_from_python():
    by_list = pcacli.fit(COUNTS, 2, transform=["cpm", "log1p"])
    close(by_list.components, svd(np.log1p(total(COUNTS, 1e6))).components[:2])


def test_advice_on_smoothed_noise_is_not_to_be_trusted():
    export("t.csv", frame(np.random.default_rng(0).normal(size=(40, 60))))
    assert "savgol" in explain("t.csv --transform savgol:15:2:0")["pitfalls"][0]
