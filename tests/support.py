"""Run the real command, and work out the right answers without any of pcacli's code."""

import io
import json
import os
import resource
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from launcher import launch

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_data"
SHARED = ROOT.parent / "shared" / "data"
PROGRAM = str(Path(sys.executable).with_name("pcacli"))
needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the public data files are not beside the checkout"
)

BASE = "x,y / 16,28 / 4,12 / 14,17 / 6,23"
BASE_SCORES = [[10, 0], [-10, 0], [0, 5], [0, -5]]


class Run(NamedTuple):
    content: bytes
    errors: str

    @property
    def text(self):
        return self.content.decode()

    @property
    def json(self):
        return json.loads(self.content)

    @property
    def table(self):
        return pd.read_csv(io.BytesIO(self.content), skip_blank_lines=False)

    @property
    def cells(self):
        return pd.read_csv(io.BytesIO(self.content), dtype=str, keep_default_na=False)

    @property
    def scores(self):
        return self.table.filter(regex=r"^PC\d+$").to_numpy()


def run(line, *more, code=0, stdin=b"", **options):
    """Run `pcacli LINE MORE...` and insist on its exit code."""
    arguments = [*shlex.split(line), *map(str, more)]
    if options.keys() - {"cwd"}:
        done = subprocess.run([PROGRAM, *arguments], input=stdin, capture_output=True, **options)
    else:
        done = launch(arguments, stdin, **options)
    errors = done.stderr.decode()
    assert done.returncode == code, errors
    assert "Traceback" not in errors and "Warning" not in errors, errors
    return Run(done.stdout, errors)


def explain(line, *more, **options):
    return run(f"explain --format json {line}", *more, **options).json


def put(name, rows):
    """Write a small table, given with ' / ' between its lines."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(rows if isinstance(rows, bytes) else (rows.replace(" / ", "\n") + "\n").encode())
    return name


def save(name, values, digits=17):
    header = ",".join(f"c{column}" for column in range(values.shape[1]))
    np.savetxt(name, values, f"%.{digits}g", ",", header=header, comments="")
    return name


def low_rank(rows, columns, rank, noise=0.3, seed=0):
    random = np.random.default_rng(seed)
    signal = (random.normal(size=(rows, rank)) * np.linspace(3, 1, rank)) @ random.normal(
        size=(rank, columns)
    )
    return signal + noise * random.normal(size=(rows, columns))


def measured(rows, columns=4, seed=0):
    """A table of plain decimals, as a DataFrame with the columns c0, c1, ..."""
    return pd.DataFrame((low_rank(rows, columns, 2, seed=seed) + 30).round(4)).add_prefix("c")


def export(name, frame, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(name, index=False, **options)
    return name


class Oracle(NamedTuple):
    eigenvalues: np.ndarray
    components: np.ndarray
    scores: np.ndarray


def svd(values, scale="std", ddof=1, centre=True):
    """PCA by the book: an SVD of the centred, scaled table, with the sign rule."""
    values = np.asarray(values, np.longdouble)
    centred = values - values.mean(axis=0) * centre
    spread = np.sqrt((centred**2).sum(axis=0) / (len(values) - ddof))
    scaled = (centred / {"std": spread, "none": 1, "pareto": np.sqrt(spread)}[scale]).astype(float)
    _, singular, components = np.linalg.svd(scaled, full_matrices=False)
    for row in components:
        row *= np.sign(row[np.flatnonzero(np.abs(row) >= np.abs(row).max() - 1e-9)[0]])
    return Oracle(singular**2 / (len(values) - ddof), components, scaled @ components.T)


def shards(folder="shards", rows=500):
    """A table cut unevenly, with the columns in another order in each shard."""
    frame = pd.DataFrame(low_rank(rows, 6, 3) + 1e5, columns=list("abcdef")).assign(id=range(rows))
    Path(folder).mkdir()
    for number, (start, stop) in enumerate([(0, 200), (200, 201), (201, 201), (201, rows)]):
        frame[start:stop].sample(frac=1, axis=1, random_state=number).to_csv(
            f"{folder}/{number}.csv", index=False
        )
    Path(folder, "4.csv").touch()
    return svd(frame[list("abcdef")])


def close(actual, expected, within=1e-6):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(np.asarray(actual, float), np.asarray(expected, float), rtol=0, atol=within)


def files(folder="."):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file())


def contents(folder="."):
    return {name: Path(folder, name).read_bytes() for name in files(folder)}


def shell(script):
    """The exit code of a pipeline in which `pcacli` is the real command."""
    path = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
    line = ["bash", "-o", "pipefail", "-c", script]
    done = subprocess.run(line, capture_output=True, env={**os.environ, "PATH": path}, timeout=120)
    assert b"Traceback" not in done.stderr, done.stderr
    return done.returncode


def limited(kind, size):
    """Options for `run`. Under a cap on file sizes, Python would leave cut .pyc files for later runs."""
    return {
        "preexec_fn": lambda: resource.setrlimit(kind, (size, size)),
        "env": {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    }


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def peak_megabytes(*arguments, code=0):
    """A small parent starts the command, since a child's peak counts what it was forked from."""
    probe = (
        "import os, sys; _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0);"
        "print(os.waitstatus_to_exitcode(status), usage.ru_maxrss)"
    )
    done = subprocess.run([sys.executable, "-c", probe, PROGRAM, *arguments], capture_output=True, text=True)
    exit_code, kilobytes = map(int, done.stdout.split()[-2:])
    assert exit_code == code and "Traceback" not in done.stderr, done.stderr
    return kilobytes / 1024


def psnr(first, second, peak=255):
    with np.errstate(divide="ignore"):
        return 10 * np.log10(peak**2 / np.nanmean((np.asarray(first, float) - second) ** 2))
