"""One table in a shard of each format, and the public files in them."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from support import close, files, measured, put, run, svd

FRAME = measured(70).assign(name=[f"n{at}" for at in range(70)])
SCORES = svd(FRAME.iloc[:, :4]).scores


@pytest.fixture
def folder():
    parts = [FRAME[start : start + 10].reset_index(drop=True) for start in range(0, 70, 10)]
    Path("in").mkdir()
    parts[0].to_csv("in/0.csv", index=False)
    parts[1].to_csv("in/1.csv.zip", index=False)
    parts[2].to_json("in/2.jsonl.gz", orient="records", lines=True)
    parts[3].to_feather("in/3.feather")
    declared = "".join(f"@attribute c{at} real\n" for at in range(4)) + "@attribute name string\n"
    put("in/4.arff", f"@relation r\n{declared}@data\n{parts[4].to_csv(index=False, header=False)}".encode())
    pyreadstat.write_sav(parts[5], "in/5.zsav", compress=True)
    parts[6].to_stata("in/6.dta", write_index=False)
    return "in"


def test_combined_and_then_one_by_one_with_the_model(folder):
    result = run("reduce --combine -k 4 --save-model m.json", folder)
    close(result.scores, SCORES)
    assert list(result.cells["name"]) == list(FRAME["name"])
    run("reduce --model m.json --out-dir out", folder)
    assert files("out") == [f"{number}.csv" for number in range(7)]
    close(pd.concat(pd.read_csv(f"out/{name}") for name in files("out")).filter(like="PC"), SCORES)
    assert len(run("check --combine --model m.json --max-share 1", folder).table) == 70


def test_pandas_is_not_loaded(folder):
    script = (
        "import sys; from pcacli.cli.app import app_for\n"
        "for to in 'jsonl', 'arrow':\n"
        "    try: app_for([])(['reduce', 'in', '--combine', '-o', 'o.' + to])\n"
        "    except SystemExit as end: assert not end.code\n"
        "assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
