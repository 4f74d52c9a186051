"""A model's file that is damaged, or is from a later pcacli, is refused with the reason."""

import json
from pathlib import Path

import pytest
from support import BASE, put, run

import pcacli

EXCLUDE = {"name": "missing-exclude"}
PIXELS = {"format": "picture", "sample": "pixel", "shape": [1, 1, 2], "dtype": "uint8", "colour": "bands"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 3}, "newer"),
        ({"format": "other"}, "not a pcacli model"),
        ({"means": [1]}, "damaged"),
        ({"scales": [0, 1]}, "damaged"),
        ({"components": [[1, 1], [0, 1]]}, "damaged"),
        ({"eigenvalues": [1, "x"]}, "damaged"),
    ],
)
def test_a_damaged_or_newer_model(change, words):
    run("reduce --save-model m", put("t.csv", BASE))
    Path("m").write_text(json.dumps(json.loads(Path("m").read_text()) | change))
    assert words in run("reduce t.csv --model m", code=1).errors


def load_after(change):
    pcacli.fit(put("t.csv", BASE), 2, save_model="m")
    document = json.loads(Path("m").read_text())
    change(document)
    Path("m").write_text(json.dumps(document))
    return pcacli.load("m")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"rotation": "varimax"}, "unknown key 'rotation'"),
        ({"steps": [{"name": "whirl"}, EXCLUDE]}, "a step 'whirl' that this pcacli does not know"),
        ({"steps": [{"name": "log1p", "base": 2}, EXCLUDE]}, "unknown key 'base'"),
        ({"steps": [{"name": "top"}, EXCLUDE]}, "it lacks 'columns'"),
        ({"steps": [{"name": "top", "columns": ["x"]}, EXCLUDE]}, "'steps' do not turn"),
        ({"steps": [{"name": "missing-mean"}, {"name": "snv"}]}, "'steps' is not valid"),
        ({"steps": [EXCLUDE | {"limit": 1}]}, "unknown key 'limit'"),
        ({"steps": []}, "'steps' is not valid"),
        ({"inputs": ["x", "y", "z"]}, "'steps' do not turn"),
        ({"geometry": {"format": "csv"}}, "no geometry"),
        ({"geometry": PIXELS}, "it lacks 'grey'"),
        ({"geometry": PIXELS | {"grey": False, "dtype": "object"}}, "'geometry' is not valid"),
        ({"eigenvalues": [3.0, 2.0]}, "'eigenvalues' is not valid"),
        ({"rows_used": 2}, "'rows_used' is not valid"),
    ],
    ids=str,
)
def test_nothing_in_the_file_is_passed_over(change, words):
    with pytest.raises(pcacli.PcaError, match=words):
        load_after(lambda document: document.update(change))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"scale": 0}, "'columns.1.scale' is not valid"),
        ({"mean": "nan"}, "'columns.1.mean' is not valid"),
        ({"name": "x"}, "'columns' is not valid"),
        ({"components": [1.0]}, "'components' is not valid"),
        ({"components": [1.0, 1.0]}, "'components' is not valid"),
    ],
    ids=str,
)
def test_a_damaged_column(change, words):
    with pytest.raises(pcacli.PcaError, match=words):
        load_after(lambda document: document["columns"][1].update(change))


def test_the_order_of_the_keys_does_not_count():
    model = pcacli.fit(put("t.csv", "y,x / 16,28 / 4,12 / 14,17 / 6,23"), 2, save_model="m")
    Path("m").write_text(json.dumps(json.loads(Path("m").read_text()), sort_keys=True))
    assert pcacli.load("m").columns == ("y", "x")
    assert (pcacli.load("m").components == model.components).all()
