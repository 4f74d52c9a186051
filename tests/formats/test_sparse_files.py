"""Matrix Market, 10x folders and .h5ad."""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from sparse_files import counts, write_10x, write_h5ad
from support import SHARED, close, contents, explain, needs_shared, peak_megabytes, put, run, svd

import pcacli

COUNTS = counts(90, 40)
SCORES = svd(COUNTS).scores[:, :3]


def test_matrix_market_by_rows_and_transposed():
    io.mmwrite("m.mtx", sparse.coo_array(COUNTS), comment="two\nlines")
    close(run("reduce m.mtx -k 3").scores, SCORES)
    close(
        run("reduce - -k 3", stdin=Path("m.mtx").read_bytes().replace(b"\n", b"\r\n") + b"\n").scores, SCORES
    )
    close(run("reduce m.mtx -k 3 --transpose").scores, svd(COUNTS.T).scores[:, :3])


@pytest.mark.parametrize("kind", ["symmetric", "pattern", "array"])
def test_other_kinds_of_matrix_market(kind):
    values = {"symmetric": COUNTS.T @ COUNTS, "pattern": 1.0 * (COUNTS > 0), "array": COUNTS}[kind]
    how = {"symmetric": {"symmetry": kind}, "pattern": {"field": kind}, "array": {}}[kind]
    io.mmwrite("m.mtx", values if kind == "array" else sparse.coo_array(values), **how)
    close(run("reduce m.mtx -k 3 --scale none").scores, svd(values, "none").scores[:, :3])


@pytest.mark.parametrize(
    "body, mention",
    [
        ("3 2 3 / 1 1 5 / 2 2 4", "promises 3"),
        ("3 2 1 / 1 1 5 / 2 2 4", "promises 1"),
        ("3 2 2 / 1 1 5 / 4 2 4", "within the matrix"),
        ("3 2 2 / 1 1 5 / 2 2 x", "a number"),
        ("3 2 2 / 1 1 5 / 2 2 4,5", "a number"),
        ("3 2 2 / 1 1 5 / 2 2 inf", "inf"),
        ("3 2", "header"),
        ("3000000000000 2 1 / 1 1 5", "limit"),
        ("3 2000000000000 1 / 1 1 5", "memory"),
    ],
)
def test_bad_matrix_market(body, mention):
    put("m.mtx", f"%%MatrixMarket matrix coordinate integer general / {body}")
    assert mention in run("reduce m.mtx", code=1).errors


@pytest.mark.parametrize("given", ["run", "run/", "run --transpose", "run/GSM1_matrix.mtx.gz"])
def test_a_10x_folder_is_one_table_of_cells(given):
    write_10x("run", COUNTS, "GSM1_")
    done = run(f"reduce {given} -k 3")
    assert done.table["barcode"].tolist() == [f"A{at}-1" for at in range(90)]
    close(done.scores, SCORES)
    assert explain(given)["columns"][:3] == ["g1", "g1-1", "g2"]


def test_10x_leaves_out_antibodies_and_protects_its_files():
    write_10x("run", COUNTS, kinds=["Gene Expression"] * 36 + ["Antibody Capture"] * 4)
    done = run("reduce run -k 3")
    assert "Antibody Capture" in done.errors
    close(done.scores, svd(COUNTS[:, :36]).scores[:, :3])
    assert len(explain("run --columns g36..g39")["columns"]) == 4
    before = contents("run")
    run("reduce run/matrix.mtx.gz -o run/barcodes.tsv.gz", code=2)
    assert contents("run") == before
    put("run/barcodes.tsv.gz", "A / B")
    assert "90 columns" in run("reduce run", code=1).errors


