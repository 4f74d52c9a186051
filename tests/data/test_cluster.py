"""A real scheduler and two worker processes on loopback."""

import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from sparse_files import counts, write_h5ad
from support import (
    BASE,
    PROGRAM,
    close,
    explain,
    export,
    files,
    low_rank,
    measured,
    put,
    run,
    save,
    shards,
    svd,
    wait_until,
)

import pcacli
from pcacli.formats.csv import blocks

DASK = str(Path(sys.executable).with_name("dask"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    yield from running_cluster(tmp_path_factory.mktemp("cluster"))


@pytest.fixture
def own_cluster(tmp_path):
    yield from running_cluster(tmp_path)


def running_cluster(folder):
    """The address, a client, and the processes: the scheduler's, then the workers'."""
    address = f"tcp://127.0.0.1:{free_port()}"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    lines = [
        ["scheduler", "--port", address.rsplit(":")[-1]],
        *[["worker", address, "--nthreads", "1", "--no-nanny"]] * 2,
    ]
    processes = [
        subprocess.Popen([DASK, *line, *shared], cwd=folder, stderr=subprocess.DEVNULL) for line in lines
    ]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield address, client, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_vectors_and_sparse_counts(cluster):
    values = counts(1300, 1100)
    oracle = svd(np.log1p(values), "none")
    Path("vectors").mkdir()
    for start, stop in [(0, 700), (700, 1300)]:
        write_h5ad(f"cells/{start}.h5ad", values[start:stop], start=start)
        pd.DataFrame({"embedding": list(values[start:stop])}).to_parquet(f"vectors/{start}.parquet")
    line = f"--combine --transform log1p -k 3 --scale none --cluster {cluster[0]}"
    close(run(f"reduce cells {line} --save-model m.json").scores, oracle.scores[:, :3])
    run(f"reduce vectors {line} --out-dir out --to parquet")
    close(pd.read_parquet("out")["embedding"].tolist(), oracle.scores[:, :3])
    recall = "--combine --recall 3 -k 5 --top 20"
    assert explain(f"cells {recall} --cluster {cluster[0]}")["recall"] == explain(f"cells {recall}")["recall"]


def test_the_cluster_gives_the_local_result(cluster, monkeypatch):
    address, oracle = cluster[0], shards()
    remote = run(f"reduce shards --combine -k 3 --cluster {address}")
    assert list(remote.table["id"]) == list(range(500))
    close(remote.scores, oracle.scores[:, :3], 1e-9)
    run(f"check shards --combine -k 3 --out-dir checked --cluster {address}")
    assert len(pd.read_csv("checked/3.csv")) == 299
    errors = run(f"reduce shards -k 3 --out-dir each --cluster {address}", code=1).errors
    assert files("each") == ["0.csv", "3.csv"] and "3 failed" in errors

    wide = low_rank(30, 1500, 3)
    close(
        explain(f"-k 2 --cluster {address}", save("wide.csv", wide))["eigenvalues"], svd(wide).eigenvalues[:2]
    )

    monkeypatch.setattr(blocks, "PART_BYTES", 20_000)  # ranges of one file, with line breaks in its labels
    monkeypatch.setattr(blocks, "CHUNK_BYTES", 3000)
    monkeypatch.setattr(blocks, "END_BYTES", 100)
    frame = pd.DataFrame(low_rank(3000, 3, 2), columns=list("abc")).assign(note="two\nlines")
    frame.to_csv("large.csv", index=False)
    model = pcacli.fit("large.csv", 2, cluster=address)
    assert model.rows_used == 3000
    close(model.components, svd(frame[list("abc")]).components[:2], 1e-9)
    with open("large.csv", "a") as file:
        file.write("1,oops,3,x\n")
    with pytest.raises(pcacli.PcaError, match="line 6002"):
        pcacli.fit("large.csv", cluster=address)


def test_a_verdict_on_a_cluster_is_the_local_one(cluster, monkeypatch):
    monkeypatch.setattr(blocks, "PART_BYTES", 300_000)
    frame = measured(60_000)
    export("fitted.csv", frame[:30_000])
    export("day.csv", frame[30_000:].assign(c1=frame["c1"] + 2))
    local = pcacli.fit("fitted.csv", 2).verdict("day.csv")
    remote = pcacli.fit("fitted.csv", 2, cluster=cluster[0], save_model="m.json").verdict(
        "day.csv", cluster=cluster[0]
    )
    assert remote == local and "c1" in [finding.column for finding in remote.findings[:2]]
    run(f"check day.csv fitted.csv --model m.json --out-dir out --plot p.png --cluster {cluster[0]}", code=3)
    assert files("out") == ["day.csv", "day.p.png", "fitted.csv", "fitted.p.png"]


def test_analyses_on_a_cluster_are_the_local_ones(cluster):
    frame = measured(400, 6).assign(name=[f"s{at}" for at in range(400)], w=np.arange(400) % 4)
    export("shards/1.csv", frame[:150])
    export("shards/2.csv", frame[150:])
    export("sheet.csv", frame[["name"]].assign(kind=list("abcd") * 100, age=frame["c0"] * 2))
    for flags in (
        "--weights w --categories kind --rotate promax",
        "--label w --robust --transform msc,median-ratio",
    ):
        line = f"shards --combine -k 2 --metadata sheet.csv {flags} --color-by kind --plot p.svg"
        local, remote = explain(line), explain(f"{line} --cluster {cluster[0]}")
        close(remote["eigenvalues"], local["eigenvalues"])
        close(remote["associations"]["age"], local["associations"]["age"])


def test_suspects_and_ends_on_a_cluster(cluster, monkeypatch):
    monkeypatch.setattr(blocks, "PART_BYTES", 5000)
    monkeypatch.setattr(blocks, "CHUNK_BYTES", 2000)
    monkeypatch.setattr(blocks, "END_BYTES", 100)
    frame = measured(900)
    written = frame.copy()
    written.iloc[[3, 800], 1] = -999
    header, *rows = written.to_csv(index=False).splitlines()
    total = ",".join(map(str, frame.sum()))
    put("t.csv", " / ".join([header, *rows[:400], total, *rows[400:700], header, *rows[700:], "Source: x"]))
    with pytest.raises(pcacli.PcaError, match=r"-999.*2 cells.*line 402.*line 703"):
        pcacli.fit("t.csv", cluster=cluster[0])
    model = pcacli.fit("t.csv", cluster=cluster[0], suspects="drop", missing="mean")
    close(model.mean, written.replace(-999, np.nan).mean())
    assert "left 1 line below the table: 'Source: x'" in model.notes


def test_a_killed_worker_changes_nothing(own_cluster):
    address, client, (_, *workers) = own_cluster
    values = low_rank(2000, 5, 2)
    content = Path(save("t.csv", values)).read_bytes()
    for number in range(150):
        put(f"in/{number}.csv", content)
    line = [PROGRAM, "explain", "in", "--combine", "--format", "json", "--cluster", address, "-o", "out.json"]
    with subprocess.Popen(line) as process:
        wait_until(lambda: client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > 170)
        workers[0].kill()
        assert process.poll() is None and process.wait(120) == 0
    result = pd.read_json("out.json", typ="series", precise_float=True)
    assert result["rows_used"] == 300_000
    close(result["eigenvalues"], svd(np.tile(values, (2, 1))).eigenvalues, 1e-9)


def test_every_path_is_the_clients(own_cluster, tmp_path):
    address, frame = own_cluster[0], measured(60)
    beside_workers = [
        put(str(tmp_path / name), "theirs") for name in ("m.json", "t.csv", "p.png", "in/a.csv")
    ]
    run(f"reduce -k 2 --out-dir o --save-model m.json --cluster {address}", export("t.csv", frame))
    run(f"explain t.csv --out-dir o --plot p.png --cluster {address}")
    export("in/a.csv", frame[:20]), export("in/b.csv", frame[20:])
    run(f"reduce in --model m.json --out-dir each --cluster {address}", umask=0o077)
    assert Path("each/a.csv").stat().st_mode & 0o777 == 0o600
    run(f"reduce in --combine -k 2 --out-dir joint --cluster {address}")
    for folder in ("each", "joint"):
        scores = pd.concat(pd.read_csv(f"{folder}/{name}.csv") for name in "ab")
        close(scores, svd(frame).scores[:, :2])
    assert {"m.json", "p.png", "o/t.csv", "o/t.txt"} < set(files())
    assert [Path(path).read_text() for path in beside_workers] == ["theirs\n"] * 4
    assert not any((tmp_path / folder).exists() for folder in ("o", "each", "joint"))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_scheduler_that_stops_is_an_error(own_cluster, number):
    address, client, (scheduler, *_) = own_cluster
    content = Path(save("t.csv", low_rank(2000, 5, 2))).read_bytes()
    for name in range(400):
        put(f"in/{name}.csv", content)
    line = [PROGRAM, "reduce", "in", "--combine", "--cluster", address, "-o", "out.csv"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > 20)
        scheduler.send_signal(number)
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 1 and address in errors and "Traceback" not in errors
    assert not list(Path().glob("*out.csv*"))


def test_no_scheduler_or_no_dask():
    assert (
        "dask scheduler"
        in run(f"reduce --cluster 127.0.0.1:{free_port()}", put("t.csv", BASE), code=1).errors
    )
    program = "import sys; sys.modules['distributed'] = None; from pcacli.__main__ import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "reduce", "t.csv", "--cluster", "127.0.0.1:1"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "[dask]" in done.stderr
