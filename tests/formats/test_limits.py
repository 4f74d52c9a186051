"""Small files that ask for much, and odd types."""

import gzip
import json
import struct
import zipfile
import zlib
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tifffile
import xlsxwriter
from PIL import Image
from support import close, explain, measured, peak_megabytes, put, run, svd


def npy_header(shape):
    with open("t.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return "t.npy"


def packed(start, unit, megabytes=200):
    block = gzip.compress(unit * ((1 << 20) // len(unit)))
    return put("t.gz", gzip.compress(start) + block * megabytes)


def png_header(side):
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0),
        b"IDAT" + zlib.compress(bytes(99)),
    ]
    sealed = [
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    ]
    return put("t.png", b"\x89PNG\r\n\x1a\n" + b"".join(sealed))


def tiff_with(*tags):
    tifffile.imwrite("t.tif", np.zeros((16, 16), np.uint8), tile=(16, 16), compression="zlib", metadata=None)
    with tifffile.TiffFile("t.tif", mode="r+") as file:
        for tag in tags:
            file.pages.first.tags[tag].overwrite(24_000)
    return "t.tif"


def padded_workbook():
    measured(5).to_excel("t.xlsx", engine="xlsxwriter")
    with zipfile.ZipFile("t.xlsx", "a", zipfile.ZIP_DEFLATED) as book, book.open("xl/more.xml", "w") as part:
        for _ in range(200):
            part.write(b" " * (1 << 20))
    return "t.xlsx"


def one_long_text_in_every_row():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for number in range(30_000):
            sheet.write_row(number, 0, [number, number % 7, "x" * 32_000])
    return "t.xlsx"


def ods(*rows):
    """Each row is its count of repeats and its cells: a value, or None, and its count of repeats."""

    def cell(value, times):
        kind = {float: f'office:value-type="float" office:value="{value}"', str: 'office:value-type="string"'}
        text = "" if value is None else f"<text:p>{value}</text:p>"
        start = f'<table:table-cell table:number-columns-repeated="{times}" {kind.get(type(value), "")}>'
        return f"{start}{text}</table:table-cell>"

    table = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">'
        f"{''.join(cell(*each) for each in cells)}</table:table-row>"
        for times, cells in rows
    )
    with zipfile.ZipFile("t.ods", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Sheet1">{table}</table:table>')
    return "t.ods"


def long_lists():
    zeros = pa.ListArray.from_arrays(np.arange(5) * 8_000_000, np.zeros(32_000_000, np.int8))
    pq.write_table(pa.table({**measured(4), "list": zeros}), "t.parquet")
    return "t.parquet"


GREEDY = {
    "no rows of a billion columns": lambda: npy_header((0, 10**9)),
    "rows that are not there": lambda: npy_header((10**12, 3)),
    "empty lines": lambda: packed(b"", b"\n"),
    "separators": lambda: packed(b"", b","),
    "a quote that never closes": lambda: packed(b'x,y\n1,2\n3,"', b"a\n"),
    "a packed array": lambda: packed(Path(npy_header((1 << 25, 1))).read_bytes(), b"\0", 256),
    "a wide picture": lambda: png_header(20_000),
    "a TIFF with one tile of many": lambda: tiff_with("ImageWidth", "ImageLength"),
    "a TIFF with a huge tile": lambda: tiff_with("TileWidth", "TileLength"),
    "a padded workbook": padded_workbook,
    "a shared text": one_long_text_in_every_row,
    "a repeated cell": lambda: ods((1_000_000, [(1.5, 40)])),
    "long lists": long_lists,
}


@pytest.mark.parametrize("kind", GREEDY)
def test_a_small_file_that_asks_for_much_is_refused_in_little_memory(kind):
    assert peak_megabytes("reduce", GREEDY[kind](), code=1) < 600


@pytest.mark.parametrize("content", [" ", None])
@pytest.mark.parametrize("corner", ["U1048576", "XFD1048576"])
def test_a_blank_in_a_workbooks_far_corner(corner, content):
    frame = measured(30)
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([list(frame), *frame.to_numpy().tolist()]):
            sheet.write_row(number, 0, row)
        sheet.write(corner, content, book.add_format({"bold": True}))
    assert peak_megabytes("reduce", "t.xlsx", "-k", "2", "-o", "o.csv") < 300
    close(pd.read_csv("o.csv"), svd(frame).scores[:, :2])


def test_a_far_blank_in_a_workbook_that_declares_no_size():
    frame, book = measured(30).assign(name="a_x000D_b"), openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [list(frame), *frame.to_numpy().tolist(), *[[]] * 20_000, [None] * 16_000 + [" "]]:
        sheet.append(row)
    book.save("t.xlsx")
    assert peak_megabytes("reduce", "t.xlsx", "-k", "2", "-o", "o.csv") < 300
    close(pd.read_csv("o.csv")[["PC1", "PC2"]], svd(measured(30)).scores[:, :2])
    assert set(pd.read_csv("o.csv")["name"]) == {"a\rb"}


def test_a_far_blank_in_an_ods_file():
    frame = measured(30)
    rows = [(1, [(value, 1) for value in row]) for row in [list(frame), *frame.to_numpy().tolist()]]
    ods(*rows, (1_048_000, [(None, 21)]), (1, [(None, 20), (" ", 1)]))
    assert peak_megabytes("reduce", "t.ods", "-k", "2", "-o", "o.csv") < 300
    close(pd.read_csv("o.csv"), svd(frame).scores[:, :2])


def test_a_long_label_that_parquet_stores_once():
    labels = pa.DictionaryArray.from_arrays([0] * 100 + [1] * 29_900, ["short", "x" * 50_000])
    pq.write_table(pa.table({**measured(30_000), "name": labels}), "t.parquet", store_schema=False)
    assert peak_megabytes("explain", "t.parquet", "-o", "o.json") < 700
    close(json.loads(Path("o.json").read_text())["eigenvalues"], svd(measured(30_000)).eigenvalues)


def test_a_huge_blank_picture_is_not_compressed():
    Image.new("1", (9000, 9000)).save("t.png")
    assert peak_megabytes("compress-image", "t.png", "-o", "o.pcai", code=1) < 600


def test_the_visible_sheet_is_preferred():
    with pd.ExcelWriter("t.xlsx", engine="xlsxwriter") as book:
        for name, rows in {"Codes": 6, "Results": 25}.items():
            measured(rows).to_excel(book, sheet_name=name, index=False)
        book.sheets["Results"].activate()
        book.sheets["Codes"].hide()
    assert explain("t.xlsx")["rows"] == 25 and explain("t.xlsx --sheet Codes")["rows"] == 6


@pytest.mark.parametrize("dtype", [np.longdouble, np.float16, ">f4"])
@pytest.mark.parametrize("order", "CF")
def test_any_float_in_an_array_file(dtype, order):
    values = np.asarray(measured(40), dtype, order=order)
    np.save("t.npy", values)
    result = run("reduce t.npy -k 2 --label x1")
    close(result.scores, svd(values[:, 1:]).scores[:, :2])
    close(result.table["x1"], values[:, 0], 1e-5)
