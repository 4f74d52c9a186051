"""Faults of older libraries, which must not come back. See `make floors`."""

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tifffile
from support import close, export, measured, put, run, svd

import pcacli


@pytest.mark.parametrize("other", [np.float16, np.float64])
def test_a_null_among_float16_is_a_gap(other):
    frame = measured(20, 2).astype({"c0": np.float16, "c1": other})
    is_null = np.arange(20) == 3
    pq.write_table(pa.table({"a": pa.array(frame["c0"], mask=is_null), "b": frame["c1"]}), "t.parquet")
    scores = run("reduce t.parquet -k 2").scores
    assert np.isnan(scores[3]).all()
    close(scores[~is_null], svd(frame[~is_null]).scores)


@pytest.mark.parametrize(
    ("bits", "stored", "zero"), [(16, ">i2", 0), (16, ">i2", 32768), (32, ">i4", 0), (-32, ">f4", 0)]
)
def test_fits_samples_are_big_endian_and_signed(bits, stored, zero):
    values = np.random.default_rng(0).integers(-900, 900, (6, 8))
    cards = {"SIMPLE": "T", "BITPIX": bits, "NAXIS": 2, "NAXIS1": 8, "NAXIS2": 6, "BZERO": zero}
    header = "".join(f"{key:8}= {value:>20}".ljust(80) for key, value in cards.items()) + "END"
    put("t.fits", header.ljust(2880).encode() + values[::-1].astype(stored).tobytes().ljust(2880, b"\0"))
    run("compress-image t.fits -k 9 -o o.tif")
    close(tifffile.imread("o.tif"), values + zero, 1e-3)


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#DIV/0!"])
def test_a_newer_error_value_in_a_workbook_is_a_gap(error):
    frame, book = measured(20), openpyxl.Workbook()
    for row in [list(frame), *frame.to_numpy().tolist()]:
        book.active.append(row)
    book.active["B21"].value, book.active["B21"].data_type = error, "e"
    book.save("t.xlsx")
    close(run("reduce t.xlsx -k 2").scores, [*svd(frame[:19]).scores[:, :2], [np.nan] * 2])


def test_a_label_like_rich_text_stays_text_in_a_workbook():
    labels = ["<r>x</r>", "<r><t>a</t></r>", "<r>a & b</r>", "plain"]
    run("reduce -o o.xlsx", export("t.csv", measured(4).assign(name=labels)))
    assert [cell.value for cell in openpyxl.load_workbook("o.xlsx").active["A"][1:]] == labels


def test_a_1_under_true_stays_a_1():
    frame = measured(4).assign(name=pd.Series([True, 1, "yes", "no"], dtype=object))
    frame.to_excel("t.xlsx", index=False, engine="xlsxwriter")
    assert list(run("reduce t.xlsx").cells["name"]) == ["True", "1", "yes", "no"]
    model = pcacli.fit(pd.read_excel("t.xlsx", engine="openpyxl"), transpose=True)
    assert model.columns == ("True", "1", "yes", "no")
