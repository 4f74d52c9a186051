"""The Python API."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import BASE, BASE_SCORES, SAMPLES, close, low_rank, put, run, svd

import pcacli


def test_importing_is_light():
    program = "import sys, pcacli; print({'numpy', 'pandas', 'pyarrow', 'typer'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"


def test_a_dataframe_comes_back_with_its_index_and_labels(capfd):
    frame = (
        pd.read_csv(put("t.csv", BASE))
        .assign(kind=pd.Categorical(list("abab")), year=[1, 2, 3, 5])
        .set_axis([9, 9, 3, 1])
    )
    model = pcacli.fit(frame, components=2, scale="none", label="year")
    scores = model.project(frame[["y", "kind", "year", "x"]])
    pd.testing.assert_frame_equal(scores[["kind", "year"]], frame[["kind", "year"]])
    close(scores[["PC1", "PC2"]], BASE_SCORES)
    pd.testing.assert_frame_equal(
        model.reconstruct(scores)[list(frame)], frame.astype({"x": float, "y": float})
    )
    assert list(model.check(frame)) == ["kind", "year", "t2", "spe", "outlier", "cause"]
    assert capfd.readouterr() == ("", "")


def test_nullable_and_text_columns_in_a_dataframe():
    frame = pd.DataFrame({"x": pd.array([16, 4, 14, 6, None], "Int64"), "y": ["$28", "12", "17", "23", "1"]})
    with pytest.warns(pcacli.PcaWarning, match="1 of 5"):
        close(pcacli.fit(frame, scale="none").project(frame), [*BASE_SCORES, [np.nan] * 2])


@pytest.mark.parametrize("shape", [(20_000, 30), (30, 20_000), (700, 1100)])
@pytest.mark.parametrize("order", "CF")
def test_arrays_are_left_unchanged(shape, order):
    values = np.asarray(low_rank(*shape, 5), order=order)
    values.flags.writeable = False
    close(pcacli.fit(values, 3).project(values), svd(values).scores[:, :3], 1e-7)


def test_the_library_and_the_command_share_their_models():
    wine = SAMPLES / "wine.csv"
    scores = run("reduce -k 3 --whiten --save-model command.json", wine).scores
    model = pcacli.fit(wine, 3, whiten=True)
    model.save(Path("library.json"))
    assert Path("library.json").read_bytes() == Path("command.json").read_bytes()
    for copy in (pcacli.load("command.json"), pickle.loads(pickle.dumps(model))):
        close(copy.project(wine).iloc[:, 1:], scores, 1e-12)
    close(model.project(pd.read_csv(wine).iloc[:, 1:].to_numpy(), components=2), scores[:, :2], 1e-12)


def test_errors_are_raised():
    with pytest.raises(pcacli.PcaError, match="line 2, column 'x2'"):
        pcacli.fit([[1, 2], [3, np.inf], [0, 1]])
    with pytest.raises(pcacli.UsageError):
        pcacli.fit(np.eye(3), 2, variance=0.9)
    with pytest.raises(TypeError, match="scael"):
        pcacli.fit(np.eye(3), scael="none")
    with pytest.raises(pcacli.PcaError, match="x3"):
        pcacli.fit(np.eye(3)).project(np.eye(2))


def test_changing_the_array_after_a_fit_changes_no_limit():
    values = low_rank(1100, 1100, 5)
    model, rest = pcacli.fit(values, 3), svd(values).eigenvalues[3:]
    values *= 7
    model.save("m")
    assert json.loads(Path("m").read_text())["dropped_sum_of_squares"] == pytest.approx(rest @ rest)


def test_changing_the_working_folder_after_a_fit_changes_no_limit(monkeypatch):
    values = low_rank(1100, 1100, 5)
    np.save("t.npy", values)
    model, rest = pcacli.fit("t.npy", 3), svd(values).eigenvalues[3:]
    monkeypatch.chdir("..")
    model.save("m")
    assert json.loads(Path("m").read_text())["dropped_sum_of_squares"] == pytest.approx(rest @ rest)


def test_one_row_and_labels_named_like_results():
    frame = pd.read_csv(put("t.csv", BASE)).assign(PC1=list("abcd"), PC3=list("abcd"))
    model = pcacli.fit(frame, 2)
    close(model.reconstruct(model.project(np.array([16, 28]))[0]), [[16, 28]])
    scores = model.project(frame)
    assert list(scores) == ["PC1.1", "PC3", "PC1", "PC2"]
    close(model.reconstruct(scores)[["x", "y"]], frame[["x", "y"]])
    with pytest.raises(pcacli.PcaError, match="line 1: the result is too large"):
        pcacli.fit(frame, 2, transform="log1p").reconstruct([[1e5, 0]])
