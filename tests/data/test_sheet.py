"""--metadata"""

import numpy as np
import pandas as pd
import pytest
from support import close, explain, export, measured, put, run, svd

import pcacli

NUMBERS = measured(12)
NAMES = [f"s{at}" for at in range(12)]
TABLE = NUMBERS.assign(name=NAMES)
SHEET = pd.DataFrame({"group": list("abc") * 4, "sample": NAMES, "dose": np.arange(12) / 4 + 1})
SHUFFLED = pd.concat([SHEET, SHEET[:1].assign(sample="unused")]).sample(frac=1, random_state=0)


@pytest.mark.parametrize("sheet", ["s.csv", "s.xlsx", "s.parquet", "semicolons.csv"])
def test_its_columns_become_labels_in_any_format(sheet):
    export("s.csv", SHUFFLED)
    export("semicolons.csv", SHUFFLED, sep=";", decimal=",")
    SHUFFLED.to_excel("s.xlsx", index=False)
    SHUFFLED.to_parquet("s.parquet", index=False)
    table = run(f"reduce -k 2 --metadata {sheet}", export("t.csv", TABLE)).table
    assert list(table) == ["name", "group", "dose", "PC1", "PC2"] and list(table["group"]) == list(
        SHEET["group"]
    )
    expected = np.corrcoef(SHEET["dose"], svd(NUMBERS).scores[:, :2].T)[0, 1:]
    close(explain(f"t.csv -k 2 --metadata {sheet}")["associations"]["dose"], expected)


def test_after_transposing_with_numbers_for_names():
    export("t.csv", NUMBERS.set_axis(range(8001, 8013)).T.reset_index())
    export("s.csv", SHEET.assign(sample=np.arange(8001.0, 8013))[::-1])
    assert list(run("check t.csv --header --transpose -k 1 --metadata s.csv").table["group"]) == list(
        SHEET["group"]
    )


def test_weights_and_categories_may_come_from_it():
    whole = pcacli.fit(TABLE.join(SHEET), 2, weights="dose", categories="group")
    export("in/1.csv", TABLE[:5])
    export("in/2.csv", TABLE[5:])
    export("in/sheet.csv", SHUFFLED)
    flags = "--metadata in/sheet.csv --weights dose --categories group"
    result = run(f"reduce in --combine -k 2 {flags} --save-model m.json")
    close(result.scores, whole.project(TABLE.join(SHEET))[["PC1", "PC2"]])
    run("reduce in --model m.json --metadata in/sheet.csv --out-dir out")
    close(pd.read_csv("out/2.csv")[["PC1", "PC2"]], result.scores[5:])
    assert "--metadata" in run("reduce in/1.csv --model m.json", code=1).errors
    run("reduce in/1.csv --metadata in/sheet.csv -o in/sheet.csv", code=2)


@pytest.mark.parametrize("title", ["Experiment 12,", "Experiment 12", "Experiment 12, /  / By the lab,"])
def test_a_title_above_a_sheet_of_text(title):
    put("s.csv", f"{title} / " + " / ".join(SHEET[["sample", "group"]].to_csv(index=False).splitlines()))
    assert list(run("reduce --metadata s.csv", export("t.csv", TABLE)).table["group"]) == list(SHEET["group"])


def test_its_marks_and_classes_after_transposing():
    export("t.csv", NUMBERS.set_axis(NAMES).T.reset_index())
    export("s.csv", SHEET.assign(dose=SHEET["dose"].mask(SHEET.index == 2, -999), batch=[1, 2, 3] * 4))
    result = explain("t.csv --transpose -k 2 --metadata s.csv --na -999")
    expected = np.corrcoef(np.delete(np.c_[SHEET["dose"], svd(NUMBERS).scores[:, :2]], 2, axis=0).T)[0, 1:]
    close(result["associations"]["dose"], expected)
    assert result["associations_as_groups"] == {"batch": result["associations"]["group"]}


def test_an_index_names_the_rows():
    frame = NUMBERS.set_axis(NAMES)
    model = pcacli.fit(frame, 2, metadata=SHUFFLED, weights="dose")
    close(model.components, pcacli.fit(NUMBERS.join(SHEET["dose"]), 2, weights="dose").components)
    assert list(model.project(frame, metadata=SHUFFLED)["group"]) == list(SHEET["group"])


def test_a_frame_from_python():
    scores = pcacli.fit(TABLE, 1).project(TABLE[::-1], metadata=SHUFFLED.set_index("sample"))
    assert list(scores["group"]) == list(SHEET["group"][::-1]) and list(scores.index) == list(
        range(11, -1, -1)
    )


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        (SHEET.drop([3, 7]), "no row for 's3', 's7'"),
        (pd.concat([SHEET, SHEET[4:5]]), "more than one row for 's4'"),
        (SHEET.assign(sample=SHEET["sample"] + "x"), "no column of s.csv holds 's0'"),
        (SHEET.assign(twin=NAMES[::-1]), "'sample', 'twin'"),
        (SHEET[:0], "no rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_row_with_no_match_or_two(sheet, words):
    assert words in run("reduce --metadata", export("s.csv", sheet), export("t.csv", TABLE), code=1).errors


def test_rows_with_no_label():
    assert (
        "--label"
        in run("reduce --metadata", put("s.csv", "a,b / x,y"), export("t.csv", NUMBERS), code=1).errors
    )
