"""Sparse counts, and the files that hold them."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io, sparse


def counts(rows, columns, seed=0):
    """With groups of rows, and no row or column that is all 0."""
    random = np.random.default_rng(seed)
    effects = random.normal(size=(rows, 4)) * [1, 0.8, 0.6, 0.4] @ random.normal(size=(4, columns))
    values = random.poisson(np.exp(0.6 * effects + random.normal(-2.5, 1, columns))).astype(float)
    values[np.arange(max(rows, columns)) % rows, np.arange(max(rows, columns)) % columns] += 1
    return values


def write_h5ad(name, values, layout=sparse.csr_matrix, start=0, **annotations):
    import anndata

    Path(name).parent.mkdir(exist_ok=True)
    rows, columns = values.shape
    cells = pd.DataFrame(annotations, index=[f"cell{at}" for at in range(start, start + rows)])
    genes = pd.DataFrame(index=["ID", *(f"g{at}" for at in range(1, columns))])
    anndata.AnnData(layout(values.astype(np.float32)), cells, genes).write_h5ad(name)
    return name


def write_10x(folder, values, start="", kinds=None):
    """`values` has a row for each cell."""
    Path(folder).mkdir(exist_ok=True, parents=True)
    cells, genes = values.shape
    with gzip.open(f"{folder}/{start}matrix.mtx.gz", "wb") as file:
        io.mmwrite(file, sparse.coo_array(values.T.astype(int)))
    kinds = kinds or ["Gene Expression"] * genes
    features = "".join(f"E{at}\tg{max(at, 1)}\t{kind}\n" for at, kind in enumerate(kinds))
    barcodes = "".join(f"A{at}-1\n" for at in range(cells))
    Path(folder, f"{start}features.tsv.gz").write_bytes(gzip.compress(features.encode()))
    Path(folder, f"{start}barcodes.tsv.gz").write_bytes(gzip.compress(barcodes.encode()))
    return folder
