"""Every row is read, or the run fails."""

import csv

import numpy as np
import pytest
from support import close, explain, export, measured, put, run, svd

import pcacli


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize(("opens", "closes"), [(0, 1), (5, 6), (100, 900), (7000, 7003)])
def test_stray_quotes_do_not_swallow_rows(opens, closes, place, separator):
    frame, labels = measured(8000), [f"part {number}" for number in range(8000)]
    labels[opens], labels[closes] = '"Jumbo', 'hose 3"'
    frame.insert(place, "name", labels)
    export("t.txt", frame, sep=separator, quoting=csv.QUOTE_NONE)
    with pytest.raises(pcacli.PcaError, match=f"line {opens + 2}") as refusal:
        pcacli.fit("t.txt")
    assert "--no-quotes" in refusal.value.hint
    assert list(pcacli.fit("t.txt", quotes=False).project("t.txt")["name"]) == labels


def test_ditto_marks_and_the_hint_for_them():
    frame = measured(60).assign(site=["north", '"', '"'] * 20)
    assert "--no-quotes" in run("reduce", export("t.csv", frame, quoting=csv.QUOTE_NONE), code=1).errors
    close(run("reduce t.csv --no-quotes -k 2").scores, svd(measured(60)).scores[:, :2])


@pytest.mark.parametrize(
    "label", ["two\nlines", "12 High St,\nLeeds,\nUK", "a,b,c,d,e\nf,g,h,i,j", "1\n2\n3"]
)
def test_a_label_may_really_span_lines(label):
    frame = measured(30).assign(note=["plain", label, "also plain"] * 10)
    assert list(run("reduce", export("t.csv", frame)).cells["note"]) == list(frame["note"])


def test_quotes_can_be_vouched_for():
    frame = measured(30).assign(note=["plain", "raw\n1,2,3,4,x\n5,6,7,8,y", "also plain"] * 10)
    assert "--quotes" in run("reduce", export("t.csv", frame), code=1).errors
    assert list(run("reduce t.csv --quotes").cells["note"]) == list(frame["note"])


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("columns", [[0], [2], [1, 3]])
def test_a_word_does_not_make_the_first_row_a_header(columns, labelled):
    frame = measured(50).astype(object)
    frame.iloc[0, columns] = "ERR"
    if labelled:
        frame.insert(0, "name", [f"s{number}" for number in range(50)])
    export("t.csv", frame, header=False)
    assert "--na 'ERR'" in run("reduce t.csv", code=1).errors
    assert explain("t.csv --na ERR")["rows"] == 50
    assert explain("t.csv --header")["rows"] == 49


@pytest.mark.parametrize(
    "rows",
    [
        "Ann,absent,absent / Bo,55,61 / Cy,70,48 / Di,81,90 / Ed,40,52",
        "1,ERR,FAIL / 2,5.12,21.30 / 3,4.80,20.75 / 4,5.33,21.92 / 5,4.91,20.10",
        "0,warming,21 / 1.5,5.12,61.3 / 2.5,4.80,60.7 / 3.5,5.33,61.9 / 4.5,4.91,60.1",
        "1,2,3,4,5 / 1,4,3,1,2 / 5,2,1,4,1 / 2,3,3,1,5 / 3,1,5,2,2",
    ],
)
def test_a_first_row_that_may_be_data_is_refused(rows):
    assert "--header" in run("reduce", put("t.csv", rows), code=1).errors


@pytest.mark.parametrize("header", ["0,1,2,3,4", "Control,Fe,Cu,Zn,Mn", "x,y,z,err,n"])
def test_a_plain_header_over_small_counts_is_no_doubt(header):
    counts = np.random.default_rng(0).integers(0, 10, (100, 5)).astype(str)
    if header.startswith("Control"):
        counts[:, 0] = ["Control", "Treated"] * 50
    assert explain("", put("t.csv", " / ".join([header, *map(",".join, counts)])))["rows"] == 100


def test_a_second_array_in_one_file():
    with open("t.npy", "wb") as file:
        np.save(file, measured(20)), np.save(file, measured(30))
    assert "more than one array" in run("reduce t.npy", code=1).errors
