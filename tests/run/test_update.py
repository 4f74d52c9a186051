"""--update"""

import os
from pathlib import Path

import pytest
from support import export, files, measured, put, run


@pytest.fixture(autouse=True)
def tables():
    for seed in range(3):
        export(f"in/{seed}.csv", measured(40, seed=seed))


def rewritten(line, code=0):
    """The files that the command makes anew."""
    before = {name: os.stat(name).st_mtime_ns for name in files()}
    run(line, code=code)
    return [
        name for name in files() if os.stat(name).st_mtime_ns != before.get(name) and "/." not in f"/{name}"
    ]


def test_only_what_has_changed_is_made_again():
    line = "reduce in -k 2 --out-dir out --update"
    assert len(rewritten(line)) == 3
    assert "3 up to date" in run(line).errors
    assert rewritten(f"{line} -q") == []
    was = os.stat("in/1.csv")
    put("in/1.csv", Path("in/1.csv").read_bytes().replace(b"7", b"8"))
    os.utime("in/1.csv", ns=(was.st_atime_ns, was.st_mtime_ns))
    assert rewritten(line) == ["out/1.csv"]
    put("out/0.csv", "edited")
    os.remove("out/2.csv")
    assert rewritten(line) == ["out/0.csv", "out/2.csv"]
    for option in ("--scale none", "--decimals 2", "--reconstruct"):
        assert len(rewritten(f"{line} {option}")) == 3
    assert len(rewritten("reduce in -k 2 --out-dir out --reconstruct")) == 3


def test_another_model_counts():
    line = "reduce in --model m.json --out-dir out --update"
    for fitted in ("0", "1"):
        run(f"reduce in/{fitted}.csv --save-model m.json")
        assert len(rewritten(line)) == 3 and rewritten(line) == []


@pytest.mark.parametrize(
    "line",
    [
        "reduce in/0.csv -o o.csv --save-model m.json",
        "reduce in --combine --out-dir out",
        "explain in/0.csv -o o.json --plot o.svg",
        "check in/0.csv -o o.csv --verdict v.json",
    ],
)
def test_one_run_is_repeated_whole_or_not_at_all(line):
    outputs = rewritten(f"{line} --update")
    assert rewritten(f"{line} --update") == []
    os.remove(outputs[-1])
    assert rewritten(f"{line} --update") == outputs


def test_a_failed_check_fails_again():
    run("reduce in/0.csv --save-model m.json")
    export("in/1.csv", measured(40) + 9)
    os.remove("in/2.csv")
    line = "check in --model m.json --out-dir out --update"
    run(line, code=3)
    assert rewritten(line, code=3) == ["out/1.csv"]


@pytest.mark.parametrize("line", ["reduce in/0.csv", "explain in", "check in --out-dir out --verdict v.json"])
def test_it_needs_files_to_compare(line):
    assert "--update" in run(f"{line} --update", code=2).errors
