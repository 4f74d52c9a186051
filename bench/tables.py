"""Tables through the command line."""

import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from bench.data import SHAPES, table
from bench.timing import PCACLI, heading, output, peer, race, row, works

OTHER_SHAPES = [
    ((4_000_000, 5), ""),
    ((100_000, 200), ""),
    ((12_000, 2000), ""),
    ((1000, 20_000), ""),
    ((150, 100_000), ""),
    ((600_000, 50), "whole numbers"),
    ((200_000, 50), "17 digits"),
    ((400_000, 30), "long labels"),
    ((400_000, 50), "labels with commas"),
]


@cache
def has_r() -> bool:
    return works("Rscript -e 'library(data.table); library(irlba)'")


def five_tables() -> None:
    _compare(
        "The five tables",
        {name: (table(name, shape), shape) for name, shape in SHAPES.items()},
        with_pandas=True,
    )


def other_shapes() -> None:
    names = {f"{shape[0]:,}×{shape[1]:,} {form}".strip(): (shape, form) for shape, form in OTHER_SHAPES}
    tables = {
        name: (table(f"{shape[0]}x{shape[1]}", shape, form), shape) for name, (shape, form) in names.items()
    }
    _compare("Other shapes", tables, with_pandas=False)


def _compare(title: str, tables: dict[str, tuple[str, tuple[int, int]]], with_pandas: bool) -> None:
    peers = [
        *["pandas"] * with_pandas,
        "polars",
        *["R"] * has_r(),
        *["mlpack"] * works("command -v mlpack_pca"),
    ]
    leads = "Lead over the fastest", "On one core", "CPU seconds, ours / its"
    heading(f"{title} (seconds / peak MB)", "Table", "pcacli", "floor", *peers, *leads)
    for name, (path, (rows, columns)) in tables.items():
        k = 10 if columns > 10 else 2
        commands = {
            "pcacli": f"{PCACLI} reduce {path} -k {k} -q -o {{out}}.csv",
            "floor": f"{peer('floor.py')} {path}",
            "pandas": f"{peer('with_pandas.py')} {path} {k} {{out}}.csv",
            "polars": f"{peer('with_polars.py')} {path} {k} {{out}}.csv",
            "R": f"{peer('table.R')} {path} {k} {{out}}.csv",
            "mlpack": f"mlpack_pca -i bare.csv -d {k} -s -o {{out}}.csv"
            + " -c randomized" * (columns > 1000),
        }
        if "mlpack" in peers:  # it reads neither a header nor labels
            without_label = """sed -E 's/^("[^"]*"|[^,]*),//'"""
            subprocess.run(f"tail -n +2 {path} | {without_label} > bare.csv", shell=True, check=True)
        times = race(
            {side: commands[side] for side in ("pcacli", "floor", *peers)},
            9 if rows * columns < 10_000 else 3,
        )
        _require_agreement(name, [side for side in peers if side != "mlpack"])
        fastest = min(peers, key=lambda side: times[side].seconds)
        pinned = race({side: f"taskset -c 0 {commands[side]}" for side in ("pcacli", fastest)}, 3)
        ratios = (f"{own[fastest].seconds / own['pcacli'].seconds:.2f}×" for own in (times, pinned))
        cpu = f"{times['pcacli'].cpu_seconds:.2f} / {times[fastest].cpu_seconds:.2f}"
        row(name, *times.values(), *ratios, cpu)


def _require_agreement(name: str, peers: list[str]) -> None:
    """The peers' solvers are approximate and their signs free, so the scores must span the same space."""
    ours, *others = (pl.read_csv(f"{output(side)}.csv")[:, 1:].to_numpy() for side in ("pcacli", *peers))
    for side, theirs in zip(peers, others, strict=True):
        overlap = np.linalg.svd(np.linalg.qr(ours)[0].T @ np.linalg.qr(theirs)[0], compute_uv=False)
        if overlap.min() < 0.999 or abs(np.linalg.norm(theirs) / np.linalg.norm(ours) - 1) > 0.005:
            raise SystemExit(f"{name}: {side} gives another answer (overlap {overlap.min():.4f})")


def forms_and_options() -> None:
    tall, reduce = table("tall", SHAPES["tall"]), f"{PCACLI} reduce -q -o {{out}}.csv"
    subprocess.run(
        f"{PCACLI} reduce {tall} -q -k 10 --save-model model.json -o scores.csv", shell=True, check=True
    )
    commands = {"clean": f"{reduce} -k 10 {tall}", "through a pipe": f"cat {tall} | {reduce} -k 10 -"}
    for form in ("decimal commas", "quoted labels", "labels with commas", "1% missing", "gzip", "Parquet"):
        commands[form] = f"{reduce} -k 10 {table(f'tall {form}', SHAPES['tall'], form)}"
    commands |= {
        "default `--variance`": f"{reduce} {tall}",
        "`--model`": f"{reduce} {tall} --model model.json",
        "`--reconstruct`": f"{reduce} -k 10 {tall} --reconstruct",
        "`reconstruct` from scores": f"{PCACLI} reconstruct -q scores.csv --model model.json -o {{out}}.csv",
        "`--transpose`": f"{reduce} -k 10 {tall} --transpose",
        "`--missing mean`": f"{commands['1% missing']} --missing mean",
        "`--missing impute`": f"{commands['1% missing']} --missing impute",
        "`check`": f"{PCACLI} check -q -k 10 {tall} -o {{out}}.csv",
        "`explain`": f"{PCACLI} explain -q {tall} -o {{out}}.txt",
        "`explain --plot`": f"{PCACLI} explain -q {tall} -o {{out}}.txt --plot {{out}}.png",
        "four times the rows": f"(cat {tall}; for i in 1 2 3; do tail -n +2 {tall}; done) | {reduce} -k 10 -",
    }
    heading(
        "The tall table in other forms and with other options", "Form", "Seconds / peak MB", "Time over clean"
    )
    for name, timing in (times := race(commands, 3)).items():
        row(name, timing, f"{timing.seconds / times['clean'].seconds:.2f}")


def folder() -> None:
    Path("many").mkdir(exist_ok=True)
    for seed in range(1000):
        table(f"many/{seed}", (200, 10), seed=seed)
    commands = {
        "pcacli": f"{PCACLI} reduce many -k 3 -q --out-dir {{out}}",
        "pandas": f"{peer('with_pandas.py')} many 3 {{out}}",
    }
    commands |= {"R": f"{peer('folder.R')} many 3 {{out}}"} if has_r() else {}
    heading("1,000 tables of 200×10", "Program", "Seconds / peak MB", "Time over pcacli's")
    for name, timing in (times := race(commands)).items():
        row(name, timing, f"{timing.seconds / times['pcacli'].seconds:.2f}")
