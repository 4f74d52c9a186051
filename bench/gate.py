"""How often check is right, and what it costs."""

import os
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

import pcacli
from bench.data import SHAPES, signal, table
from bench.days import FAULTS, split, with_fault
from bench.timing import PCACLI, heading, output, race, row

DAYS = (60, 250, 2000)
SPLITS = 100
FAULTY_SPLITS = 20


def trust_and_cost(paths: Sequence[Path]) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pcacli.PcaWarning)
        tables = _real_tables(paths)
        healthy_days(tables)
        faulty_days(tables)
    cost()


def healthy_days(tables: dict[str, pd.DataFrame]) -> None:
    heading(f"Healthy days, {SPLITS} splits each", "Table", "Fitted rows", "Day", "Failed", "Rows flagged")
    for name, frame in tables.items():
        for day in DAYS:
            if 2 * day <= len(frame):
                _healthy(name, frame, day)
    random = np.random.default_rng(0)
    _healthy("600 columns, made", pd.DataFrame(signal(260, 600)), 200)
    directions = random.normal(size=(384, 384)) / np.arange(1, 385)[:, None] ** 0.5
    embeddings = random.standard_t(8, (3000, 384)) @ directions
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
    _healthy("384 columns at -k 128, made", pd.DataFrame(embeddings), 1000, components=128)


def faulty_days(tables: dict[str, pd.DataFrame]) -> None:
    title = f"Faulty days: failed / column in the first two findings, of {FAULTY_SPLITS} each"
    heading(title, "Table", "Day", *FAULTS)
    total: Counter[str] = Counter()
    for name, frame in tables.items():
        day = min(len(frame) // 2, 500)
        failed: Counter[str] = Counter()
        named: Counter[str] = Counter()
        for seed in range(FAULTY_SPLITS):
            random = np.random.default_rng(seed)
            baseline, healthy = split(frame, day, random)
            model = pcacli.fit(baseline)
            for fault in FAULTS:
                faulty, column = with_fault(healthy, fault, random)
                verdict = model.verdict(faulty)
                failed[fault] += not verdict.passed
                named[fault] += column in [finding.column for finding in verdict.findings[:2]]
        row(name, day, *(f"{failed[fault]} / {named[fault]}" for fault in FAULTS))
        total.update(days=FAULTY_SPLITS * len(FAULTS), failed=failed.total(), named=named.total())
    print(f"\n{total['failed'] / total['days']:.1%} failed; {total['named'] / total['days']:.1%} named")


def cost() -> None:
    sides = ("fit", "fit and save", "reduce --model", "check --model")
    heading("The gate's cost (seconds / peak MB)", "Table", *sides, "Model, kB")
    for name, shape in SHAPES.items():
        path = table(name, shape)
        fit = f"{PCACLI} reduce {path} -k {10 if shape[1] > 10 else 2} -q -o {{out}}.csv"
        model = f"{output(sides[1])}.json"
        commands = (
            fit,
            f"{fit} --save-model {{out}}.json",
            f"{PCACLI} reduce {path} --model {model} -q -o {{out}}.csv",
            f"{PCACLI} check {path} --model {model} -q -o {{out}}.csv",
        )
        times = race(dict(zip(sides, commands, strict=True)))
        row(name, *times.values(), f"{os.path.getsize(model) // 1000:,}")


def _healthy(name: str, frame: pd.DataFrame, day: int, components: int | None = None) -> None:
    verdicts = []
    for seed in range(SPLITS):
        baseline, healthy = split(frame, day, np.random.default_rng(seed))
        verdicts.append(pcacli.fit(baseline, components).verdict(healthy))
    failed = sum(not verdict.passed for verdict in verdicts) / SPLITS
    flagged = sum(verdict.flagged for verdict in verdicts) / sum(verdict.checked for verdict in verdicts)
    row(name, f"{len(frame) - day:,}", f"{day:,}", f"{failed:.0%}", f"{flagged:.1%}")


def _real_tables(paths: Sequence[Path]) -> dict[str, pd.DataFrame]:
    """Those that come with scikit-learn, and the complete rows of each file's measurements."""
    names = ("breast_cancer", "diabetes", "digits", "wine")
    tables = {name: getattr(datasets, f"load_{name}")(as_frame=True).data for name in names}
    for path in paths:
        frame = pd.read_csv(path, sep=None, engine="python").select_dtypes("number").dropna(axis=1, how="all")
        tables[path.name] = frame[list(pcacli.fit(frame).columns)].dropna()
    return tables
