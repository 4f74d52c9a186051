"""--categories, against the definition of FAMD."""

import numpy as np
import pandas as pd
import pytest
from support import close, explain, export, measured, run, svd

import pcacli

NUMBERS = measured(90, 3)
FRAME = NUMBERS.assign(
    size=pd.qcut(NUMBERS["c0"], [0, 0.2, 0.7, 1], labels=["S", "M", "None"]).astype(str),
    floor=np.arange(90) % 2 + 1,
)


def famd(frame):
    levels = pd.get_dummies(frame[["size", "floor"]].astype(str)).astype(float)
    numbers = frame[list(NUMBERS)]
    return svd(np.c_[numbers / numbers.std(ddof=0), levels / levels.mean() ** 0.5], "none", ddof=0)


@pytest.mark.parametrize("ddof", [0, 1])
def test_the_eigenvalues_are_the_same_whatever_the_divisor(ddof):
    result = explain(f"--categories size,floor --ddof {ddof}", export("t.csv", FRAME))
    close(result["eigenvalues"], famd(FRAME).eigenvalues[:6])
    assert (
        result["columns"][3:] == ["size=M", "size=None", "size=S", "floor=1", "floor=2"]
        and not result["pitfalls"]
    )


def test_scores_and_a_model_for_rows_that_lack_some_levels():
    fitted = run("reduce -k 3 --ddof 0 --categories size,floor --save-model m.json", export("t.csv", FRAME))
    close(fitted.scores, famd(FRAME).scores[:, :3])
    some = FRAME[FRAME["size"] == "M"].astype({"floor": float}).iloc[:, ::-1]
    close(pcacli.load("m.json").project(some).filter(like="PC"), fitted.scores[some.index])
    errors = run("reduce --model m.json", export("new.csv", FRAME.replace("S", "XL")), code=1).errors
    assert "column 'size': the model has no level 'XL'" in errors
    assert (
        "'size'" in run("check --model m.json", export("new.csv", FRAME.drop(columns="size")), code=1).errors
    )


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_categories_alone(name):
    frame = FRAME[["size"]].assign(side=np.where(NUMBERS["c1"] > 30, "left", "right"))
    export("t.csv", frame)
    frame.to_parquet("t.parquet")
    levels = pd.get_dummies(frame)[["size_M", "size_None", "size_S", "side_left", "side_right"]].astype(float)
    oracle = svd(levels / levels.mean() ** 0.5, "none", ddof=0)
    fitted = run(f"reduce {name} -k 2 --ddof 0 --categories size,side --save-model m.json")
    close(fitted.scores, oracle.scores[:, :2])
    assert run(f"reduce {name} --model m.json").content == fitted.content
    close(explain(f"{name} --categories size,side")["eigenvalues"], oracle.eigenvalues[:3])
    close(pcacli.fit(frame, categories="size,side").eigenvalues, oracle.eigenvalues[:3])
    run(f"check {name} --model m.json")


def test_a_missing_category_is_a_gap():
    frame = FRAME.copy()
    frame.loc[[3, 8], "size"] = ["NA", ""]
    export("t.csv", frame)
    close(explain("t.csv --categories size,floor")["eigenvalues"], famd(frame.drop([3, 8])).eigenvalues[:6])
    assert "line 5" in run("reduce t.csv --categories size --missing error", code=1).errors
    assert not np.isnan(run("reduce t.csv -k 2 --categories size --missing impute").scores).any()


def test_rows_come_back_with_only_their_numbers_undone():
    table = run(
        "reduce -k 9 --categories size,floor --transform log1p --reconstruct", export("t.csv", FRAME)
    ).table
    close(table[list(NUMBERS)], NUMBERS)
    close(table["floor=2"], FRAME["floor"] - 1)


def test_the_gate_sees_a_level_grow():
    model = pcacli.fit(pd.concat([FRAME] * 3), categories=["size", "floor"])
    assert model.verdict(FRAME.assign(floor=2)).findings[0].column.startswith("floor=")


@pytest.mark.parametrize(
    "mix", ["--scale none", "--no-center", "--robust", "--weights floor", "--adequacy", "--exclude floor"]
)
def test_a_mix_that_cannot_work(mix):
    run(f"explain --categories floor {mix}", export("t.csv", FRAME), code=2)
