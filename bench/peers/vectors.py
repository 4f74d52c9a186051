"""Usage: faiss|sklearn IN K OUT. Parquet to Parquet, in float32."""

import sys

library, source, k, target = sys.argv[1:]
if library == "faiss":
    import faiss
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pq.read_table(source)
    vectors = table["embedding"].combine_chunks().values.to_numpy().reshape(table.num_rows, -1)
    transform = faiss.PCAMatrix(vectors.shape[1], int(k))
    transform.train(vectors)
    lists = pa.FixedSizeListArray.from_arrays(transform.apply(vectors).ravel(), int(k))
    pq.write_table(table.set_column(1, "embedding", lists), target)
else:
    import polars as pl
    from sklearn.decomposition import PCA

    table = pl.read_parquet(source)
    vectors = table["embedding"].explode().to_numpy().reshape(table.height, -1)
    table.with_columns(pl.Series("embedding", PCA(int(k)).fit_transform(vectors))).write_parquet(target)
