"""Sparse rows give the dense table's answer, on every route."""

import warnings

import numpy as np
import pytest
from scipy import sparse
from sparse_files import counts, write_h5ad
from support import close, run, svd

import pcacli
from pcacli.data import sparse_source
from pcacli.data.block import Block
from pcacli.pca import side
from pcacli.steps.log1p import Log1p
from pcacli.steps.top import Top
from pcacli.steps.total import Total
from pcacli.steps.unit import Unit

SHAPES = [(200, 30), (40, 300), (1500, 1100), (500, 1500)]
OPTIONS = [
    {},
    {"scale": "none", "no_center": True},
    {"scale": "pareto", "ddof": 0, "whiten": True},
    {"transform": "total:100,log1p", "top": 20},
    {"transform": "unit", "scale": "none"},
    {"transform": "clr:0.5", "top": 12},
    {"transform": "log1p,snv", "rotate": "varimax"},
    {"missing": "mean"},
]


@pytest.fixture(autouse=True)
def several_blocks(monkeypatch):
    monkeypatch.setattr(sparse_source, "BLOCK_VALUES", 20_000)
    warnings.simplefilter("ignore", pcacli.PcaWarning)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_the_same_as_dense(shape, options):
    values = counts(*shape)
    given = sparse.csr_array(values)
    model = pcacli.fit(given, 3, **options)
    expected = pcacli.fit(values, 3, suspects="keep", **options)
    np.testing.assert_allclose(model.eigenvalues, expected.eigenvalues, rtol=1e-9)
    close(model.project(given), expected.project(values), 1e-7)
    assert (given != values).sum() == 0


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_large_offset_costs_no_digits(shape):
    values = counts(*shape)
    values[:, ::7] += 1e9
    model = pcacli.fit(sparse.csc_matrix(values), 3)
    oracle = svd(values)
    np.testing.assert_allclose(model.eigenvalues, oracle.eigenvalues[:3], rtol=1e-8)
    close(model.project(sparse.coo_array(values)), oracle.scores[:, :3], 1e-5)


@pytest.mark.parametrize("shape", [(200, 30), (30, 1200)], ids=str)
def test_a_steep_spectrum(shape):
    values = counts(*shape)
    values *= np.geomspace(1, 1e-6, 30)[:, None] if shape[0] == 30 else np.geomspace(1, 1e-6, 30)
    eigenvalues = pcacli.fit(sparse.csr_array(values), 29, scale="none").eigenvalues
    np.testing.assert_allclose(eigenvalues, svd(values, "none").eigenvalues[:29], rtol=1e-6)


@pytest.mark.parametrize("shape", [(200, 30), (60, 1200)], ids=str)
@pytest.mark.parametrize("missing", ["exclude", "mean", "impute"])
def test_a_stored_nan_is_a_gap(shape, missing):
    values = counts(*shape)
    values[[0, 33], [3, 8]] = np.nan
    model = pcacli.fit(sparse.csr_array(values), 2, missing=missing)
    expected = pcacli.fit(values, 2, missing=missing, suspects="keep")
    close(model.project(sparse.csr_array(values)), expected.project(values))
    close(model.check(sparse.csr_array(values)).t2, expected.check(values).t2)


def test_a_limit_needs_no_matrix_of_a_large_table(monkeypatch):
    values = counts(1500, 1100)
    exact = svd(values).eigenvalues[3:]
    monkeypatch.setattr(side, "_LARGEST_OF_SPARSE", 1000)
    monkeypatch.delattr(side.Side, "_form")
    dropped = pcacli.fit(sparse.csr_array(values), 3)._model.solution.dropped
    np.testing.assert_allclose(dropped.squares, exact @ exact, rtol=0.15)


def test_a_cell_that_is_stored_twice_is_their_sum():
    values = counts(50, 8)
    halves = sparse.csr_array(values / 2)
    twice = sparse.csr_array((np.repeat(halves.data, 2), np.repeat(halves.indices, 2), 2 * halves.indptr))
    close(pcacli.fit(twice, 2, transform="log1p").eigenvalues, svd(np.log1p(values)).eigenvalues[:2])
    assert twice.nnz == 2 * halves.nnz


@pytest.mark.parametrize("shape", [(1300, 1100), (60, 1200)], ids=str)
def test_weights_repeat_rows(shape):
    values = counts(*shape)
    weights = np.arange(shape[0]) % 3
    write_h5ad("c.h5ad", values, w=weights)
    scores = run("reduce c.h5ad -k 2 --weights w --scale none --save-model m.json").scores
    close(np.repeat(scores, weights, axis=0), svd(np.repeat(values, weights, axis=0), "none").scores[:, :2])


@pytest.mark.parametrize("step", [Log1p(), Total(10), Unit(), Top(("b",))], ids=lambda step: step.name)
def test_steps_that_keep_zeros_keep_rows_sparse(step):
    block = Block(sparse.csr_array([[0, 3.0], [0, 0], [2, 0]]), ("a", "b"), (), "", range(3))
    assert sparse.issparse(step.apply(block).stored)
    close(step.apply(block).values, step.apply(block.with_values(block.values)).values, 1e-15)


def test_a_bad_value_is_placed():
    values = counts(50, 8)
    values[20, 5] = -3
    with pytest.raises(pcacli.PcaError, match="line 21, column 'x6': -3"):
        pcacli.fit(sparse.csr_array(values), transform="cpm")
