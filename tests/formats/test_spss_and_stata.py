"""Which columns of these files are labels, and how those are shown."""

import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import close, measured, put, run, svd

import pcacli
from pcacli.formats import labelled

FRAME = measured(12, 2)
CODES = [1.0, 2.0, 3.0, 2.0] * 3
WORDS = {1: "low", 2: "mid"}
SHOWN = ["low", "mid", "3", "mid"] * 3
pytestmark = pytest.mark.filterwarnings("ignore:.*rows have missing values")


def survey():
    frame = FRAME.assign(
        likert=[*CODES[1:], 9],
        region=CODES,
        coded=CODES,
        phone=np.arange(12.0) + 123456789012345,
        born=pd.Timestamp("1999-12-31").date(),
        seen=pd.Timestamp("2020-01-02 03:04:05"),
        month_end=13797216000.0,
        clock=32700.0,
    )
    pyreadstat.write_sav(
        frame,
        "t.sav",
        variable_measure={"c0": "nominal", "likert": "ordinal", "region": "nominal", "phone": "nominal"},
        variable_value_labels={"likert": WORDS, "coded": WORDS},
        variable_format={"month_end": "MOYR8", "clock": "TIME8"},
        missing_ranges={"likert": [9]},
    )
    return frame


def test_spss_labels():
    frame = survey()
    result = run("reduce t.sav -k 3")
    close(result.scores, [*svd(frame[["c0", "c1", "likert"]][:11]).scores, [np.nan] * 3])
    assert list(result.cells["coded"]) == SHOWN
    first = ["1", "low", "123456789012345", "1999-12-31", "2020-01-02 03:04:05", "2020-01-01", "09:05:00"]
    assert list(result.cells.iloc[0, :-3]) == first


def test_a_category_that_is_asked_for_is_its_codes_and_so_with_the_model():
    frame = survey()
    fitted = run("reduce t.sav --columns c0,coded --label likert -k 2 --save-model m.json")
    close(fitted.scores, svd(frame[["c0", "coded"]]).scores)
    assert fitted.cells["likert"][0] == "mid"
    assert run("reduce - --model m.json", stdin=Path("t.sav").read_bytes()).content == fitted.content


@pytest.mark.parametrize("version", [114, 118])
def test_stata_labels(version):
    day = pd.Timestamp("2020-04-01")
    periods = dict.fromkeys(["td", "tc", "tm", "tq", "ty"], day)
    frame = FRAME.assign(kind=np.int8(CODES), **periods)
    frame.loc[0, "c0"] = np.nan
    dates = {unit: unit for unit in periods}
    frame.to_stata(
        "t.dta", write_index=False, version=version, convert_dates=dates, value_labels={"kind": WORDS}
    )
    result = run("reduce t.dta -k 2")
    close(result.scores[1:], svd(FRAME[1:]).scores)
    assert list(result.cells["kind"]) == SHOWN
    assert list(result.cells.iloc[0, 1:-2]) == [
        "2020-04-01",
        "2020-04-01 00:00:00",
        "2020m4",
        "2020q2",
        "2020",
    ]


def test_a_label_for_a_missing_value_makes_no_category():
    frame = FRAME.astype(object)
    frame.loc[0, "c0"] = "a"
    gaps = {"missing_user_values": {"c0": ["a"]}, "variable_value_labels": {"c0": {"a": "refused"}}}
    pyreadstat.write_dta(frame, "t.dta", **gaps)
    close(pcacli.fit("t.dta", components=2).components, svd(FRAME[1:]).components)


@pytest.mark.parametrize("packing", [{}, {"row_compress": True}, {"compress": True}])
@pytest.mark.parametrize("rows", [12, -1])
@pytest.mark.parametrize("cells", [8, 10])
def test_in_several_runs_even_with_no_count_of_rows(packing, rows, cells, monkeypatch):
    monkeypatch.setattr(labelled, "_RUN_CELLS", cells)
    pyreadstat.write_sav(FRAME, "t.sav", **packing)
    content = Path("t.sav").read_bytes()
    model = pcacli.fit(put("t.sav", content[:80] + struct.pack("<i", rows) + content[84:]), components=2)
    close(model.eigenvalues, svd(FRAME).eigenvalues)


@pytest.mark.parametrize("packing", [{}, {"row_compress": True}, {"compress": True}, None])
def test_a_cut_file(packing):
    if packing is None:
        pyreadstat.write_dta(measured(300), "t")
    else:
        pyreadstat.write_sav(measured(300), "t", **packing)
    with pytest.raises(pcacli.PcaError, match="cannot read"):
        pcacli.fit(put("t", Path("t").read_bytes()[:-320]))
