"""The further tables of explain, in JSON, the text and the workbook."""

import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats
from support import SHARED, close, explain, export, low_rank, needs_shared, run, save, svd

NUMBERS = pd.DataFrame(low_rank(120, 6, 2, noise=2) + 40).add_prefix("c")
FRAME = NUMBERS.assign(
    price=(1e9 + NUMBERS["c1"] * 3).mask(NUMBERS.index % 9 == 0),
    side=np.where(NUMBERS["c2"] > 40, "left", np.where(NUMBERS.index % 5, "right", "NA")),
)
FROM_R = json.loads((SHARED / "analyses.json").read_text()) if SHARED.is_dir() else []


@needs_shared
@pytest.mark.parametrize("case", FROM_R, ids=lambda case: " ".join([case["file"], *case["args"]]))
def test_what_r_gives(case):
    result = explain("", SHARED / "tables" / case["file"], *case["args"])
    for key, expected in case["expect"].items():
        if isinstance(expected, dict):
            close([result[key][name] for name in expected], list(expected.values()))
        else:
            close(result[key], expected)


def test_contributions_and_communalities():
    oracle = svd(NUMBERS, "none")
    result = explain("-k 2 --scale none --loadings", export("t.csv", NUMBERS))
    correlations = np.corrcoef(oracle.scores[:, :2].T, NUMBERS.T)[:2, 2:]
    close(result["components"], oracle.components[:2])
    close(result["correlations"], correlations)
    close(result["contributions"], 100 * oracle.components[:2] ** 2)
    close(result["communalities"], (correlations**2).sum(axis=0))


def test_adequacy():
    def partial(one, other):
        rest = np.c_[np.ones(120), NUMBERS.drop(columns=[one, other])]
        both = NUMBERS[[one, other]].to_numpy()
        return np.corrcoef((both - rest @ np.linalg.lstsq(rest, both)[0]).T)[0, 1]

    partials = np.array(
        [[partial(one, other) ** 2 if one != other else 0 for other in NUMBERS] for one in NUMBERS]
    )
    plain = NUMBERS.corr().to_numpy() ** 2 - np.eye(6)
    result = explain("-k 2 --scale none --adequacy --save-model m.json", export("t.csv", NUMBERS))
    close(result["kmo"], plain.sum() / (plain + partials).sum())
    close(result["kmo_by_column"], plain.sum(axis=0) / (plain + partials).sum(axis=0))
    chisq = -(119 - 17 / 6) * np.log(np.linalg.det(NUMBERS.corr()))
    assert result["bartlett"] == pytest.approx(
        {"chisq": chisq, "df": 15, "p": stats.chi2.sf(chisq, 15)}, 1e-9, 0
    )
    close(explain("- --model m.json --adequacy", stdin=Path("t.csv").read_bytes())["kmo"], result["kmo"])
    run("explain --model m.json --adequacy", code=2)
    tied = export("t.csv", NUMBERS.assign(twice=2 * NUMBERS["c0"]))
    assert "exact rule" in run("explain --adequacy", tied, code=1).errors


def test_associations_over_shards_and_with_a_model():
    scores = pd.DataFrame(svd(NUMBERS).scores[:, :3])
    sides = scores[FRAME["side"] != "NA"]
    between = sides.groupby(FRAME["side"]).transform("mean").var() / sides.var()
    export("shards/1.csv", FRAME[:1])
    export("shards/2.csv", FRAME[1:])
    for line in ("-k 3 --save-model m.json", "--model m.json"):
        result = explain(f"shards --combine --supplementary price,side {line}")
        close(result["associations"]["price"], scores.corrwith(FRAME["price"] - 1e9))
        close(result["associations"]["side"], between)
        assert result["columns"] == list(NUMBERS)


def test_associations_are_weighted():
    weights = np.arange(120) % 4
    weighted = explain(
        "-k 2 --supplementary price,side --weights w", export("t.csv", FRAME.assign(w=weights))
    )
    repeated = explain(
        "-k 2 --supplementary price,side", export("t.csv", FRAME.loc[FRAME.index.repeat(weights)])
    )
    close(list(weighted["associations"].values()), list(repeated["associations"].values()))


def test_the_workbook_and_the_text_have_the_numbers_of_the_json():
    flags = "-k 2 --loadings --rotate promax --adequacy --supplementary price,side"
    export("private/t.csv", FRAME.rename(columns={"c0": "=1+1"}))
    result = explain(f"private/t.csv {flags}")
    text = run(f"explain private/t.csv {flags}").text
    run(f"explain private/t.csv {flags} -o r.xlsx")
    sheets = pd.read_excel("r.xlsx", None, index_col=0, engine="openpyxl")
    keys = {
        "Weights": "components",
        "Correlations": "correlations",
        "Contributions": "contributions",
        "Rotated loadings": "rotated",
    }
    for title, key in keys.items():
        close(sheets[title].iloc[:, :2].T, result[key], 1e-12)
        assert f"{result[key][1][3]:.{2 if key == 'contributions' else 4}f}" in text
    close(sheets["Correlations"]["Communality"], result["communalities"], 1e-12)
    close(sheets["Associations"], list(result["associations"].values()), 1e-12)
    close(sheets["KMO by column"]["KMO"], result["kmo_by_column"], 1e-12)
    book = openpyxl.load_workbook("r.xlsx")
    assert (book["Weights"]["A2"].value, book["Weights"]["A2"].data_type) == ("=1+1", "s")
    assert "private" not in str(list(book["Notes"].values))


def test_csv_holds_one_table():
    export("t.csv", FRAME)
    assert list(run("explain t.csv -k 2 --rotate varimax --format csv").table) == [
        "column",
        "RC1",
        "RC2",
        "Communality",
    ]
    run("explain t.csv --adequacy --loadings --format csv", code=2)
    run("explain t.csv --format xlsx", code=2)


@pytest.mark.parametrize("shape", [(300, 20), (12, 3000), (900, 700)])
def test_noise_gets_none_unasked(shape):
    text = run("explain", save("t.csv", np.random.default_rng(3).normal(size=shape), 5)).text
    assert "Keep none" in text and "parallel analysis: 0" in text


def test_one_k_throughout():
    random = np.random.default_rng(0)
    values = random.normal(size=(400, 3))[:, np.arange(24) % 3] + random.normal(size=(400, 24))
    text = run("explain --loadings --report r.html", save("t.csv", values)).text
    page = Path("r.html").read_text()
    assert "Keep 3 components" in page and "With 3 components" in page and "first 3: " in page
    assert re.search(r"Weights +PC1 +PC2 +PC3\n", text) and "<th>PC3</th></tr>" in page


def test_sparse_columns_of_few_samples_are_no_duplicates():
    counts = np.random.default_rng(0).poisson(0.4, (6, 2000))
    assert explain("", save("t.csv", counts))["pitfalls"] == []
    rare = np.c_[low_rank(80, 3, 2), np.eye(80, 1), 3 * np.eye(80, 1)]
    assert explain("", save("t.csv", rare))["pitfalls"] == []
