"""No input is written over, and a run's outputs land together or not at all."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import BASE, SAMPLES, close, contents, explain, export, files, measured, put, run, shell, svd

import pcacli
from pcacli.system import outputs


@pytest.mark.parametrize(
    "options", ["-o t.csv", "-o link.csv", "--save-model ./t.csv", "-o a --save-model a", "--out-dir ."]
)
def test_an_input_is_never_overwritten(options):
    os.symlink(put("t.csv", BASE), "link.csv")
    run(f"reduce t.csv {options}", code=2)
    assert Path("t.csv").read_text().startswith("x,y") and files() == ["link.csv", "t.csv"]


def test_a_replaced_file_keeps_its_permissions_and_links():
    Path(put("private.csv", "old")).chmod(0o600)
    os.symlink("private.csv", "link.csv")
    run("reduce -o link.csv", put("t.csv", BASE))
    assert (
        Path("private.csv").read_text().startswith("PC1")
        and Path("private.csv").stat().st_mode & 0o777 == 0o600
    )


@pytest.fixture
def folder():
    for seed, name in enumerate(["in/a.csv", "in/b.csv", "in/old/a.csv"]):
        export(name, measured(30, seed=seed))
    put("in/notes.json", "{}")
    shutil.copy(SAMPLES / "camera.png", "in/old/figure.pdf")


@pytest.mark.parametrize(
    "line",
    [
        "reduce in --combine -o in/a.csv",
        "reduce in --combine -o in/old/../b.csv",
        "reduce in --combine -o link.csv",
        "reduce in --combine -o hard.csv",
        "reduce in --out-dir in/old",
        "reduce in --out-dir in",
        "reduce in --combine --out-dir in/old",
        "check in --combine --save-model in/notes.json",
        "explain in -o in/a.csv",
        "explain in --combine --plot in/old/figure.pdf",
    ],
)
def test_a_folders_files_are_inputs(folder, line):
    os.symlink("in/a.csv", "link.csv")
    os.link("in/b.csv", "hard.csv")
    before = contents()
    run(line, code=2)
    assert contents() == before


def test_earlier_outputs_in_an_input_folder_are_replaced_and_never_read(folder):
    for _ in range(2):
        run("reduce in -k 2 --out-dir in/scores")
        assert files("in/scores") == ["a.csv", "b.csv", "old/a.csv"]
    for _ in range(2):
        run("reduce in --combine -k 2 -o in/all.csv --save-model in/m.json")
        assert len(pd.read_csv("in/all.csv")) == 90


def test_an_output_that_its_owner_has_edited_is_theirs(folder):
    run("reduce in -k 2 --out-dir in/scores")
    put("in/scores/b.csv", "my,own / 1,2")
    before = contents()
    run("reduce in -k 1 --out-dir in/scores", code=2)
    assert contents() == before


def test_scores_of_other_data_are_inputs(folder):
    run("reduce in -k 2 --out-dir scores")
    before = contents()
    run("reduce scores --combine -o scores/a.csv", code=2)
    assert contents() == before


def test_earlier_outputs_are_known_without_extended_attributes(folder, monkeypatch):
    monkeypatch.delattr(os, "setxattr")
    for components in (1, 2):
        pcacli.fit("in", components, save_model="in/m.json")
        assert len(pcacli.load("in/m.json").eigenvalues) == components


def test_a_picture_beside_its_input_replaces_only_pcaclis_own():
    os.mkdir("in")
    for name in ("a.png", "b.png", "b.pca.png"):
        shutil.copy(SAMPLES / "camera.png", f"in/{name}")
    before = contents()
    run("compress-image in -k 2", code=2)
    assert contents() == before
    os.remove("in/b.pca.png")
    for _ in range(2):
        run("compress-image in -k 2")


def test_the_shell_cannot_append_to_an_input():
    before = Path(export("t.csv", measured(9))).read_bytes()
    assert shell("pcacli reduce t.csv >> t.csv") == 2
    assert shell("pcacli reduce - -o t.csv < t.csv") == 2
    assert Path("t.csv").read_bytes() == before


def test_python_spares_its_inputs(folder):
    export("first", measured(9)), export("second", measured(9))
    before, model = contents(), pcacli.fit("first")
    model.project("second")
    for attempt in [
        lambda: pcacli.fit("first", save_model="first"),
        lambda: pcacli.fit("in", save_model="in/notes.json"),
        lambda: pcacli.fit("in").save("in/notes.json"),
        lambda: model.save("first"),
        lambda: model.save(Path("second").resolve()),
    ]:
        with pytest.raises(pcacli.UsageError, match="input"):
            attempt()
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "reduce t.csv --save-model m.json -o /dev/full",
        "reduce t.csv --save-model /dev/full -o o.csv",
        "explain t.csv --save-model m.json --plot p.png --report r.html -o /dev/full",
        "explain t.csv --save-model m.json --plot p.png --report /dev/full -o o.csv",
        "explain t.csv --save-model m.json --plot p.png --color-by absent",
        "check short.csv -k 2 --save-model m.json -o o.csv",
        "reduce t.csv late.csv --combine --model base.json --save-model m.json --out-dir new/scores",
        "explain t.csv absent.csv -o o.csv",
    ],
)
def test_a_failed_run_changes_nothing(line):
    pcacli.fit(export("t.csv", measured(20)), save_model="base.json")
    export("short.csv", measured(3))
    put("late.csv", Path("t.csv").read_bytes() + b"1,2,oops,4\n")
    for name in ("m.json", "o.csv", "p.png", "r.html"):
        put(name, "earlier")
    before = contents()
    run(line, code=1)
    assert contents() == before and not Path("new").exists()


def test_a_check_that_does_not_pass_has_succeeded():
    frame = measured(200)
    run("check -k 2 --level 0.5 --max-share 0 --save-model m.json -o o.csv", export("t.csv", frame), code=3)
    assert len(pd.read_csv("o.csv")) == 200
    close(pcacli.load("m.json").components, svd(frame).components[:2])


def test_a_model_lands_when_the_reader_has_had_enough():
    export("t.csv", measured(50_000))
    assert shell("pcacli reduce t.csv --save-model m.json 2>&1 | head -1") == 0
    assert json.loads(Path("m.json").read_text())["rows"] == 50_000


def test_all_are_flushed_before_any_rename_and_a_failed_rename_undoes_the_rest(monkeypatch):
    steps, rename = [], os.replace

    def failing_rename(source, target):
        steps.append("rename")
        if target.endswith("third"):
            raise OSError(5, "Input/output error")
        rename(source, target)

    monkeypatch.setattr(os, "fsync", lambda _: steps.append("flush"))
    monkeypatch.setattr(os, "replace", failing_rename)
    put("first", "earlier")
    with pytest.raises(pcacli.PcaError, match="third"), outputs.Outputs() as run_outputs:
        for name in ("first", "second", "third"):
            run_outputs.draft(name).write(b"new")
        run_outputs.land()
    assert steps[:4] == ["flush"] * 3 + ["rename"] and contents() == {"first": b"earlier\n"}


def test_a_path_through_a_link_means_what_it_does_to_the_shell():
    export("far/t.csv", measured(50)), export("t.csv", measured(7))
    os.mkdir("far/below")
    os.symlink("far/below", "link")
    assert explain("link/../t.csv")["rows"] == 50
    assert explain("link/../t.csv t.csv --combine")["rows"] == 57
    run("reduce t.csv -o link/../out.csv")
    assert Path("far/out.csv").exists() and not Path("out.csv").exists()
