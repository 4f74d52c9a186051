"""A long table is transposed by way of the disk."""

import numpy as np
import pytest
from support import close, low_rank, peak_megabytes, svd

import pcacli
from pcacli.data import dataset, turned


@pytest.mark.parametrize("shape", [(30_000, 12), (40, 9000)], ids=str)
def test_on_disk_it_gives_the_same(shape, monkeypatch):
    monkeypatch.setattr(turned, "_HELD_BYTES", 1 << 20)
    monkeypatch.setattr(dataset, "_MOST_HELD_CELLS", 1000)
    values = low_rank(*shape, 4) + 1e6
    given = np.insert(values, 3, np.nan, axis=1)
    model = pcacli.fit(given, 3, transpose=True)
    close(model.project(given), svd(values.T).scores[:, :3], 1e-6)
    assert model.verdict(given).passed


def test_memory_does_not_grow_with_the_samples():
    random = np.random.default_rng(0)
    np.save("t.npy", random.random((150_000, 400), np.float32) * np.geomspace(9, 1, 400, dtype=np.float32))
    assert peak_megabytes("reduce", "t.npy", "--transpose", "-k", "2", "-o", "o.csv") < 450  # as float64, 480
