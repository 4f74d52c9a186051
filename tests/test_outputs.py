import gzip
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import BASE, BASE_SCORES, PROGRAM, close, files, put, run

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


@pytest.mark.parametrize(
    "options", ["-o t.csv", "-o link.csv", "--save-model ./t.csv", "-o a --save-model a", "--out-dir ."]
)
def test_an_input_is_never_overwritten(options):
    os.symlink(put("t.csv", BASE), "link.csv")
    run(f"reduce t.csv {options}", code=2)
    assert Path("t.csv").read_text().startswith("x,y") and files() == ["link.csv", "t.csv"]


def test_a_replaced_file_keeps_its_permissions_and_links():
    Path(put("private.csv", "old")).chmod(0o600)
    os.symlink("private.csv", "link.csv")
    run("reduce -o link.csv", put("t.csv", BASE))
    assert (
        Path("private.csv").read_text().startswith("PC1")
        and Path("private.csv").stat().st_mode & 0o777 == 0o600
    )


def test_quiet():
    assert run("reduce -q", put("t.csv", BASE)).errors == ""
    assert all(
        word in run("reduce t.csv").errors for word in ["4 used", "x, y", "unit variance", "2 components"]
    )


@pytest.mark.parametrize(
    "line",
    [
        "reduce t.csv -k 1 --variance 0.9",
        "reduce t.csv -k 0",
        "reduce t.csv --variance 90",
        "reduce t.csv --ddof 2",
        "reduce t.csv --scale minmax",
        "reduce t.csv -d ab",
        "reduce t.csv --encoding nonsense",
        "reduce t.csv -o out.png",
        "reduce t.csv -o out.xls",
        "reduce t.csv --model m --scale none",
        "reduce t.csv --model m --columns x",
        "reduce t.csv --model m --label x",
        "reduce t.csv --model m -k 3",
        "reconstruct t.csv",
        "explain",
        "explain t.csv --plot p.gif",
        "check t.csv --level 1",
    ],
)
def test_bad_usage_is_exit_2(line):
    run("reduce --save-model m", put("t.csv", BASE))
    assert not run(line, code=2).content and files() == ["m", "t.csv"]


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("reduce t.csv", {"matplotlib", "scipy", "jinja2", "pandas", "PIL", "rich"}),
        ("check t.csv -k 1", {"matplotlib", "pandas"}),
        ("explain t.csv", {"matplotlib", "scipy", "pandas"}),
        ("--help", {"numpy", "pyarrow"}),
        ("reduce -h", {"numpy", "pyarrow"}),
        ("--version", {"numpy", "pyarrow", "rich"}),
    ],
)
def test_commands_import_only_what_they_need(line, unwanted):
    put("t.csv", 'n,x,y / "a,""b""",$16,28 / b,4,"1,200.5" / c,14,17 / d,6,23 / e,NA,1')
    log = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "pcacli", *line.split()],
        capture_output=True,
        text=True,
        check=True,
    )
    assert not unwanted & {entry.split("|")[-1].strip() for entry in log.stderr.splitlines()}


def test_shell_completion():
    words = {"_PCACLI_COMPLETE": "complete_bash", "COMP_WORDS": "pcacli reduce --wh", "COMP_CWORD": "2"}
    assert run("", env={**os.environ, **words}).text.split() == ["--whiten"]
