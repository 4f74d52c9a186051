"""Usage: sklearn|scanpy IN K OUT. Totals of 10,000, log(1+x), the 2,000 most variable genes, and PCA."""

import sys

import numpy as np
import pandas as pd
from sklearn.utils import sparsefuncs

library, source, k, target = sys.argv[1:]


def most_variable(matrix):
    _, variances = sparsefuncs.mean_variance_axis(matrix, axis=0)
    return np.sort(variances.argsort()[-2000:])


if library == "scanpy":
    import scanpy

    cells = scanpy.read_h5ad(source)
    scanpy.pp.normalize_total(cells, target_sum=10_000)
    scanpy.pp.log1p(cells)
    names = cells.obs_names
    scores = scanpy.pp.pca(cells.X[:, most_variable(cells.X)], n_comps=int(k))
else:
    import h5py
    from scipy.sparse import csr_matrix
    from sklearn.decomposition import PCA

    with h5py.File(source) as file:
        stored = file["X"]
        counts = csr_matrix(
            tuple(stored[part][:] for part in ("data", "indices", "indptr")), stored.attrs["shape"]
        )
        index = file["obs/_index"]
        names = (index["values"] if isinstance(index, h5py.Group) else index).asstr()[:]
    sparsefuncs.inplace_row_scale(counts, 10_000 / counts.sum(axis=1).A1)
    np.log1p(counts.data, out=counts.data)
    scores = PCA(int(k), svd_solver="covariance_eigh").fit_transform(
        counts[:, most_variable(counts)].toarray()
    )
pd.DataFrame(scores, index=names).add_prefix("PC").to_parquet(target)
