"""Embeddings, sparse counts and a satellite scene, made a part at a time."""

from pathlib import Path

import numpy as np


def vectors(rows: int, seed: int, length: int = 768) -> str:
    """Float32 of length 1, whose spectrum falls as a power."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    path = Path(f"vectors-{rows}-{seed}.parquet")
    if path.exists():
        return str(path)
    random = np.random.default_rng(seed)
    turn, _ = np.linalg.qr(random.normal(size=(length, length)))
    mixing = np.float32(turn / np.arange(1, length + 1)[:, None] ** 0.6)
    mean = np.float32(random.normal(scale=0.02, size=length))
    schema = pa.schema({"id": pa.string(), "embedding": pa.list_(pa.float32())})
    with pq.ParquetWriter(path.with_suffix(".part"), schema) as writer:
        for start in range(0, rows, 20_000):
            part = random.standard_normal((20_000, length), np.float32) @ mixing + mean
            part /= np.linalg.norm(part, axis=1)[:, None]
            lists = pa.FixedSizeListArray.from_arrays(part.ravel(), length).cast(schema.field(1).type)
            writer.write_table(
                pa.table([[f"text{start + at}" for at in range(20_000)], lists], schema=schema)
            )
    return str(path.with_suffix(".part").replace(path))


def cells(seed: int, count: int = 60_000, genes: int = 20_000) -> str:
    """Poisson counts, about 4% of them above 0, under 60 factors that each touch a twentieth of the genes."""
    import anndata
    import pandas as pd
    from scipy import sparse

    path = Path(f"cells-{seed}.h5ad")
    if path.exists():
        return str(path)
    random = np.random.default_rng(seed)
    levels = random.normal(-4.6, 1.9, genes)
    factors = sparse.random_array((60, genes), density=0.05, rng=random, data_sampler=random.standard_normal)
    factors = factors.toarray() * np.geomspace(0.5, 0.045, 60)[:, None]
    parts = []
    for _ in range(count // 1000):
        logs = random.normal(size=(1000, 60)) @ factors + levels + random.normal(0, 0.3, (1000, 1))
        parts.append(sparse.csr_matrix(random.poisson(np.exp(logs)), dtype=np.float32))
    names = (
        pd.DataFrame(index=[f"{stem}{at}" for at in range(size)])
        for stem, size in (("c", count), ("g", genes))
    )
    anndata.AnnData(sparse.vstack(parts, "csr"), *names).write_h5ad(path.with_suffix(".part"))
    return str(path.with_suffix(".part").replace(path))


def scene(side: int, seed: int, bands: int = 10) -> str:
    """Tiles of uint16: four kinds of ground and some noise, with no data in one corner."""
    import rasterio

    path = Path(f"scene-{side}-{seed}.tif")
    if path.exists():
        return str(path)
    random = np.random.default_rng(seed)
    grounds = np.float32(random.random((bands, 4)) * [900, 500, 250, 120])
    grid = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 400_000, 0, -10, 5_200_000)}
    layout = {"driver": "GTiff", "dtype": "uint16", "nodata": 0, "tiled": True}
    with rasterio.open(
        path.with_suffix(".part"), "w", width=side, height=side, count=bands, **grid, **layout
    ) as file:
        for top in range(0, side, 500):
            values = grounds @ random.standard_normal((4, 500 * side), np.float32)
            values += 5000 + 30 * random.standard_normal(values.shape, np.float32)
            values = values.clip(1).astype(np.uint16).reshape(bands, 500, side)
            values[:, np.arange(top, top + 500)[:, None] + np.arange(side) < 0.24 * side] = 0
            file.write(values, window=((top, top + 500), (0, side)))
    return str(path.with_suffix(".part").replace(path))
