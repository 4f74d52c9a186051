"""What explain prints and draws."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import BASE, SAMPLES, close, explain, export, low_rank, measured, put, run, save, svd
from typer.testing import CliRunner

from pcacli.cli.app import app_for
from pcacli.run import fit

HOSTILE = ["<script>alert(1)</script>", "[/red]", r"$\frac{$", "_\x1b[31m"]


def hostile_table():
    frame = pd.DataFrame(low_rank(12, 4, 2, noise=2), columns=HOSTILE)
    frame.assign(kind=HOSTILE * 3).to_csv("<b>.csv", index=False)
    return "<b>.csv"


def test_text_fits_a_screen_however_wide_the_table():
    np.save("wide.npy", low_rank(40, 50_000, 3))
    for table in (SAMPLES / "wine.csv", "wide.npy"):
        text = run("explain", table).text
        assert len(text.splitlines()) <= 30 and "█" in text and "Keep " in text and "\x1b" not in text


def test_csv_and_loadings():
    values = low_rank(50, 4, 2)
    oracle = svd(values, "none")
    table = run("explain --format csv --scale none", save("t.csv", values)).table
    assert list(table) == ["component", "eigenvalue", "variance_ratio", "cumulative_ratio"]
    close(table["eigenvalue"], oracle.eigenvalues)
    close(run("explain t.csv --format csv --scale none --loadings").scores, oracle.components.T)
    correlations = np.corrcoef(oracle.scores.T, values.T)[:2, 4:]
    close(explain("t.csv --scale none -k 2 --loadings --correlations")["components"], correlations)
    assert f"{oracle.components[0, 0]:.4f}" in run("explain t.csv --scale none --loadings").text


@pytest.mark.parametrize("shape", [(200, 12), (2000, 40), (40, 300)])
@pytest.mark.parametrize("seed", range(2))
def test_parallel_analysis(shape, seed):
    random = np.random.default_rng(seed)
    factors = random.normal(size=(shape[0], 3))[:, np.arange(shape[1]) % 3] + random.normal(size=shape)
    suggested = explain("--parallel", save("t.csv", factors))["suggested_k"]
    assert suggested["parallel"] == suggested["elbow"] == 3
    assert suggested["kaiser"] == (svd(factors).eigenvalues > 1).sum()
    assert explain("--parallel", save("t.csv", random.normal(size=shape)))["suggested_k"]["parallel"] <= 1


def test_pitfalls_are_pointed_out_only_when_they_are_there():
    assert explain("", SAMPLES / "wine.csv")["pitfalls"] == []
    assert "'proline' alone" in run("explain --scale none", SAMPLES / "wine.csv").text
    assert "'height_in' and 'height_cm'" in run("explain", SAMPLES / "body.csv").text
    assert (
        "'c0' goes up by one" in run("explain", save("t.csv", np.c_[np.arange(30), low_rank(30, 3, 2)])).text
    )


def test_a_saved_fit_is_described_without_its_data():
    fitted = explain("-k 3 --loadings --save-model m", SAMPLES / "wine.csv")
    assert explain("--model m --loadings") == fitted
    run("explain --model m --plot p.png --report r.html")
    assert Image.open("p.png").width > 1000


@pytest.mark.parametrize("name", ["p.png", "p.svg", "p.pdf"])
def test_plots_are_the_same_on_every_run(name):
    run(f"explain --color-by cultivar --plot {name}", SAMPLES / "wine.csv")
    first = Path(name).read_bytes()
    run(f"explain --color-by cultivar --plot {name}", SAMPLES / "wine.csv")
    assert Path(name).read_bytes() == first and len(first) > 10_000


def test_a_plot_names_its_axes_and_says_when_it_samples():
    np.save("t.npy", values := low_rank(30_000, 5, 2))
    run("explain t.npy --plot p.svg")
    text = "".join(ElementTree.parse("p.svg").getroot().itertext())
    assert f"PC1 ({svd(values).eigenvalues[0] / 5:.1%})" in text and "5,000 of the 30,000 rows" in text


@pytest.mark.parametrize("table", ["v / 2 / 4 / 9", "x,y / 1,2 / 2,1", f"{BASE} / ,1"])
def test_the_smallest_tables_can_be_drawn(table):
    run("explain --plot p.png --report r.html", put("t.csv", table))
    assert "Weights" in Path("r.html").read_text()


def test_names_stay_text_in_the_terminal_and_the_plot():
    result = run("explain --loadings --color-by kind --plot p.svg", hostile_table())
    drawn = "".join(ElementTree.parse("p.svg").getroot().itertext())
    for name in [HOSTILE[0][:20], *HOSTILE[1:3], r"_\x1b[31m"]:
        assert name in result.text and name in drawn
    assert "\x1b" not in result.text + result.errors


def test_a_row_counter_is_seen_under_a_transform():
    (pitfall,) = explain("--transform log1p", export("t.csv", measured(40).assign(n=range(40))))["pitfalls"]
    assert "'n' goes up by one" in pitfall


def test_a_large_table_is_described_by_the_components_that_beat_chance(monkeypatch):
    monkeypatch.setattr(fit, "_COSTLY_SPECTRUM", 100)
    values = low_rank(900, 800, 14, noise=6)
    np.save("t.npy", values)
    assert CliRunner().invoke(app_for([]), ["explain", "t.npy", "-o", "o.txt"]).exit_code == 0
    text = Path("o.txt").read_text()
    assert "and more, with" in text and "By parallel analysis: 14." in text
    assert all(f" {value:.6g} " in text for value in svd(values).eigenvalues[:14])
    assert explain("t.npy")["suggested_k"]["parallel"] == 14
