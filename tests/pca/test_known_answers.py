"""Small tables whose answers are known, and the faults that PCA programs are prone to."""

import itertools
import subprocess

import numpy as np
import pytest
from support import BASE, BASE_SCORES, PROGRAM, SAMPLES, close, explain, put, run, save

import pcacli

LINE = "x,y / 1,3 / 2,6 / 14,42 / 0,0 / 19,57 / 6,18"


THREE = "a,b,c / 2,1,7 / 4,5,6 / 5,4,1 / 8,9,3 / 9,6,4 / 2,5,9"


THREE_VALUES = np.array([row.split(",") for row in THREE.split(" / ")[1:]], float)


SUM = "a,b,total / 1,4,5 / 2,1,3 / 4,3,7 / 7,8,15 / 6,4,10"


def test_base_table():
    result = explain("--scale none --loadings", put("t.csv", BASE))
    close(result["eigenvalues"], [66.666667, 16.666667])
    close(result["components"], [[0.6, 0.8], [0.8, -0.6]])
    close(run("reduce t.csv --scale none").scores, BASE_SCORES)
    close(explain("t.csv")["eigenvalues"], [1.584305, 0.415695])


def test_points_on_a_line():
    result = explain("--scale none --loadings", put("t.csv", LINE))
    close(result["eigenvalues"], [608])
    close(result["variance_ratio"], [1])
    close(result["components"], [[0.316228, 0.948683]])
    close(explain("t.csv")["eigenvalues"], [2])


def test_a_new_point_against_a_line_through_the_origin():
    run("reduce --no-center -k 1 --scale none --save-model m", put("t.csv", LINE))
    close(run("reduce --model m", put("new.csv", "x,y / 4,9")).scores, [[9.803061]])
    close(run("reduce new.csv --model m --reconstruct").table, [[3.1, 9.3]])
    close(run("check new.csv --model m", code=3).table["spe"], [0.9])


@pytest.mark.parametrize(
    ("options", "eigenvalues", "ratios", "scores"),
    [
        (
            "--exclude height_cm",
            [1.628892, 0.371108],
            [0.814446, 0.185554],
            [[-1.321124, -0.831830], [0.518978, -1.166369]],
        ),
        ("", [2.520299, 0.479701], [0.840100, 0.159900], [[-1.191053, -1.066962], [1.223552, -1.246143]]),
        (
            "--exclude height_cm --scale none",
            [91.035490, 3.964510],
            [0.958268, 0.041732],
            [[-14.229469, 1.679944], [-3.674118, 3.821106]],
        ),
        (
            "--scale none",
            [115.338720, 23.317107],
            [0.831835, 0.168165],
            [[-13.344053, 5.697548], [0.981109, 9.441255]],
        ),
    ],
)
def test_one_measurement_in_two_units(options, eigenvalues, ratios, scores):
    result = explain(options, SAMPLES / "body.csv")
    close(result["eigenvalues"], eigenvalues)
    close(result["variance_ratio"], ratios)
    reduced = run(f"reduce -k 3 {options}", SAMPLES / "body.csv")
    close(reduced.scores[:2], scores)
    assert "rank is 2" in reduced.errors


def test_divisor_n():
    close(explain("--ddof 0 --scale none", put("t.csv", BASE))["eigenvalues"], [50, 12.5])
    close(run("reduce t.csv --ddof 0 --scale none").scores, BASE_SCORES)


@pytest.mark.parametrize(("k", "error"), [(1, 5.309527), (2, 1.129967)])
def test_reconstruction_error_is_the_dropped_eigenvalues(k, error):
    close(
        explain("--ddof 0 --scale none", put("t.csv", THREE))["eigenvalues"], [14.690473, 4.179560, 1.129967]
    )
    rebuilt = run(f"reduce t.csv --ddof 0 --scale none -k {k} --reconstruct").table
    close(((rebuilt - THREE_VALUES) ** 2).sum(axis=1).mean(), error)


