"""Varimax and promax, by what defines them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import close, explain, export, low_rank, put, run, svd

import pcacli

FRAME = pd.DataFrame(low_rank(200, 9, 4, noise=2) + 20).add_prefix("c")


def varimax_by_pairs(loadings):
    """Kaiser's own way: turn two components at a time, by the angle that is best for them."""
    lengths = np.linalg.norm(loadings, axis=0)
    turned = loadings / lengths
    for _ in range(300):
        for pair in map(list, zip(*np.triu_indices(len(turned), 1), strict=True)):
            points = turned[pair[0]] + 1j * turned[pair[1]]
            points *= np.exp(-0.25j * np.angle(np.mean(points**4) - np.mean(points**2) ** 2))
            turned[pair] = points.real, points.imag
    return turned * lengths


def promax(loadings):
    matrix = np.linalg.pinv(loadings.T) @ (loadings * abs(loadings) ** 3).T
    return (loadings.T @ matrix * np.sqrt(np.diag(np.linalg.inv(matrix.T @ matrix)))).T


def in_order(loadings):
    loadings = loadings[np.argsort(-(loadings**2).sum(axis=1))]
    return loadings * np.sign([row[abs(row).argmax()] for row in loadings])[:, None]


@pytest.mark.parametrize("method", ["varimax", "promax"])
@pytest.mark.parametrize(("k", "scale"), [(1, "std"), (2, "none"), (4, "std")])
def test_loadings_and_scores(method, k, scale):
    oracle = svd(FRAME, scale)
    expected = varimax_by_pairs(oracle.components[:k] * np.sqrt(oracle.eigenvalues[:k, None]))
    expected = in_order(promax(expected) if method == "promax" else expected)
    flags = f"{export('t.csv', FRAME)} -k {k} --scale {scale}"
    result = explain(f"{flags} --rotate {method}")
    close(result["rotated"], expected, 1e-7)
    close(result["communalities"], (np.corrcoef(oracle.scores[:, :k].T, FRAME.T)[:k, k:] ** 2).sum(axis=0))

    run(f"reduce {flags} --rotate {method} --save-model m.json -o s.csv")
    scores = pd.read_csv("s.csv")
    assert list(scores) == [f"RC{at + 1}" for at in range(k)]
    close(scores.cov(), result["rotated_correlations"])
    close(scores.std(), np.ones(k))
    close(scores @ expected, oracle.scores[:, :k] @ oracle.components[:k])
    close(run("reconstruct s.csv --model m.json").table, run(f"reduce {flags} --reconstruct").table, 1e-9)
    assert explain("--model m.json")["rotated"] == result["rotated"]


def test_fewer_components_of_a_model_are_rotated_anew():
    pcacli.fit(FRAME, 4, rotate="varimax", save_model="m.json")
    expected = pcacli.fit(FRAME, 2, rotate="varimax").project(FRAME)
    run("reduce --model m.json -k 2 -o s.csv", export("t.csv", FRAME))
    close(pd.read_csv("s.csv"), expected, 1e-8)
    assert "rotated together" in run("reconstruct s.csv --model m.json", code=1).errors
    close(run("reconstruct s.csv --model m.json -k 2").table, run("reduce t.csv -k 2 --reconstruct").table)


def test_a_rotation_changes_no_check():
    close(
        pcacli.fit(FRAME, 3, rotate="promax").check(FRAME)[["t2", "spe"]],
        pcacli.fit(FRAME, 3).check(FRAME)[["t2", "spe"]],
    )


def test_the_text_sorts_and_marks():
    text = run("explain -k 3 --rotate varimax", export("t.csv", FRAME)).text
    rows = [line.split() for line in text.split("Rotated loadings")[1].splitlines()[1:10]]
    values = np.array([[float(cell.rstrip("*")) for cell in row[1:4]] for row in rows])
    assert (np.diff(abs(values).argmax(axis=1)) >= 0).all()
    assert [[cell.endswith("*") for cell in row[1:4]] for row in rows] == (abs(values) >= 0.4).tolist()


def test_constant_columns_and_a_damaged_matrix():
    model = pcacli.fit(
        put("t.csv", "x,y,z / 1,2,7 / 2,1,7 / 4,6,7 / 5,4,7"), 2, rotate="promax", save_model="m.json"
    )
    close(model.loadings[:, 2], [0, 0])
    Path("m.json").write_text(Path("m.json").read_text().replace('"matrix": [', '"matrix": [[1],'))
    with pytest.raises(pcacli.PcaError, match="'rotate' is not valid"):
        pcacli.load("m.json")
