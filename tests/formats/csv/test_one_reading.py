"""One decimal mark and one encoding for a data set, and for a model and its new data."""

import numpy as np
import pandas as pd
import pytest
from support import close, export, measured, put, run, svd

import pcacli

SMALL = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (60, 3)).round(2), columns=list("abc"))


def written(name, frame, mark, digits):
    """With three digits after the mark, a cell does not show which mark it is."""
    return export(name, frame, sep=";", decimal=mark, float_format=f"%.{digits}f")


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("order", [1, -1])
def test_a_shard_that_does_not_decide_follows_the_others(mark, order):
    paths = [written("1.csv", SMALL[:30], mark, 2), written("2.csv", SMALL[30:], mark, 3)][::order]
    close(pcacli.fit(paths).mean, SMALL.mean())


@pytest.mark.parametrize("marks", [".,", ",."])
def test_shards_that_each_decide_may_differ(marks):
    paths = [written("1.csv", SMALL[:30], marks[0], 2), written("2.csv", SMALL[30:], marks[1], 2)]
    close(pcacli.fit(paths).mean, SMALL.mean())


@pytest.mark.parametrize("marks", [".,", ",."])
def test_a_shard_that_may_have_the_other_mark_is_refused(marks):
    written("s/1.csv", SMALL[:30], marks[0], 2), written("s/2.csv", SMALL[30:], marks[1], 3)
    errors = run("reduce s --combine", code=1).errors
    assert "2.csv" in errors and "--decimal" in errors


@pytest.mark.parametrize("marks", [".,", ",."])
@pytest.mark.parametrize("option", ["", "--transpose"])
def test_new_data_that_may_have_the_other_mark_is_refused(marks, option):
    fitted = run(f"reduce -k 2 --save-model m.json {option}", written("a.csv", SMALL, marks[0], 2)).scores
    close(run("reduce --model m.json", written("same.csv", SMALL, marks[0], 3)).scores, fitted)
    written("other.csv", SMALL, marks[1], 3)
    assert "--decimal" in run("reduce other.csv --model m.json", code=1).errors
    close(run(f"reduce other.csv --model m.json --decimal {marks[1]}").scores, fitted)


def test_python_holds_the_mark_as_the_command_does():
    model = pcacli.fit(written("a.csv", SMALL, ",", 3), 2, decimal=",")
    close(model.project(written("b.csv", SMALL, ".", 2)), svd(SMALL).scores[:, :2])
    with pytest.raises(pcacli.PcaError, match="cannot tell"):
        model.project(written("c.csv", SMALL, ".", 3))


@pytest.mark.parametrize("first", [0, 6000])
def test_a_byte_in_another_encoding_is_an_error_with_its_line(first):
    frame = measured(9000).assign(name=["tea"] * first + ["café"] * (9000 - first))
    put("t.csv", frame.to_csv(index=False).encode() + "1,2,3,4,thé\n".encode("cp1252"))
    errors = run("reduce t.csv", code=1).errors
    assert "line 9002" in errors and "--encoding" in errors


def test_utf_8_after_windows_1252_is_an_error_with_its_line():
    put("t.csv", "n,x,y\nthé,1,2\nb,3,1\n".encode("cp1252") + "café,4,4\n".encode())
    assert "line 4" in run("reduce t.csv", code=1).errors


def test_the_encoding_may_first_show_late():
    frame = measured(9000).assign(name=["tea"] * 8999 + ["thé"])
    result = run("reduce", export("t.csv", frame, encoding="cp1252"))
    assert list(result.cells["name"]) == list(frame["name"]) and "Windows-1252" in result.errors


def test_a_named_encoding_has_no_fallback():
    put("t.csv", "n,x,y\na,1,2\né,3,1\nc,4,4\n".encode("cp1252"))
    assert "line 3" in run("reduce t.csv --encoding utf-8", code=1).errors


def test_the_bytes_of_a_byte_order_mark_within_the_text_are_letters():
    put("t.csv", "n,x,y\nþÿ,1,2\nb,3,1\nc,4,4\n".encode("cp1252"))
    assert list(run("reduce t.csv").cells["n"]) == ["þÿ", "b", "c"]