def test_a_large_offset():
    save("t.csv", np.array([[16, 28], [4, 12], [14, 17], [6, 23]]) + 1e9)
    close(run("reduce t.csv --scale none").scores, BASE_SCORES)


def test_noise_gives_the_same_exact_bytes_from_a_file_or_a_pipe():
    save("t.csv", np.random.default_rng(7).standard_normal((600, 80)))
    first = run("reduce t.csv -k 3")
    with open("t.csv", "rb") as file:
        assert (
            first.content
            == run("reduce t.csv -k 3").content
            == run("reduce - -k 3", stdin=file.read()).content
        )
    close(first.scores[0], [-0.208383, -1.221065, 1.398964])
    close(explain("t.csv -k 3")["eigenvalues"], [1.791032, 1.774786, 1.733683])


def test_tied_signs_hold_for_every_row_order():
    close(run("reduce", put("t.csv", "u,v / 1,9 / 2,4 / 4,6 / 7,1 / 8,3")).scores[0], [-1.808582, 0.231869])
    for rows in itertools.permutations([[1, 9], [2, 4], [4, 6], [7, 1], [8, 3]]):
        close(pcacli.fit(np.array(rows), 2).components, [[0.707107, -0.707107], [0.707107, 0.707107]])


def test_whitening_leaves_out_a_null_component():
    scores = run("reduce -k 3 --whiten", put("t.csv", SUM)).scores
    close(scores.T, [[-0.639602, -1.066004, -0.213201, 1.492405, 0.426401], [-1.5, 0.5, 0.5, -0.5, 1]])


@pytest.mark.parametrize("ddof", [0, 1])
def test_scale_and_covariance_share_a_divisor(ddof):
    close(explain(f"--ddof {ddof}", put("t.csv", THREE))["eigenvalues"], [2.176093, 0.657109, 0.166798])


@pytest.mark.parametrize(
    ("table", "options", "k"),
    [
        (BASE, "0.8 --scale none", 1),
        (BASE, "80% --scale none", 1),
        (BASE, "0.800001 --scale none", 2),
        (SUM, "1", 2),
    ],
)
def test_variance_at_a_boundary(table, options, k):
    assert run(f"reduce --variance {options}", put("t.csv", table)).scores.shape[1] == k


def test_shares_are_of_the_total():
    result = explain("-k 2", put("t.csv", THREE))
    close(result["variance_ratio"], [0.725364, 0.219036])
    close(result["cumulative_ratio"][-1], 0.944401)


@pytest.mark.parametrize("flat", [["0.1"] * 6, ["0.3"] * 5 + ["0.30000000000000004"]])
def test_a_constant_column(flat):
    put("t.csv", "a,flat,b / 2,{},1 / 4,{},5 / 5,{},4 / 8,{},9 / 9,{},6 / 2,{},5".format(*flat))
    result = explain("t.csv --loadings")
    close(result["eigenvalues"], [1.723923, 0.276077])
    close(result["components"], [[0.707107, 0, 0.707107], [0.707107, 0, -0.707107]])
    rebuilt = run("reduce t.csv --reconstruct")
    close(rebuilt.table["flat"], [float(flat[0])] * 6, 1e-15)
    assert "constant" in rebuilt.errors


def test_new_rows_are_matched_by_name():
    run("reduce --scale none --save-model raw", put("t.csv", BASE))
    run("reduce t.csv --save-model std")
    close(run("reduce --model raw", put("new.csv", "y,x / 24,13")).scores, [[5, 0]])
    close(run("reduce new.csv --model std").scores, [[0.765731, -0.045154]])
    refused = run("reduce --model raw", put("new.csv", "x / 13"), code=1)
    assert ": y" in refused.errors and not refused.content


def test_repeated_names():
    result = run("explain --format json", put("t.csv", "x,x,y / 1,2,3 / 2,1,5 / 4,4,4"))
    assert result.json["columns"] == ["x", "x.1", "y"] and "x.1" in result.errors


