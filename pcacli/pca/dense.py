"""Every eigenvalue and eigenvector, as exact as an SVD gives them."""

import numpy as np

from pcacli.pca.arrays import Floats
from pcacli.pca.side import Side

FAINT = 1e-7  # squaring the table leaves an eigenvalue under this share of the first too few digits


def eigenpairs(matrix: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues, largest first, and eigenvectors as rows."""
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors.T[::-1]


def sharpen(side: Side, values: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    """Restore the digits of the faint eigenvalues, by one more pass in the basis of their eigenvectors."""
    split = np.count_nonzero(values >= FAINT * values[0])
    strong = vectors[:split]
    faint = vectors[split:]
    images, scatter = side.rotated(faint)

    # Rounding left a trace of each strong direction in the faint ones, and it outweighs them.
    coupling = images @ strong.T
    leak = coupling / values[:split]
    lengths = np.sqrt(np.maximum(scatter.diagonal(), np.finfo(float).tiny))
    scatter = scatter - leak @ coupling.T
    pure_strong = strong + leak.T @ faint
    pure_faint = faint - leak @ strong

    # A square root taken at unit scale loses nothing, and its SVD spans twice the range that eigh would.
    spreads, axes = eigenpairs(scatter / lengths / lengths[:, None])
    root = np.sqrt(spreads.clip(min=0))[:, None] * axes * lengths
    _, singular, turn = np.linalg.svd(root)
    return np.concatenate([values[:split], singular**2]), np.vstack([pure_strong, turn @ pure_faint])
