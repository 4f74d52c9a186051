"""Each output is in the format that its name asks for, or is refused."""

import gzip
import json
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import BASE, BASE_SCORES, PROGRAM, SAMPLES, close, export, files, measured, put, run, svd

FRAME = measured(300)


@pytest.mark.parametrize(
    "line",
    [
        *(f"reduce t.csv -o o.{suffix}" for suffix in ["sas7bdat", "json", "ORC", "zip", "h5", "pcai"]),
        "reduce t.csv -o o.parquet.gz",
        "reduce t.csv --out-dir o --to ods",
        "reduce t.csv --save-model m.pkl",
        "check t.csv -o o.png",
        "explain t.csv -o o.parquet",
        "explain t.csv -o o.html",
        "explain t.csv --format json -o o.csv",
        "explain t.csv --report o.pdf",
        *(f"compress-image p.png -o o.{suffix}" for suffix in ["csv", "png.gz", "pbm", "pfm"]),
    ],
)
def test_a_suffix_that_cannot_be_honoured_is_refused(line):
    export("t.csv", FRAME), put("p.png", (SAMPLES / "camera.png").read_bytes())
    run(line, code=2)
    assert files() == ["p.png", "t.csv"]


def test_suffixes_are_honoured():
    oracle = svd(FRAME)
    run("explain -o E.TSV --save-model m.json.gz --report r.html.gz", export("t.csv", FRAME))
    close(pd.read_csv("E.TSV", sep="\t")["eigenvalue"], oracle.eigenvalues)
    assert gzip.decompress(Path("r.html.gz").read_bytes()).lower().startswith(b"<!doctype html")
    run("explain t.csv -o e.json.gz")
    close(json.loads(gzip.decompress(Path("e.json.gz").read_bytes()))["eigenvalues"], oracle.eigenvalues)
    run("reduce t.csv --model m.json.gz -k 1 --reconstruct -o s.psv")
    assert list(pd.read_csv("s.psv", sep="|")) == list(FRAME)


LABELLED = 'name,x,y / =1+1,16,28 / "a\tb",4,12 / 007,14,17 / http://example.org,6,23'


READERS = {
    "tsv": lambda name: pd.read_csv(name, sep="\t"),
    "parquet": pd.read_parquet,
    "xlsx": lambda name: pd.read_excel(name, engine="calamine"),
    **dict.fromkeys(["csv.gz", "csv.bz2", "csv.xz"], pd.read_csv),
}


@pytest.mark.parametrize("suffix", READERS)
def test_formats(suffix):
    run(f"reduce --scale none -o out.{suffix}", put("t.csv", LABELLED))
    first, table = Path(f"out.{suffix}").read_bytes(), READERS[suffix](f"out.{suffix}")
    assert list(table["name"]) == ["=1+1", "a\tb", "007", "http://example.org"]
    close(table[["PC1", "PC2"]], BASE_SCORES)
    run(f"reduce t.csv --scale none -o out.{suffix}")
    assert Path(f"out.{suffix}").read_bytes() == first
    run(f"check t.csv -k 1 -o check.{suffix}")
    assert list(READERS[suffix](f"check.{suffix}")) == ["name", "t2", "spe", "outlier", "cause"]


def test_a_workbook_has_no_formulas_or_links():
    run("reduce -o out.xlsx", put("t.csv", LABELLED.replace("007", "{=1+1}")))
    sheet = zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet


def test_npy_says_that_it_has_no_labels():
    assert "lacks name" in run("reduce -q --scale none -o out.npy", put("t.csv", LABELLED)).errors
    close(np.load("out.npy"), BASE_SCORES)


def test_decimals():
    assert run("reduce --scale none --decimals 3", put("t.csv", BASE)).text.split()[1:3] == [
        "10.0,0.0",
        "-10.0,0.0",
    ]


def test_streams_as_inputs_and_outputs():
    expected = run("reduce", put("t.csv", BASE)).content
    assert run("reduce t.csv -o /dev/stdout").content == expected
    script = f"mkfifo fifo; {PROGRAM} reduce <(cat t.csv) -o fifo & cat fifo"
    script += f"; {PROGRAM} reduce t.csv -o /dev/stdout"
    with open("log", "wb") as log:
        subprocess.run(["bash", "-c", script], stdout=log, check=True, timeout=60)
    assert Path("log").read_bytes() == 2 * expected
    assert run("reduce -", stdin=gzip.compress(Path("t.csv").read_bytes())).content == expected
