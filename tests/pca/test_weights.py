"""A weighted fit is that of the table with its rows repeated."""

import numpy as np
import pandas as pd
import pytest
from support import close, explain, export, low_rank, measured, run, svd

import pcacli

pytestmark = pytest.mark.filterwarnings("ignore::pcacli.PcaWarning")


def weighted(rows, columns):
    frame = pd.DataFrame(low_rank(rows, columns, 3) + 50).add_prefix("c")
    return frame, np.random.default_rng(1).integers(0, 5, rows)


@pytest.mark.parametrize("shape", [(40, 5), (9000, 70), (30, 200), (25, 1500), (1500, 1100)])
@pytest.mark.parametrize("options", [{}, {"scale": "none", "no_center": True}], ids=str)
def test_every_route(shape, options):
    frame, weights = weighted(*shape)
    model = pcacli.fit(frame.assign(w=weights), 3, weights="w", ddof=0, **options)
    oracle = svd(frame.loc[frame.index.repeat(weights)], options.get("scale", "std"), 0, not options)
    close(model.eigenvalues / oracle.eigenvalues[:3], np.ones(3), 1e-9)
    close(model.components, oracle.components[:3], 1e-8)
    assert model.rows_used == np.count_nonzero(weights) and model.verdict(frame[weights > 0]).passed


@pytest.mark.parametrize(
    "options",
    [{"missing": "mean"}, {"missing": "exclude"}, {"top": 4}, {"transform": "msc"}, {"categories": "kind"}],
    ids=str,
)
def test_steps_learn_from_weighted_rows(options):
    frame, weights = weighted(80, 7)
    frame = frame.mask(np.random.default_rng(2).random(frame.shape) < 0.03).assign(kind=list("abcd") * 20)
    model = pcacli.fit(frame.assign(w=weights / 7), 3, weights="w", **options)
    repeated = pcacli.fit(frame.loc[frame.index.repeat(weights)], 3, suspects="keep", **options)
    close(model.variance_ratio, repeated.variance_ratio, 1e-9)
    close(model.components, repeated.components, 1e-8)


def test_weights_have_a_mean_of_1_and_0_is_still_projected():
    frame, weights = weighted(60, 4)
    each = weights / weights[weights > 0].mean()
    centred = frame.to_numpy() - np.average(frame, 0, each)
    variances, directions = np.linalg.eigh(centred.T * each @ centred / (np.count_nonzero(weights) - 1))
    export("shards/1.csv", frame.assign(w=weights)[:20], sep=";", decimal=",")
    export("shards/2.csv", frame.assign(w=weights)[20:], sep=";", decimal=",")
    result = run("reduce shards --combine -k 1 --scale none --weights w --save-model m.json")
    close(abs(result.scores), abs(centred @ directions[:, -1:]))
    close(explain("--model m.json")["eigenvalues"], variances[-1:])
    close(run("reduce --model m.json", export("new.csv", frame)).scores, result.scores)


@pytest.mark.parametrize("cell", ["-1", "", "heavy", "inf"])
def test_a_cell_that_is_no_weight(cell):
    frame = measured(20).assign(w=["1.5"] * 5 + [cell] + ["2"] * 14)
    assert "line 7, column 'w'" in run("reduce --weights w", export("t.csv", frame), code=1).errors


def test_uneven_weights_make_no_components_of_noise():
    random = np.random.default_rng(0)
    frame = (
        pd.DataFrame(random.normal(size=(500, 12))).add_prefix("c").assign(w=random.lognormal(0, 1.2, 500))
    )
    assert explain("--weights w", export("t.csv", frame))["suggested_k"]["parallel"] == 0
