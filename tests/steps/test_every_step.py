"""What holds for each step in the list, and so for any that joins it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT, close, export, measured, run

import pcacli
from pcacli.steps import STEPS, TRANSFORMS, step_class

ASKING_FOR = {name: {"transform": name} for name in TRANSFORMS}
ASKING_FOR |= {"total": {"transform": "total:100"}, "savgol": {"transform": "savgol:3:1:0"}}
ASKING_FOR["categories"] = {"categories": "kind"}
ASKING_FOR["top"] = {"top": 3}
ASKING_FOR |= {f"missing-{way}": {"missing": way} for way in ("error", "exclude", "mean", "impute")}
NAMES = [entry.name for entry in STEPS]


def table(name):
    frame = measured(60, 5)
    if name != "missing-error":
        frame.iloc[[4, 9], [1, 3]] = np.nan
    return frame.assign(name=[f"s{row}" for row in range(60)], kind=list("abc") * 20)


@pytest.mark.parametrize("name", NAMES)
def test_it_knows_its_name_and_the_manual_does_too(name):
    assert step_class(name).name == name
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert f"`{name}`" in manual or f"`{name}:" in manual


@pytest.mark.filterwarnings("ignore::pcacli.PcaWarning")
@pytest.mark.parametrize("name", NAMES)
def test_a_fit_its_saved_model_and_shards_agree(name):
    frame = table(name)
    untouched = frame.copy()
    flags = " ".join(f"--{option} {value}" for option, value in ASKING_FOR[name].items())
    export("shards/1.csv", frame[:7])
    export("shards/2.csv", frame[7:].iloc[:, ::-1])
    fitted = run(f"reduce -k 2 {flags} --save-model m.json", export("t.csv", frame))
    assert list(fitted.table["name"]) == list(frame["name"])
    assert f'"{name}"' in Path("m.json").read_text()

    assert run("reduce t.csv --model m.json").content == fitted.content
    close(run(f"reduce shards --combine -k 2 {flags}").scores, fitted.scores, 1e-9)
    model = pcacli.fit(frame, 2, **ASKING_FOR[name])
    close(model.project(frame).iloc[:, 2:], fitted.scores, 1e-9)
    close(model.check(frame)["t2"], (fitted.scores**2 / model.eigenvalues).sum(axis=1), 1e-9)
    pd.testing.assert_frame_equal(frame, untouched)


def test_an_unknown_transform_is_bad_usage():
    assert "log1p" in run("reduce t.csv --transform top", code=2).errors
    with pytest.raises(pcacli.UsageError, match="no step 'top'"):
        pcacli.fit("absent.csv", transform="top")
