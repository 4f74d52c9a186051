"""What a model keeps of its rows."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, export, low_rank, measured, run, svd

import pcacli


def saved(values, k=2, **options):
    pcacli.fit(values, k, save_model="m.json", **options)
    return json.loads(Path("m.json").read_text())


def distances(rows, fitted, k, **options):
    eigenvalues, components, _ = svd(fitted, **options)
    scaled = (rows - fitted.mean(axis=0)) / (1 if options else fitted.std(axis=0, ddof=1))
    scores = scaled @ components[:k].T
    return (scores**2 / eigenvalues[:k]).sum(axis=1), ((scaled - scores @ components[:k]) ** 2).sum(axis=1)


@pytest.mark.parametrize("columns", [5, 60])
@pytest.mark.parametrize("options", [{}, {"scale": "none"}], ids=str)
def test_a_short_table_keeps_what_each_row_scores_when_left_out(columns, options):
    values = low_rank(18, columns, 3, noise=1)
    baseline = saved(values, 3, **options)["baseline"]
    for k in (1, 3):
        held_out = np.hstack(
            [distances(values[[at]], np.delete(values, at, axis=0), k, **options) for at in range(18)]
        )
        expected = np.maximum(np.sort(held_out), np.sort(distances(values, values, k, **options)))[:, ::-1]
        kept = [baseline["t2"][k - 1], baseline["spe"][k - 1]]
        np.testing.assert_allclose(kept, expected[:, np.array(baseline["ranks"]) - 1], rtol=2e-3)


@pytest.mark.parametrize("rows", [3, 9, 40, 3000])
def test_a_model_holds_no_value_of_the_data(rows):
    values = np.exp(low_rank(rows, 4, 2) / 4)
    numbers = []
    saved(values)
    json.loads(Path("m.json").read_text(), parse_float=lambda text: numbers.append(float(text)))
    assert not set(numbers) & set(values[values > 0].tolist())
    for column, own in zip(saved(values)["columns"], np.sort(values.T), strict=True):
        assert column["counts"] == np.histogram(own, [-np.inf, *column["cuts"], np.inf])[0].tolist()
        inner = [cut for cut in column["cuts"] if abs(abs(cut - own.mean()) / own.std(ddof=1) - 4) > 0.05]
        assert all(own[2] < cut < own[-3] for cut in inner)


def test_a_wide_model_grows_less_than_twofold():
    document = saved(low_rank(200, 3000, 3), 1)
    before = [dict(list(column.items())[:5]) for column in document["columns"]]
    assert Path("m.json").stat().st_size < 2 * len(json.dumps(before, separators=(",", ":")))


def test_a_table_large_both_ways_has_an_estimate_for_the_formula():
    values = low_rank(2300, 2200, 6, noise=3)
    scaled = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
    components = pcacli.fit(values, 6).components
    residuals = scaled - scaled @ components.T @ components
    exact = np.square(residuals.T @ residuals / 2299).sum()
    assert saved(values, 6)["dropped_sum_of_squares"] == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize("shape", [(500, 6), (30, 200), (1200, 1100)])
def test_the_verdict_is_the_same_once_saved_whatever_became_of_the_data(shape):
    values = low_rank(2 * shape[0], shape[1], 3)
    fitted, day = values[::2].copy(), values[1::2] * 1.5
    model = pcacli.fit(fitted, 3)
    saved(fitted, 3)
    fitted[:] = 0
    assert model.verdict(day) == pcacli.load("m.json").verdict(day)


def test_fewer_components_have_their_own_limits():
    frame = measured(900, 6)
    run("reduce -k 4 --save-model four.json", export("t.csv", frame))
    run("explain --model four.json -k 1 --save-model one.json")
    expected = pcacli.fit(frame, 1).verdict(frame)
    for verdict in (
        pcacli.load("four.json").verdict(frame, components=1),
        pcacli.load("one.json").verdict(frame),
    ):
        assert (verdict.t2_limit, verdict.spe_limit) == pytest.approx(
            (expected.t2_limit, expected.spe_limit), 1e-3
        )


def test_a_model_of_an_earlier_release_is_judged_as_it_was():
    golden = ROOT / "tests" / "golden"
    result = run(f"check {golden}/fitted.csv --model {golden}/model-v1-log1p.json --verdict v.json")
    assert "25% allowed" in result.errors and "Fit it again with --save-model" in result.errors
    assert json.loads(Path("v.json").read_text())["findings"] == []


@pytest.mark.parametrize(
    ("place", "change"),
    [
        ("baseline", {"ranks": [2, 1]}),
        ("baseline", {"t2": []}),
        ("baseline", {"rows": 0}),
        ("baseline", {"correlated": 10}),
        ("baseline", {"repeats": [[0, 1]]}),
        ("column", {"counts": [1]}),
        ("column", {"cuts": [2, 1], "counts": [1, 1, 1]}),
        ("column", {"follows": {"nobody": 0.5}}),
        ("column", {"follows": {"c1": 0}}),
        ("column", {"gaps": 5}),
    ],
    ids=str,
)
def test_a_damaged_baseline(place, change):
    document = saved(measured(100))
    (document["baseline"] if place == "baseline" else document["columns"][0]).update(change)
    Path("m.json").write_text(json.dumps(document))
    with pytest.raises(pcacli.PcaError, match=f"damaged.*{next(iter(change))}"):
        pcacli.load("m.json")