def test_incomplete_rows_keep_their_lines():
    put("t.csv", "name,x,y,void / p,16,28, / q,,900, / r,4,12, / s,14,17, / t,500,NaN, / u,6,23,")
    result = run("reduce t.csv --scale none")
    assert list(result.table["name"]) == list("pqrstu")
    close(result.scores, [[10, 0], [np.nan] * 2, [-10, 0], [0, 5], [np.nan] * 2, [0, -5]])
    assert "void" in result.errors and "2 of 6 rows" in run("reduce t.csv -q").errors


def test_identifiers_are_carried_exactly():
    labels = [
        ["9007199254740993123", "00501", "NA"],
        ["9007199254740993124", "02134", "DE"],
        ["", "10001", "FR"],
        ["9007199254740993126", "00007", "NA"],
    ]
    rows = [",".join([*label, numbers]) for label, numbers in zip(labels, BASE.split(" / ")[1:], strict=True)]
    result = run("reduce --scale none", put("t.csv", " / ".join(["id,zip,country,x,y", *rows])))
    assert result.cells.iloc[:, :3].to_numpy().tolist() == labels
    close(result.scores, BASE_SCORES)


@pytest.mark.parametrize(("whiten", "first"), [("", -1.863023), ("--whiten", -1.262931)])
def test_reconstruct_restores_scale_mean_and_whitening(whiten, first):
    scores = run(f"reduce -k 1 --save-model m {whiten}", put("t.csv", THREE))
    close(scores.scores[0], [first])
    rebuilt = run("reconstruct - --model m", stdin=scores.content).table
    close(rebuilt[:2], [[1.442211, 2.320994, 7.864766], [4.235994, 4.424705, 5.615185]])
    close(rebuilt.mean(), [5, 5, 5])


@pytest.mark.parametrize("scale", ["std", "none", "pareto"])
def test_all_components_give_the_input_back(scale):
    run(f"reduce -k 3 --scale {scale} --save-model m -o s.csv", put("t.csv", THREE))
    close(run("reconstruct s.csv --model m").table, THREE_VALUES, 1e-9)


def test_one_column():
    close(run("reduce", put("t.csv", "v / 2 / 4 / 9")).scores.T, [[-0.832050, -0.277350, 1.109400]])
    close(run("reduce t.csv --scale none").scores.T, [[-3, -1, 4]])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("x,y / 1,2", "2 complete rows"),
        ("x,y / 1,2 / 1,2", "varies"),
        ("x,y", "no rows"),
        ("", "no data"),
        ("a,b / p,q", "no column of numbers"),
        ("x,y / 1e200,1 / -1e200,2", "too large"),
        ("x,y / 1e-200,1 / 3e-200,2", "too small"),
    ],
)
def test_nothing_to_analyse(table, cause):
    result = run("reduce", put("t.csv", table), code=1)
    assert cause in result.errors and not result.content


def test_the_last_row_counts_and_a_closed_pipe_is_silent():
    index = np.arange(100001)
    values = np.c_[index % 7, index % 11]
    values[-1] = 900, 1200
    close(explain("--scale none", save("t.csv", values))["eigenvalues"], [30.504466, 5.821453])
    scores = run("reduce t.csv --scale none").scores
    assert len(scores) == 100001
    close(scores[-1], [1483.831207, 175.597572])
    head = subprocess.run(
        ["bash", "-o", "pipefail", "-c", f"{PROGRAM} reduce t.csv | head -2"], capture_output=True
    )
    assert (head.returncode, head.stdout.count(b"\n"), head.stderr) == (0, 2, b"")


def test_the_gnomes_stand_on_one_line_and_the_carrot_lies_in_a_plane():
    close(run("reduce --scale none", SAMPLES / "gnomes.csv").scores[:, 0], (np.arange(31) - 15) * 0.5**0.5)
    assert explain("--scale none", SAMPLES / "carrot.csv")["cumulative_ratio"][1] > 0.99