def test_several_10x_folders():
    write_10x("all/a", COUNTS[:50])
    write_10x("all/b", COUNTS[50:])
    done = run("reduce all --combine -k 3 --label file")
    close(done.scores, SCORES)
    assert done.table["file"].tolist() == ["a/matrix.mtx.gz"] * 50 + ["b/matrix.mtx.gz"] * 40
    run("reduce all -k 2 --out-dir out")
    assert list(contents("out")) == ["a/matrix.csv", "b/matrix.csv"]


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
def test_h5ad_with_its_annotations_as_labels(layout):
    annotations = {
        "kind": pd.Categorical(["T", "B", None] * 30),
        "depth": COUNTS.sum(axis=1),
        "batch": pd.array([1, None, 2] * 30, "Int64"),
        "kept": [True, False] * 45,
        "g2": [f"text {at}" for at in range(90)],
    }
    write_h5ad("c.h5ad", COUNTS, layout, **annotations)
    done = run("reduce c.h5ad -k 3 --save-model m.json -o o.parquet")
    scores = pd.read_parquet("o.parquet")
    assert scores.columns.tolist() == ["row", "kind", "depth", "batch", "kept", "g2.1", "PC1", "PC2", "PC3"]
    assert scores["kind"].isna().sum() == scores["batch"].isna().sum() == 30 and "40 columns" in done.errors
    close(scores.iloc[:, -3:], SCORES)
    close(run("reduce - --model m.json", stdin=Path("c.h5ad").read_bytes()).scores, SCORES)
    run("check c.h5ad --model m.json")
    related = explain("c.h5ad -k 3 --supplementary depth,kind --plot p.png --color-by kind")["associations"]
    close(related["depth"][0], np.corrcoef(COUNTS.sum(axis=1), SCORES[:, 0])[0, 1])


def test_choosing_the_rows_and_genes_of_an_h5ad():
    write_h5ad("c.h5ad", COUNTS)
    done = run("reduce c.h5ad -k 3 --exclude ID --label g1 --exclude-rows cell0")
    close(done.scores, svd(COUNTS[1:, 2:]).scores[:, :3])
    close(done.table["g1"], COUNTS[1:, 1])
    turned = run("reduce c.h5ad -k 3 --transpose")
    assert turned.table["row"][1] == "g1"
    close(turned.scores, svd(COUNTS.T).scores[:, :3])


def test_an_anndata_in_memory():
    import anndata

    cells = anndata.read_h5ad(write_h5ad("c.h5ad", COUNTS, w=[1] * 90))
    close(pcacli.fit(cells, 3, weights="w").project(cells[:, ::-1].copy()), SCORES)


def test_a_folder_of_h5ad_files():
    write_h5ad("all/a.h5ad", COUNTS[:50], kind=pd.Categorical(["T"] * 50), only_here=range(50))
    write_h5ad("all/b.h5ad", COUNTS[50:], sparse.csc_matrix, 50, kind=pd.Categorical(["B", "NK"] * 20))
    done = run("reduce all --combine -k 3")
    assert done.table["kind"].tolist() == ["T"] * 50 + ["B", "NK"] * 20 and "only_here" in done.errors
    close(done.scores, SCORES)


def test_damaged_and_foreign_hdf5():
    write_h5ad("c.h5ad", COUNTS)
    put("cut.h5ad", Path("c.h5ad").read_bytes()[:9000])
    assert "cannot read" in run("reduce cut.h5ad", code=1).errors
    with h5py.File("c.h5ad", "r+") as file:
        file["X/indices"][5] = 1 << 30
    assert "cannot read" in run("reduce c.h5ad", code=1).errors
    with h5py.File("other.h5", "w") as file:
        file["matrix"] = COUNTS
    assert "HDF5" in run("reduce other.h5", code=1).errors


@pytest.mark.parametrize("rows, columns", [(30_000, 20_000), (9_000, 60_000)])
def test_a_large_table_is_never_dense(rows, columns):
    matrix = sparse.random_array((rows, columns), density=0.001, format="csr", rng=0)
    matrix = matrix.multiply(1 + 40 * 0.7 ** np.arange(columns)).tocsr()
    io.mmwrite("m.mtx", matrix)
    line = ["reduce", "m.mtx", "-k", "3", "--scale", "none", "--save-model", "m.json", "-o", "o.npy"]
    assert peak_megabytes(*line) < 700  # dense, it has over 4,000
    centred = sparse.linalg.LinearOperator(
        matrix.shape,
        matvec=lambda vector: (image := matrix @ vector.ravel()) - image.mean(),
        rmatvec=lambda vector: matrix.T @ (vector.ravel() - vector.mean()),
    )
    variances = np.sort(sparse.linalg.svds(centred, 3, rng=0)[1])[::-1] ** 2 / (rows - 1)
    np.testing.assert_allclose(np.load("o.npy").var(axis=0, ddof=1), variances, rtol=1e-8)
    np.testing.assert_allclose(explain("m.mtx -k 3 --scale none")["eigenvalues"], variances, rtol=1e-8)
    assert "-k" in run("reduce m.mtx", code=1).errors


@needs_shared
def test_real_counts():
    path = SHARED / "exports" / "tenx.mtx"
    values = io.mmread(path, spmatrix=False).toarray().T
    close(run("reduce -k 4 --transpose --scale none", path).scores, svd(values, "none").scores[:, :4])
