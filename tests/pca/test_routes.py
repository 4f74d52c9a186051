"""Every route through the engine against an SVD, signs included."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from support import close, explain, low_rank, run, save, svd

import pcacli
from pcacli.pca import krylov

SHAPES = {
    "covariance": (9000, 70),
    "covariance, then iteration": (1500, 600),
    "iteration on the rows": (1300, 1100),
    "gram": (60, 6000),
    "iteration on the columns": (500, 1500),
}


@pytest.fixture
def iterations(monkeypatch):
    """Whether each iteration gave the answer, or handed over to the dense solver."""
    outcomes, leading = [], krylov.leading
    monkeypatch.setattr(
        krylov, "leading", lambda *a: (found := leading(*a), outcomes.append(found is not None))[0]
    )
    return outcomes


@pytest.mark.parametrize("route", SHAPES)
def test_through_the_command(route):
    values = low_rank(*SHAPES[route], rank=8) + 1e4
    oracle = svd(values)
    close(run("reduce -k 6", save("t.csv", values)).scores, oracle.scores[:, :6], 1e-7)
    rank = min(len(values) - 1, values.shape[1])
    np.testing.assert_allclose(explain("t.csv")["eigenvalues"], oracle.eigenvalues[:rank], rtol=1e-8)


@pytest.mark.parametrize("route", SHAPES)
@pytest.mark.parametrize(("scale", "centre"), [("none", True), ("pareto", False)])
def test_the_expected_route_is_taken_and_knows_what_it_dropped(route, scale, centre, iterations):
    values = low_rank(*SHAPES[route], rank=8, seed=1) + 3
    oracle, model = (
        svd(values, scale, centre=centre),
        pcacli.fit(values, variance=0.9, scale=scale, center=centre),
    )
    assert iterations == ["iteration" in route]
    k = np.searchsorted(oracle.eigenvalues.cumsum() / oracle.eigenvalues.sum(), 0.9) + 1
    close(model.components, oracle.components[:k], 1e-8)
    dropped = model._model.solution.dropped
    np.testing.assert_allclose(
        [dropped.total, dropped.squares], [oracle.eigenvalues[k:].sum(), (oracle.eigenvalues[k:] ** 2).sum()]
    )


@pytest.mark.parametrize("options", [{"components": 10}, {"variance": 0.95}])
def test_a_flat_spectrum_is_still_exact(options):
    values = np.random.default_rng(2).normal(size=(700, 650))
    model, oracle = pcacli.fit(values, **options), svd(values)
    close(model.components[:10], oracle.components[:10], 1e-7)


def test_an_eigenvalue_repeated_more_often_than_the_iteration_can_see():
    random = np.random.default_rng(3)
    left, right = (np.linalg.qr(random.normal(size=(size, 600)))[0] for size in (900, 600))
    singular = np.r_[[9.0] * 25, np.linspace(3, 1, 575) / 3]
    model = pcacli.fit(left * singular @ right.T, 30, scale="none", no_center=True)
    np.testing.assert_allclose(model.eigenvalues, singular[:30] ** 2 / 899)


@pytest.mark.parametrize("shape", [(40, 12), (60000, 12), (13, 3000), (1200, 1100)])
def test_eigenvalues_down_to_1e_13_of_the_first(shape):
    random = np.random.default_rng(4)
    left, right = (np.linalg.qr(random.normal(size=(size, 12)))[0] for size in shape)
    values = (left - left.mean(axis=0)) * np.logspace(0, -6.5, 12) @ right.T
    np.save("t.npy", values)
    np.testing.assert_allclose(
        explain("t.npy --scale none")["eigenvalues"], svd(values, "none").eigenvalues[:12], rtol=1e-7
    )


@pytest.mark.parametrize("rows", [50, 200_000])
@pytest.mark.parametrize("offset", [0, 1e4, 1e9])
def test_rounding_is_no_component_but_a_faint_signal_is(rows, offset):
    a, b, faint = np.random.default_rng(5).normal(size=(3, rows))
    a, b = a + offset, b + offset
    assert len(pcacli.fit(np.c_[a, b, a + b], 3).eigenvalues) == 2
    assert len(pcacli.fit(np.c_[a, b, a + b + faint * max(1e-10, offset * 1e-13)], 3).eigenvalues) == 3


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_and_options(seed):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(2, 40, 2)
    values = random.normal(size=(rows, columns)) * 10 ** random.uniform(-1, 1, columns) + random.normal(
        size=columns
    )
    scale, ddof, centre = (
        random.choice(["std", "none", "pareto"]),
        int(random.integers(2)),
        bool(random.integers(2)),
    )
    model, oracle = (
        pcacli.fit(values, 99, scale=scale, ddof=ddof, center=centre),
        svd(values, scale, ddof, centre),
    )
    rank = min(rows - centre, columns)
    np.testing.assert_allclose(model.eigenvalues, oracle.eigenvalues[:rank], rtol=1e-7)
    close(model.project(values), oracle.scores[:, :rank], 1e-7)
    close(model.reconstruct(model.project(values)), values, 1e-8)


def test_scikit_learn_agrees():
    values = low_rank(200, 6, 3)
    expected = PCA(3, whiten=True, svd_solver="full").fit_transform(values)
    close(run("reduce -k 3 --scale none --whiten", save("t.csv", values)).scores, expected, 1e-9)
