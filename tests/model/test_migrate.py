"""Models of every earlier version and kind give the numbers that they gave when they were written."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pictures import pixels
from support import BASE, BASE_SCORES, ROOT, close, put, run

import pcacli

GOLDEN = ROOT / "tests/golden"
OUTPUTS = json.loads((GOLDEN / "outputs-of-version-1.json").read_text())
MODEL_NAME = re.compile(r"model-v1\S+")


def assert_as_then(result, line):
    then = pd.read_csv(io.StringIO("\n".join(OUTPUTS[line])), skip_blank_lines=False)
    pd.testing.assert_frame_equal(result.table, then, rtol=1e-11, atol=1e-11)


def test_a_version_1_model_opens():
    model = ROOT / "tests/golden/model-v1.json"
    close(
        run("reduce", put("t.csv", f"{BASE} / -200,1"), "--model", model).scores, [*BASE_SCORES, [np.nan] * 2]
    )


@pytest.mark.parametrize("line", OUTPUTS)
def test_each_kind_gives_the_same_numbers_before_and_after_it_is_saved_again(line):
    assert_as_then(run(line, cwd=GOLDEN), line)
    again = Path("again.json").absolute()
    pcacli.load(GOLDEN / MODEL_NAME.search(line)[0]).save(again)
    assert json.loads(again.read_text())["version"] == 2
    assert_as_then(run(MODEL_NAME.sub(str(again), line), cwd=GOLDEN), line)


def test_a_strict_model_stays_strict():
    errors = run("reduce new.csv --model model-v1-strict.json", cwd=GOLDEN, code=1).errors
    assert "line 9, column 'a': a value is missing" in errors


def test_a_model_of_pictures_still_rebuilds_them():
    line = "reduce faces --combine --model model-v1-pictures.json"
    scores = put("scores.csv", " / ".join(OUTPUTS[line]))
    run(f"reconstruct {scores} --out-dir out --model", GOLDEN / "model-v1-pictures.json")
    rows = OUTPUTS[line.replace("reduce", "reduce --reconstruct")]
    first = np.array(rows[1].split(",")[1:], float).round().clip(0, 255)
    close(pixels("out/0.png"), first.reshape(3, 2, 3))


def test_a_version_2_model_opens():
    line = "reduce new.csv --model model-v1-snv-top.json"
    assert_as_then(run(MODEL_NAME.sub("model-v2.json", line), cwd=GOLDEN), line)


@pytest.mark.parametrize(
    "change",
    [
        {"means": [1]},
        {"scales": [0, 1]},
        {"components": [[1, 1], [0, 1]]},
        {"components": [[0.6, 0.8], [0.8]]},
        {"eigenvalues": [1, "x"]},
        {"missing": "guess"},
        {"transform": "top"},
        {"inputs": ["x"]},
        {"inputs": None},
        {"view": []},
    ],
    ids=str,
)
def test_a_damaged_version_1_model(change):
    Path("m").write_text(json.dumps(json.loads((GOLDEN / "model-v1.json").read_text()) | change))
    with pytest.raises(pcacli.PcaError, match=r"damaged|does not know"):
        pcacli.load("m")
