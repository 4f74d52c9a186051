"""Exit codes, messages and start-up."""

import os
import pty
import subprocess
import sys
import time

import pandas as pd
import pytest
from support import BASE, PROGRAM, export, files, measured, put, run, shell

import pcacli


def test_a_progress_bar_shows_on_a_terminal():
    terminal, child_side = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "1"}
    with subprocess.Popen(
        [PROGRAM, "reduce", "-", "-o", "out.csv"], stdin=subprocess.PIPE, stderr=child_side, env=environment
    ) as process:
        process.stdin.write(b"x,y\n" + b"1,2\n3,1\n" * 100_000)
        time.sleep(0.6)
        process.stdin.close()
        shown = b""
        while b"kept" not in shown:
            shown += os.read(terminal, 4096)
    assert b"reading" in shown and b"\x1b[3" not in shown


FRAME = measured(300)


@pytest.mark.parametrize("reader", ["| head -1", "2>&1 | head -1", "| true", "2>&-"])
def test_the_verdict_comes_through_a_closed_pipe(reader):
    frame = measured(60_000)
    pcacli.fit(frame, 2, save_model="m.json")
    export("good.csv", frame), export("bad.csv", pd.concat([frame[:30_000], frame[30_000:] * [99, 1, 1, 1]]))
    assert shell(f"pcacli check good.csv --model m.json {reader}") == 0
    assert shell(f"pcacli check bad.csv --model m.json {reader}") == 3


def test_a_failure_in_a_batch_comes_through_a_closed_pipe():
    export("in/a.csv", FRAME), put("in/z.csv", "x,y / 1,2 / 3")
    assert shell("pcacli explain in 2>&1 | true") == 1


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
        "reduce t.csv -k two",
        "reduce t.csv -k 1.5",
        "reduce",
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
        ("reduce t.csv -k 1 --scale none --label n --header -q", {"pydantic"}),
        ("check t.csv -k 1", {"matplotlib", "pandas"}),
        ("explain t.csv", {"matplotlib", "scipy", "pandas", "pydantic"}),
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
