"""What the figures show, read back from their SVG."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import SAMPLES, close, export, low_rank, measured, run, save, svd

WINE = SAMPLES / "wine.csv"
SVG = "{http://www.w3.org/2000/svg}"


def texts(name="p.svg"):
    return [element.text for element in ElementTree.parse(name).iter(f"{SVG}text")]


def points():
    """Each with its place and its colour, and the marker that it uses."""
    groups = [
        group
        for group in ElementTree.parse("p.svg").iter(f"{SVG}g")
        if "PathCollection" in group.get("id", "")
    ]
    uses = [use for group in groups for use in group.iter(f"{SVG}use")]
    return pd.DataFrame(
        [(float(use.get("x")), -float(use.get("y")), use.get("style")[:13]) for use in uses],
        columns=["x", "y", "colour"],
    )


@pytest.mark.parametrize("figure", ["scores", "scree", "biplot", "circle", "loadings"])
def test_each_has_its_printed_size_and_keeps_text_as_text(figure):
    run(f"explain --figure {figure} --figure-size 85x70mm --title 'Costs in $ & $' --plot p.svg", WINE)
    root = ElementTree.parse("p.svg").getroot()
    close(
        [float(root.get(side).removesuffix("pt")) * 25.4 / 72 for side in ("width", "height")], [85, 70], 0.01
    )
    assert "Costs in $ & $" in texts()
    assert any(name in texts() for name in ("proline", "parallel analysis")) or figure == "scores"


def test_pdf_and_png():
    run("explain --figure circle --figure-size 3x3in --plot p.pdf", WINE)
    assert (
        b"/MediaBox [ 0 0 216 216 ]" in Path("p.pdf").read_bytes()
        and b"/FontFile2" in Path("p.pdf").read_bytes()
    )
    run("explain --figure circle --figure-size 3x3in --plot p.png", WINE)
    assert Image.open("p.png").size == (1800, 1800)


def test_the_points_are_the_chosen_scores_at_one_unit():
    values = low_rank(100, 6, 4)
    run("explain --figure scores --pcs 3,2 --plot p.svg", save("t.csv", values))
    drawn = points()[["x", "y"]].to_numpy()
    expected = svd(values).scores[:, [2, 1]]
    drawn = drawn - drawn.mean(axis=0)
    close(drawn * np.linalg.norm(expected) / np.linalg.norm(drawn), expected, 0.02)


@pytest.mark.parametrize("name", ["{}", "The upper northern sampling station {}"])
def test_twenty_groups_are_told_apart_though_one_is_rare(name):
    numbers = np.arange(30_000) % 19
    numbers[777] = 19
    frame = measured(30_000).assign(site=[name.format(number) for number in numbers])
    frame.loc[:40, "site"] = "NA"
    run(
        "explain --label site --color-by site --figure scores --ellipses --figure-size 85x85mm --plot p.svg",
        export("t.csv", frame),
    )
    entries = texts()[texts().index("site") + 1 :]
    assert [re.sub(r"\D", "", entry) for entry in entries[:20]] == [str(number) for number in range(20)]
    assert entries[20] == "no value" and "NA" not in texts()
    assert len(set(re.findall(r"fill: (#\w+); fill-opacity", Path("p.svg").read_text()))) >= 20


def test_nothing_runs_over_the_edge():
    frame = measured(200).assign(
        site=[f"{number % 20} is a very long name for a group" for number in range(200)], sex=list("fm") * 100
    )
    run(
        "explain --color-by site --shape-by sex --figure biplot --figure-size 85x85mm --plot p.png",
        export("t.csv", frame),
    )
    pixels = np.asarray(Image.open("p.png").convert("L"))
    assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255


def test_the_biplot_has_the_longest_arrows_and_the_colours():
    values = low_rank(80, 40, 2, noise=4)
    frame = pd.DataFrame(values).add_prefix("c").assign(kind=list("ab") * 40)
    run("explain --figure biplot --color-by kind --plot p.svg", export("t.csv", frame))
    oracle = svd(values)
    lengths = oracle.eigenvalues[:2] @ oracle.components[:2] ** 2
    assert {text for text in texts() if re.fullmatch(r"c\d+", text)} == {
        f"c{at}" for at in np.argsort(-lengths)[:16]
    }
    assert points()["colour"].nunique() == 2


@pytest.mark.parametrize(
    ("name", "has_curves"), [("NIR.{} nm", True), ("X{}", True), ("{} cm-1", True), ("gene{}", False)]
)
def test_spectra_get_curves(name, has_curves):
    values = low_rank(30, 80, 3)
    frame = pd.DataFrame(
        values.cumsum(axis=1) if has_curves else values,
        columns=[name.format(900 + 2 * at) for at in range(80)],
    )
    run("explain --plot p.svg", export("t.csv", frame))
    assert ("Loading" in texts()) == has_curves


def test_pixels():
    run("explain --pixels 5x4 --figure loadings --plot p.svg", save("t.csv", low_rank(50, 20, 3)))
    assert "mean" in texts() and len(list(ElementTree.parse("p.svg").iter(f"{SVG}image"))) == 8


@pytest.mark.parametrize(
    "options",
    [
        "--figure scores",
        "--plot p.png --pcs 2,2",
        "--plot p.png --pcs 1,14",
        "--plot p.png --figure-size 85",
        "--plot p.png --pixels 4x4",
        "--plot p.png --figure scree --color-by cultivar",
        "--plot p.png --label proline --color-by proline --ellipses",
        "--plot p.png --label proline --shape-by proline",
    ],
)
def test_bad_usage(options):
    run(f"explain {options}", WINE, code=2)
    assert not Path("p.png").exists()
