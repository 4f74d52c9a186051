"""Flags, limits, units and missing marks; and one error for all the cells that are not numbers."""

import shlex

import numpy as np
import pandas as pd
import pytest
from support import close, explain, export, measured, put, run, svd

import pcacli

FRAME = measured(30, 3)
SCORES = svd(FRAME).scores[:, :2]


def with_cells(cells, frame=FRAME):
    table = frame.astype(str)
    for (row, column), text in cells.items():
        table.iloc[row, column] = text.format(frame.iloc[row, column])
    return table


def as_source(table, kind):
    if kind == "frame":
        return table
    if kind == "csv":
        return export("t.csv", table)
    (table.to_excel if kind == "xlsx" else table.to_parquet)(f"t.{kind}", index=False)
    return f"t.{kind}"


def hinted(errors):
    """The options that a hint says to give."""
    return errors.split("hint: give ")[1].split(", which")[0]


in_each_kind = pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "frame"])


@in_each_kind
@pytest.mark.parametrize("flagged", [[3], range(1, 30)])
@pytest.mark.parametrize("form", ["{} b", "{} bep", "{}*", "{} (p)", "{}[r]", "{}E"])
def test_flags(form, flagged, kind):
    source = as_source(with_cells({(row, 1): form for row in flagged}), kind)
    with pytest.raises(pcacli.PcaError, match="c1") as refusal:
        pcacli.fit(source)
    assert "--flags" in refusal.value.hint
    close(pcacli.fit(source, 2, flags=True).project(source), SCORES)


def test_a_year_that_is_flagged_throughout_is_no_label():
    table = with_cells({(row, 2): "{} p" for row in range(30)}).set_axis(["2021", "2022", "2023"], axis=1)
    assert "--flags" in run("reduce", export("t.csv", table.assign(land="x")), code=1).errors
    close(run("reduce t.csv --flags -k 2").scores, SCORES)


@pytest.mark.parametrize("cell", ["1.2M", "830.5K", "12 kg"])
def test_a_unit_among_plain_numbers_is_no_flag(cell):
    errors = run("reduce --flags", export("t.csv", with_cells({(4, 0): cell})), code=1).errors
    assert "line 6" in errors and "--flags" not in errors and "--na" not in errors


@in_each_kind
@pytest.mark.parametrize("unit", [" kg", "kg", " °C", " m2", " d"])
def test_a_unit_in_every_cell(unit, kind):
    source = as_source(with_cells({(row, 0): "{}" + unit for row in range(30)}), kind)
    assert pcacli.fit(source).labels == ("c0",)
    for columns in ("c0,c1,c2", "c0..c2", "c*"):
        model = pcacli.fit(source, 2, columns=columns, save_model="m.json")
        close(model.eigenvalues, svd(FRAME).eigenvalues[:2])
    close(pcacli.load("m.json").project(source), SCORES)
    with pytest.raises(pcacli.PcaError, match="500 lb"):
        model.project(with_cells({(0, 0): "500 lb"})[:1])


@in_each_kind
@pytest.mark.parametrize(
    ("below", "value"), [("half", 14.25), ("zero", 0), ("limit", 28.5), ("missing", np.nan)]
)
def test_below_a_limit(below, value, kind):
    source = as_source(with_cells({(2, 1): "<28.5", (7, 1): "< 28.5", (9, 0): "≤28.5"}), kind)
    expected = FRAME.copy()
    expected.iloc[[2, 7], 1] = expected.iloc[9, 0] = value
    pcacli.fit(source, below=below, missing="mean", save_model="m.json")
    close(pcacli.load("m.json").mean, expected.mean())
    assert len(pcacli.load("m.json").project(source)) == 30


def test_a_limit_with_a_decimal_comma_and_one_with_no_number():
    put("t.csv", "a;b / 1,5;<0,5 / 2,5;3,5 / 4,5;1,5")
    close(pcacli.fit("t.csv", below="half").mean[1], 1.75)
    put("t.csv", "a;b / 1,5;<LOD / 2,5;<0,5 / 4,5;1,5")
    assert hinted(run("reduce t.csv", code=1).errors) == "--below zero"
    assert "'<LOD'" in run("reduce t.csv --below half", code=1).errors


@pytest.mark.parametrize("mark", [":", ": c", "--", "–", "—", "…", "...", "#DIV/0!", "#WERT!", "Err:502"])
def test_missing_marks(mark):
    model = pcacli.fit(export("t.csv", with_cells({(4, 1): mark, (29, 0): mark})), missing="mean")
    close(model.mean[:2], [FRAME["c0"].drop(29).mean(), FRAME["c1"].drop(4).mean()])


@pytest.mark.parametrize("way", ["file", "pipe", "shards", "parquet"])
def test_one_rerun_gets_past_all_the_bad_cells(way):
    frame = measured(200_000, 3)
    marks = {(5, 0): "n.d.", (90_000, 1): "can't", (150_000, 2): "***", (199_999, 0): "inf"}
    table = with_cells({**marks, (100_000, 0): "{} b", (199_000, 1): "<20"}, frame)
    content = table.to_csv(index=False).encode()
    source = {"file": "t.csv", "pipe": "-", "shards": "s --combine", "parquet": "t.parquet"}[way]
    put("t.csv", content)
    if way == "shards":
        export("s/1.csv", table[:95_000]), export("s/2.csv", table[95_000:])
    if way == "parquet":
        table.to_parquet("t.parquet")
    options = hinted(run(f"reduce {source}", stdin=content, code=1).errors)
    assert len(shlex.split(options)) == 11
    frame.iloc[199_000, 1] = 10
    kept = frame.drop([row for row, _ in marks])
    close(explain(f"{source} {options}", stdin=content)["eigenvalues"], svd(kept).eigenvalues)


def test_failed_readings_do_not_make_a_label_however_many():
    table = with_cells({(row, 1): "ND" for row in range(20)})
    assert hinted(run("reduce", export("t.csv", table), code=1).errors) == "--na 'ND'"


def test_many_different_words_point_to_the_column():
    table = pd.concat([FRAME] * 3).astype(str)
    table.iloc[10:40, 1] = [f"code-{letter}" for letter in range(30)]
    hint = run("reduce", export("t.csv", table), code=1).errors.split("hint:")[1]
    assert "--label 'c1'" in hint and "--na" not in hint
