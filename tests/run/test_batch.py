"""Each input as a run of its own."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image
from support import (
    BASE,
    PROGRAM,
    SAMPLES,
    close,
    export,
    files,
    low_rank,
    measured,
    put,
    run,
    save,
    svd,
    wait_until,
)

from pcacli.system import quotas


@pytest.mark.skipif(quotas.cores() < 2, reason="one core needs no workers")
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_workers_end_with_their_parent(number):
    content = Path(export("t.csv", measured(20_000))).read_bytes()
    for name in range(60):
        put(f"in/{name}.csv", content)
    line = [PROGRAM, "reduce", "in", "--out-dir", "out", "--to", "xlsx"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        wait_until(lambda: list(Path().glob("out/.*.part")))
        process.send_signal(number)
        process.communicate(timeout=30)  # the pipes close with the last worker
    assert all(name.endswith(".xlsx") for name in os.listdir("out")) and len(os.listdir("out")) < 60


def test_a_folder_keeps_its_shape_and_a_bad_file_stops_nothing():
    Path("in/deep").mkdir(parents=True)
    tables = {f"{'deep/' * (seed % 2)}t{seed}.csv": low_rank(20, 4, 2, seed=seed) for seed in range(70)}
    for name, values in tables.items():
        save(f"in/{name}", values)
    put("in/bad.csv", f"{BASE} / 1,oops")
    put("in/notes.md", "not a table")
    for _ in range(2):  # the second run must not take the first one's outputs
        errors = run("reduce in -k 2 --out-dir in/out", code=1).errors
        assert (
            files("in/out") == sorted(tables)
            and errors.count("bad.csv") == 1
            and "70 files, 1 failed" in errors
        )
    for name, values in tables.items():
        close(pd.read_csv(f"in/out/{name}"), svd(values).scores[:, :2])


def test_two_inputs_never_share_an_output():
    names = [put(name, BASE) for name in ("a/t.csv", "a/t.tsv", "a/t.csv.gz", "b/t.csv")]
    run("reduce --out-dir out --to parquet", *names)
    assert len(files("out")) == 4
    run("reduce a b --out-dir more")
    assert len(files("more")) == 4


def test_every_command_takes_a_folder():
    put("in/a.csv", BASE)
    put("in/b.csv", "y,x / 280,16 / 120,4 / 170,14 / 230,6")
    assert "--out-dir" in run("reduce in", code=2).errors
    lines = run("explain in --format json").text.splitlines()
    assert [json.loads(line)["file"] for line in lines] == ["in/a.csv", "in/b.csv"]
    assert list(run("explain in --format csv").table["file"]) == ["in/a.csv"] * 2 + ["in/b.csv"] * 2
    run("explain in --format json --out-dir explained")
    assert json.loads(Path("explained/a.json").read_text())["rows"] == 4

    run("reduce in/a.csv --save-model m")
    assert "in/b.csv: check failed" in run("check in --model m --out-dir checked", code=3).errors
    run("reduce in --model m --out-dir scores")
    run("reconstruct scores --model m --out-dir back")
    close(pd.read_csv("back/b.csv"), pd.read_csv("in/b.csv")[["x", "y"]])


def test_a_folder_of_pictures():
    Path("in").mkdir()
    for number in range(3):
        Image.open(SAMPLES / "camera.png").crop((0, 50 * number, 90, 200)).save(f"in/{number}.png")
    reports = run("compress-image in --out-dir packed --to pcai --format json").text.splitlines()
    assert len(reports) == 3 and all(json.loads(line)["psnr"] >= 35 for line in reports)
    run("reconstruct packed --out-dir opened")
    assert files("opened") == files("in") and Image.open("opened/2.png").size == (90, 100)
    for _ in range(2):
        run("compress-image in -k 3")
    assert len(files("in")) == 6


def test_ctrl_c_leaves_only_whole_files():
    content = Path(save("t.csv", low_rank(3000, 10, 3))).read_bytes()
    for number in range(300):
        put(f"in/{number}.csv", content)
    process = subprocess.Popen(
        [PROGRAM, "reduce", "in", "--out-dir", "out"], stderr=subprocess.PIPE, start_new_session=True
    )
    wait_until(lambda: list(Path("out").glob("*.csv")))
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[1].strip() == b"" and process.returncode == 130
    assert 0 < len(files("out")) < 300
    assert {Path("out", name).read_bytes() for name in files("out")} == {run("reduce t.csv").content}
