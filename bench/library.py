"""The Python API on arrays that are already in memory."""

import timeit
from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import pcacli
from bench.data import SHAPES, signal
from bench.timing import heading, row


def _ours(values: np.ndarray, k: int) -> np.ndarray:
    return pcacli.fit(values, components=k).project(values)


def _theirs(values: np.ndarray, k: int) -> np.ndarray:
    return PCA(k, copy=False).fit_transform(StandardScaler().fit_transform(values))


def in_memory() -> None:
    heading("`fit` and `project` on an array (milliseconds)", "Table", "pcacli", "scikit-learn", "Lead")
    for name, shape in SHAPES.items():
        values, k = signal(*shape), 10 if shape[1] > 10 else 2
        values.flags.writeable = False
        ours, theirs = (
            min(timeit.repeat(partial(side, values, k), number=1, repeat=5)) for side in (_ours, _theirs)
        )
        row(name, f"{1000 * ours:.3g}", f"{1000 * theirs:.3g}", f"{theirs / ours:.2f}×")
