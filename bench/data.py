"""The benchmark's tables: a text id, then low-rank signal plus noise."""

import gzip
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

SHAPES = {
    "small": (150, 4),
    "tall": (1_000_000, 50),
    "mid": (30_000, 768),
    "wide": (300, 50_000),
    "square": (4000, 4000),
}


def signal(rows: int, columns: int, seed: int = 0) -> np.ndarray:
    random, rank = np.random.default_rng(seed), min(columns, 20)
    values = (random.normal(size=(rows, rank)) * np.linspace(3, 1, rank)) @ random.normal(
        size=(rank, columns)
    )
    values += 2 * random.normal(size=(rows, columns))
    return values


def table(name: str, shape: tuple[int, int], form: str = "", seed: int = 0) -> str:
    """Write the table, unless an earlier run has."""
    path = Path(f"{name}.{ {'Parquet': 'parquet', 'gzip': 'csv.gz'}.get(form, 'csv') }".replace(" ", "-"))
    if path.exists():
        return str(path)
    values = signal(*shape, seed)
    if form == "1% missing":
        values[np.random.default_rng(1).random(shape) < 0.01] = np.nan
    frame = pl.from_numpy((values * 100).astype(int) if form == "whole numbers" else values).fill_nan(None)
    label = {"labels with commas": "row {}, part", "long labels": "sample-{}-" + "abcdefghij" * 10}.get(
        form, "r{}"
    )
    frame.insert_column(0, pl.Series("id", [label.format(row) for row in range(shape[0])]))
    options: dict[str, Any] = {"float_precision": None if form == "17 digits" else 5, "null_value": "NA"}
    if form == "decimal commas":
        options |= {"separator": ";", "decimal_comma": True}
    if form == "quoted labels":
        options["quote_style"] = "non_numeric"
    part = path.with_suffix(".part")
    frame.write_parquet(part) if form == "Parquet" else frame.write_csv(part, **options)
    if form == "gzip":
        with part.open("rb") as plain, gzip.open(packed := path.with_suffix(".packing"), "wb", 1) as stream:
            shutil.copyfileobj(plain, stream)
        packed.replace(part)
    return str(part.replace(path))
