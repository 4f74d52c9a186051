"""The verdict and the plot, from the command: for one file, a batch and shards."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import ROOT, export, files, measured, peak_megabytes, run, shell

import pcacli

FRAME = measured(1600).assign(name=[f"row {at}" for at in range(1600)])
GOOD = FRAME[1000:]
BAD = GOOD.assign(c2=GOOD["c2"] * 10)


@pytest.fixture(autouse=True)
def model():
    return pcacli.fit(FRAME[:1000], 2, save_model="m.json")


def verdict(name="v.json"):
    return json.loads(Path(name).read_text())


def test_the_log_the_file_and_python_tell_the_same(model):
    result = run("check --model m.json -q --verdict v.json", export("bad.csv", BAD), code=3)
    written = verdict()
    assert (written["passed"], written["rows"], written["flagged"]) == (
        False,
        600,
        result.table["outlier"].sum(),
    )
    assert written["findings"][0]["column"] == "c2"
    shown = re.findall("check failed: (.*)", result.errors)
    assert shown == [finding["message"] for finding in written["findings"]]
    in_python = model.verdict("bad.csv")
    assert not in_python and json.loads(in_python.as_json()) == written

    assert not run("check --model m.json -q --verdict v.json", export("good.csv", GOOD)).errors
    assert verdict()["passed"] and verdict()["findings"] == []


def test_the_verdict_is_written_though_the_reader_has_gone():
    export("bad.csv", measured(50_000) * 3)
    assert shell("pcacli check bad.csv --model m.json --verdict v.json | head -1") == 3
    assert verdict()["rows"] == 50_000


def test_the_verdict_on_standard_output():
    assert run("check --model m.json --verdict - -o rows.csv", export("t.csv", GOOD)).json["passed"]
    run("check t.csv --model m.json --verdict -", code=2)


def test_new_and_absent_columns_are_named():
    export("t.csv", GOOD.drop(columns="name").assign(extra=1.5))
    errors = run("check t.csv --model m.json -q --verdict v.json").errors
    assert "not checked: extra" in errors and "absent here: name" in errors
    assert (verdict()["new_columns"], verdict()["absent_columns"]) == (["extra"], ["name"])
    errors = run("check --model m.json", export("t.csv", GOOD.rename(columns={"c1": "first"})), code=1).errors
    assert "not found here: c1" in errors and "first" in errors


def test_no_hint_advises_what_the_model_refuses():
    export("t.csv", GOOD.astype(object).mask(GOOD["c1"][1003] == GOOD, "oops"))
    assert "--label" in run("check t.csv", code=1).errors
    assert "--label" not in run("check t.csv --model m.json", code=1).errors


def test_each_file_of_a_batch_has_its_verdict_and_plot(model):
    export("days/monday.csv", GOOD)
    export("days/tuesday.csv", BAD)
    errors = run("check days --model m.json --out-dir out --verdict v.json --plot spe.svg", code=3).errors
    assert "tuesday.csv: check failed: " in errors and "monday" not in errors
    assert files("out") == ["monday.csv", "monday.spe.svg", "tuesday.csv", "tuesday.spe.svg"]
    whole = verdict()
    assert whole["files"] == [json.loads(model.verdict(own["file"]).as_json()) for own in whole["files"]]
    assert [own["passed"] for own in whole["files"]] == [True, False]
    assert (whole["passed"], whole["rows"], whole["findings"][0]["file"]) == (False, 1200, "days/tuesday.csv")

    export("days/wednesday.csv", GOOD.drop(columns="c0"))
    assert (
        "new.json is not written"
        in run("check days --model m.json --out-dir out --verdict new.json", code=1).errors
    )


@pytest.mark.parametrize("where", ["-o rows.csv", "--out-dir out"])
def test_shards_get_the_verdict_of_the_whole(where):
    twice = BAD.iloc[[*range(600), *range(600)]]
    for number, rows in enumerate([twice[:600], twice[600:601], twice[:0], twice[601:]]):
        export(f"shards/{number}.csv", rows)
    run(f"check shards --combine --model m.json --verdict v.json {where}", code=3)
    run("check --model m.json --verdict whole.json", export("t.csv", twice), code=3)
    assert verdict()["findings"] == verdict("whole.json")["findings"]
    assert "repeats" in [finding["test"] for finding in verdict()["findings"]]


def test_the_plot_names_the_worst_rows_as_text(model):
    day = GOOD.copy()
    day.loc[1200, ["c0", "name"]] = [45, "<b>$x$ & y"]
    run("check --model m.json --plot rows.svg", export("t.csv", day))
    texts = list(ElementTree.parse("rows.svg").getroot().itertext())
    result = model.verdict("t.csv", plot="python.svg")
    assert "<b>$x$ & y" in texts and f"99% limit of SPE, {result.spe_limit:.4g}" in texts
    assert Path("python.svg").read_bytes() == Path("rows.svg").read_bytes()
    run("check t.csv -k 4 --plot own.png --verdict v.json")
    assert Path("own.png").read_bytes().startswith(b"\x89PNG") and verdict()["passed"]


@pytest.mark.parametrize(
    "options",
    [
        "--tolerance 0.2",
        "--model m.json --tolerance 2",
        "--verdict v.csv",
        "--plot p.gif",
        "--verdict t.json -o t.json",
    ],
)
def test_bad_usage(options):
    run(f"check {options}", export("t.csv", GOOD), code=2)


def test_memory_does_not_grow_with_the_file():
    text = measured(100_000).to_csv(index=False)
    rows = text.partition("\n")[2]
    peaks = []
    for times in (8, 32):
        Path("t.csv").write_text(text + rows * times)
        peaks.append(peak_megabytes("check", "t.csv", "--model", "m.json", "-o", "/dev/null", code=3))
    assert peaks[1] < peaks[0] + 40


def test_the_recipe_for_make_fails_again():
    (recipe,) = re.findall(r"```make\n(.*?)```", (ROOT / "docs" / "check.md").read_text(), re.S)
    Path("Makefile").write_text(recipe)
    Path("m.json").rename("baseline.json")
    export("today.csv", BAD)
    assert [shell("make"), shell("make")] == [2, 2] and not verdict("verdict.json")["passed"]
    export("today.csv", GOOD)
    assert shell("make") == 0
