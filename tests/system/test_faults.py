"""Full disks, signals, damaged files and limits: a clear error, and nothing lost or left behind."""

import gzip
import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import BASE, PROGRAM, files, limited, low_rank, peak_megabytes, put, run, save, wait_until


@pytest.mark.parametrize("output", ["out.csv", "out.csv.gz", "out.parquet", "out.npy", "out.xlsx"])
def test_a_full_disk_leaves_the_earlier_file(output):
    save("t.csv", low_rank(5000, 4, 2))
    errors = run(
        f"reduce t.csv -k 4 -o {put(output, 'earlier')}", code=1, **limited(resource.RLIMIT_FSIZE, 20_000)
    ).errors
    assert "cannot write" in errors and Path(output).read_text() == "earlier\n"
    assert files() == [output, "t.csv"] and files("../temp") == []


def test_a_full_disk_behind_standard_output():
    with open("/dev/full", "wb") as full:
        for command in ("reduce", "explain"):
            done = subprocess.run(
                [PROGRAM, command, put("t.csv", BASE)], stdout=full, stderr=subprocess.PIPE, text=True
            )
            assert done.returncode == 1 and "No space left" in done.stderr and "Traceback" not in done.stderr


def test_a_full_disk_for_the_spool():
    put("t.csv", b"a,b,c,d,e,f,g,h\n" + b"1,2,3,4,5,6,7,8\n8,1,6,3,4,5,2,7\n" * 400_000)
    assert "TMPDIR" in run("reduce t.csv", code=1, **limited(resource.RLIMIT_FSIZE, 1 << 20)).errors
    assert files("../temp") == []


@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_signal_while_writing(number, code):
    run("reduce --save-model m", put("t.csv", BASE))
    process = subprocess.Popen(
        [PROGRAM, "reduce", "-", "--model", "m", "-o", put("out.csv", "earlier")],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    process.stdin.write(b"x,y\n" + b"1.2345678,2.3456789\n" * 1_500_000)
    wait_until(lambda: any(part.stat().st_size for part in Path().glob(".*.part")))
    process.send_signal(number)
    assert process.wait(60) == code and process.communicate()[1].strip() == b""
    assert Path("out.csv").read_text() == "earlier\n"
    assert number == signal.SIGKILL or files() == ["m", "out.csv", "t.csv"]


@pytest.mark.parametrize(
    "line",
    [
        "reduce - -o no/out.csv",
        "reduce - --save-model no/m",
        "explain - --plot no/p.png",
        "compress-image - -o no/p.png",
    ],
)
def test_an_unwritable_folder_is_found_before_any_input_is_read(line):
    with subprocess.Popen([PROGRAM, *line.split()], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(60) == 1 and b"no/" in process.stderr.read()


@pytest.mark.parametrize(
    "name", ["t.csv.gz", "t.csv.bz2", "t.csv.xz", "t.csv.zst", "t.parquet", "t.xlsx", "t.npy"]
)
def test_a_cut_file(name):
    run(f"reduce -k 4 -o {name}", save("t.csv", low_rank(9000, 4, 2)))
    content = Path(name).read_bytes()
    result = run("reduce", put(name, content[: len(content) * 9 // 10]), code=1)
    assert f"{name}: cannot read" in result.errors and not result.content


def test_inputs_that_are_not_tables():
    assert "absent.csv" in run("reduce absent.csv", code=1).errors
    assert "junk" in run("reduce", put("junk", np.random.default_rng(0).bytes(5000)), code=1).errors
    np.save("objects.npy", np.array([{}, {}]), allow_pickle=True)
    assert "objects.npy" in run("reduce objects.npy", code=1).errors


def test_limits_are_refused():
    assert "limit" in run("reduce", put("line.gz", gzip.compress(b"1" * (130 << 20), 1)), code=1).errors
    assert "limit" in run("reduce", put("wide.csv", b"1," * 2_000_001 + b"1\n"), code=1).errors
    assert "limit" in run("compress-image", put("huge.pgm", b"P5 60000 60000 255\n"), code=1).errors
    np.save("t.npy", np.random.default_rng(0).integers(0, 9, (8000, 8000), np.uint8))
    assert "-k" in run("explain t.npy", code=1, **limited(resource.RLIMIT_DATA, 2500 << 20)).errors


def test_memory_does_not_grow_with_the_rows():
    rows = b"".join(
        b"r%d,%d,%d,%d,%d\n" % (row, row % 97, row % 89, row % 7, row % 1013) for row in range(200_000)
    )
    peaks = [
        peak_megabytes("reduce", put("t.csv", b"id,a,b,c,d\n" + rows * times), "-o", os.devnull)
        for times in (10, 40)
    ]
    assert 50 < peaks[1] < peaks[0] * 1.2 + 20
