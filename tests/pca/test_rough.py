"""Large tables take their products in float32, and keep the promised accuracy all the same."""

import numpy as np
import pytest
from scipy import sparse
from sparse_files import counts
from support import close, svd

import pcacli
from pcacli.pca import rough, side
from pcacli.run import products, scan


@pytest.fixture
def outcome(monkeypatch):
    """Every table counts as large. It is told what became of the float32 products."""
    steps = []
    monkeypatch.setattr(scan, "is_worth_rough", lambda *_, **__: True)
    monkeypatch.setattr(side, "is_worth_rough", lambda *_: True)
    monkeypatch.setattr(side, "_DENSE_PASS", 1e4)
    monkeypatch.setattr(products, "_LARGE", 1)
    leading, mended = rough.leading, rough._mended

    def watched(*given):
        found = leading(*given)
        steps.append("kept" if found else "given up")
        return found

    monkeypatch.setattr(rough, "leading", watched)
    monkeypatch.setattr(rough, "_mended", lambda *given: steps.append("mended") or mended(*given))
    return steps


def vectors(last):
    random = np.random.default_rng(0)
    axes = np.linalg.qr(random.normal(size=(96, 96))).Q * np.geomspace(1, last, 96)[:, None]
    return random.normal(size=(40_000, 96)) @ axes


@pytest.mark.parametrize(
    "values, k, expected",
    [
        (vectors(0.1), 16, ["kept"]),
        (vectors(0.1) + 100, 16, ["kept"]),
        (vectors(0.1) + 1e4, 16, ["mended", "kept"]),
        (np.sign(vectors(0.1)) / 3, 70, ["mended", "kept"]),
        (vectors(1e-3), 48, ["mended", "kept"]),
        (vectors(1e-6), 70, ["given up"]),
        (vectors(0.1)[:, :8].repeat(12, axis=1), 8, ["given up"]),
        (vectors(0.1) * 1e25, 16, ["given up"]),
        (vectors(0.1) * 1e-25, 16, ["given up"]),
    ],
    ids=["plain", "offset", "coarse", "binary", "steep", "steeper", "low rank", "huge", "tiny"],
)
def test_float32_values(outcome, values, k, expected):
    values = values.astype(np.float32)
    model = pcacli.fit(values, k, scale="none", suspects="keep")
    oracle = svd(values, "none")
    assert outcome == expected
    np.testing.assert_allclose(model.eigenvalues, oracle.eigenvalues[:k], rtol=2e-7)
    spreads = np.sqrt(oracle.eigenvalues[:k])
    close(model.project(values, dtype="float32") / spreads, oracle.scores[:, :k] / spreads, 2e-5)


@pytest.mark.parametrize("offset", [0, 1e7])
def test_other_values_are_always_mended(outcome, offset):
    values = np.log1p(counts(2500, 1100))
    values[:, ::9] += offset
    model = pcacli.fit(sparse.csr_array(values), 12)
    oracle = svd(values)
    assert outcome == ["mended", "kept"]
    np.testing.assert_allclose(model.eigenvalues, oracle.eigenvalues[:12], rtol=1e-10)
    close(model.project(values), oracle.scores[:, :12], 1e-6)
