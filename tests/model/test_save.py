"""What a saved model holds, and how it reads."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import close, export, measured, run, svd

import pcacli

FRAME = measured(300)


def test_explain_saves_the_model_that_it_was_given():
    run("reduce -k 3 --save-model m.json", export("t.csv", FRAME))
    run("explain --model m.json -k 1 --save-model small.json")
    close(pcacli.load("small.json").components, svd(FRAME).components[:1])


def test_a_column_in_another_unit_changes_its_own_line_only():
    pcacli.fit(FRAME, 2, save_model="before.json")
    pcacli.fit(FRAME * [1, 1, 4, 1], 2, save_model="after.json")  # a power of 2 changes no rounding
    before, after = (Path(name).read_text().splitlines() for name in ("before.json", "after.json"))
    (changed,) = [new for old, new in zip(before, after, strict=True) if old != new]
    column = json.loads(changed.rstrip(","))
    assert column["name"] == "c2"
    close([column["mean"], column["scale"]], [4 * FRAME["c2"].mean(), 4 * FRAME["c2"].std()])
    close(column["components"], svd(FRAME).components[:2, 2])


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, ["missing-exclude"]),
        ({"transform": "log1p", "top": 3, "missing": "impute"}, ["log1p", "top", "missing-impute"]),
        ({"transform": "snv", "missing": "error"}, ["missing-error", "snv"]),
    ],
)
def test_the_steps_stand_by_name_and_in_order(options, names):
    pcacli.fit(FRAME, 2, save_model="m.json", **options)
    assert [step["name"] for step in json.loads(Path("m.json").read_text())["steps"]] == names


def test_options_of_numpys_types_are_saved_as_plain_ones():
    pcacli.fit(FRAME, np.int64(2), ddof=np.int64(0), whiten=np.True_, scale=np.str_("none"), save_model="m")
    close(pcacli.load("m").project(FRAME).std(ddof=0), [1, 1])
