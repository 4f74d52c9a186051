"""AnnData's .h5ad: the matrix X, with its cells' annotations as labels."""
