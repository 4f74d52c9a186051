"""The large inputs that are no CSV, each beside its peers and then at a larger size."""

from collections.abc import Callable, Mapping

import numpy as np

from bench import large_data
from bench.timing import PCACLI, heading, output, peer, race, row

_REDUCE = f"{PCACLI} reduce -q"


def three_jobs(seed: int, scanpy: str | None) -> None:
    """`scanpy` is a Python that has it. It needs an older numpy than pcacli does."""
    heading("Embeddings, counts and a scene", "Job", "pcacli", "Peers", "Lead", "Largest difference")
    path = large_data.vectors(200_000, seed)
    peers = {name: f"{peer('vectors.py')} {name} {path} 128 {{out}}.parquet" for name in ("faiss", "sklearn")}
    _compare("200,000×768 to 128", f"{path} -k 128 -o {{out}}.parquet", peers, _vectors)
    _alone("five times the rows", f"{large_data.vectors(1_000_000, seed)} -k 128 -o {{out}}.parquet")

    path = large_data.cells(seed)
    counts = f"{path} --transform total:10000,log1p -k 50 --scale none -o {{out}}.parquet"
    peers = {"sklearn": f"{peer('cells.py')} sklearn {path} 50 {{out}}.parquet"}
    if scanpy:
        peers["scanpy"] = f"{peer('cells.py', scanpy)} scanpy {path} 50 {{out}}.parquet"
    _compare("60,000×20,000, top 2,000, to 50", f"{counts} --top 2000", peers, _columns)
    _alone("all the genes", counts)

    path = large_data.scene(5000, seed)
    peers = {"sklearn": f"{peer('scene.py')} {path} 3 {{out}}.tif"}
    _compare("5,000×5,000×10 to 3", f"{path} --bands -k 3 -o {{out}}.tif", peers, _pixels)
    _alone("four times the pixels", f"{large_data.scene(10_000, seed)} --bands -k 3 -o {{out}}.tif")


def _compare(
    job: str, arguments: str, peers: Mapping[str, str], scores_of: Callable[[str], np.ndarray]
) -> None:
    times = race({"pcacli": f"{_REDUCE} {arguments}", **peers}, 3)
    ours = scores_of(output("pcacli"))
    difference = max(_difference(ours, scores_of(output(name))) for name in peers)
    if not difference < 0.01:
        raise SystemExit(f"{job}: a peer gives another answer, by {difference:.2g} of a score's spread")
    lead = min(times[name].seconds for name in peers) / times["pcacli"].seconds
    theirs = "; ".join(f"{name} {times[name]}" for name in peers)
    row(job, times["pcacli"], theirs, f"{lead:.2f}×", f"{difference:.0e}")


def _alone(job: str, arguments: str) -> None:
    row(job, race({"pcacli": f"{_REDUCE} {arguments}"}, 1)["pcacli"], "", "", "")


def _difference(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The worst component's root mean square, in its own spreads. Signs are free."""
    if (np.isnan(ours) != np.isnan(theirs)).any():
        return np.inf
    signs = np.sign(np.nansum(ours * theirs, axis=0, dtype=float))
    squares = np.nanmean(np.square(ours - theirs * signs), axis=0, dtype=float)
    return float(np.sqrt(squares / np.nanvar(ours, axis=0, dtype=float)).max())


def _vectors(stem: str) -> np.ndarray:
    import pyarrow.parquet as pq

    column = pq.read_table(f"{stem}.parquet")["embedding"].combine_chunks()
    return column.flatten().to_numpy().reshape(len(column), -1)


def _columns(stem: str) -> np.ndarray:
    import pandas as pd

    return pd.read_parquet(f"{stem}.parquet").filter(regex="^PC").to_numpy()


def _pixels(stem: str) -> np.ndarray:
    import rasterio

    with rasterio.open(f"{stem}.tif") as file:
        return file.read().reshape(file.count, -1).T[::7]
