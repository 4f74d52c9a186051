"""Dates, ids and running counts are labels; measurements with names like theirs are not."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import close, explain, export, measured, run, svd

import pcacli

FRAME = measured(24, 3)
COUNT = np.arange(1, 25)
WHOLE = COUNT * 7 % 12 + 1
LABELS = {
    "year": WHOLE + 2000,
    "Month": WHOLE,
    "DAY": WHOLE,
    "Date": 45300.25 + WHOLE,
    "order_date": 20240100 + WHOLE,
    "timestamp": 1.7e9 + WHOLE,
    "time": 1_700_000_000 + WHOLE,
    "ID_patient": WHOLE,
    "userid": WHOLE,
    "ZIP code": WHOLE + 94_000,
    "Unnamed: 0.1": COUNT,
    "#": COUNT,
    "No.": COUNT,
    "Sample No": COUNT * 3,
    "RECORD": COUNT % 20,
}
MEASUREMENTS = {
    "Age (day)": WHOLE,
    "time": WHOLE + 60,
    "day": WHOLE / 8,
    "years": WHOLE,
    "NO": WHOLE,
    "sales_to_date": WHOLE + 40_000,
    "lipid": WHOLE,
    "id_mm": WHOLE / 8,
    "mm": WHOLE,
    "HR": WHOLE,
    "Length": WHOLE,
}


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "frame", "shards"])
def test_names_and_values_together_decide(kind):
    def source(table):
        if kind == "frame":
            return table
        if kind == "shards":
            return [export("1.csv", table[:1]), export("2.csv", table[1:])]
        getattr(table, {"xlsx": "to_excel"}.get(kind, f"to_{kind}"))(f"t.{kind}", index=False)
        return f"t.{kind}"

    model = pcacli.fit(source(FRAME.assign(**LABELS)))
    assert model.labels == tuple(LABELS) and "'year' (a date)" in " ".join(model.notes)
    close(model.eigenvalues, svd(FRAME).eigenvalues[: len(model.eigenvalues)])
    assert pcacli.fit(source(FRAME.assign(year=2000 + WHOLE, **MEASUREMENTS))).labels == ("year",)


@pytest.mark.parametrize("columns", ["c0,c1,c2,year", "c0..year", "c*,y*"])
def test_columns_overrules(columns):
    table = FRAME.assign(year=LABELS["year"], userid=WHOLE)
    result = run(f"reduce -k 2 --columns '{columns}' --save-model m.json", export("t.csv", table))
    assert list(result.table) == ["userid", "PC1", "PC2"]
    close(result.scores, svd(table.iloc[:, :4]).scores[:, :2])
    assert run("reduce t.csv --model m.json").content == result.content


def test_patterns_know_only_the_star():
    table = measured(9, 5).set_axis(["LFQ [a]", "LFQ (b)", "LFQa", "x.y", "a*b"], axis=1).assign(xzy=range(9))
    assert pcacli.fit(table, columns=["LFQ *", "x.*"]).columns == ("LFQ [a]", "LFQ (b)", "x.y")
    assert pcacli.fit(table, exclude="*[a]", label="a*b").labels == ("a*b",)
    with pytest.raises(pcacli.PcaError, match="no column is like 'lfq?\\*'".replace("?", "\\?")):
        pcacli.fit(table, label="lfq?*")


GENES = measured(20, 5).assign(gene=[f"g{number}" for number in range(20)]).set_index("gene")
GENE_SCORES = svd(GENES.T).scores[:, :2]


def test_what_describes_the_genes_is_no_sample():
    about = pd.DataFrame(
        {"Start": COUNT[:20] * 1e4, "gene": GENES.index, "End": 5e5, "gene_length": WHOLE[:20] * 900}
    )
    export("t.csv", pd.concat([about, GENES.reset_index(drop=True)], axis=1))
    result = run("reduce t.csv --transpose -k 2 --save-model m.json")
    close(result.scores, GENE_SCORES)
    assert pcacli.load("m.json").columns == tuple(GENES.index)
    close(run("reduce --model m.json t.csv --columns c1,c3").scores, GENE_SCORES[[1, 3]])


@pytest.mark.parametrize(("name", "axis"), [("x", 400 + 2 * COUNT), ("Raman shift", 400 + COUNT**1.5)])
def test_a_spectrums_axis_names_the_variables(name, axis):
    table = pd.DataFrame({name: axis[:20]}).join(GENES.reset_index(drop=True))
    close(run("reduce --transpose -k 2", export("t.csv", table)).scores, GENE_SCORES)


def test_a_faint_column_is_warned_of_under_transpose():
    export("t.csv", GENES.assign(pvalue=np.linspace(0, 0.2, 20)).reset_index())
    errors = run("reduce t.csv --transpose -q").errors
    assert "warning: 'pvalue'" in errors and "--exclude" in errors
    assert not run("reduce t.csv --transpose -q --exclude pvalue").errors


def test_a_model_whose_variables_had_no_names_still_finds_them():
    table = GENES.reset_index(drop=True)
    run("reduce --transpose -k 2 --save-model m.json", export("t.csv", table))
    close(
        run("reduce --model m.json", export("new.csv", table.assign(year=2000 + COUNT[:20]))).scores,
        GENE_SCORES,
    )


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_exclude_rows(kind):
    table = GENES.reset_index().astype(str)
    extra = pd.DataFrame(
        [["__no feature", *["9e9"] * 5], ["Korea, Rep.", *["n.d."] * 5]], columns=table.columns
    )
    table = pd.concat([table[:7], extra, table[7:]])
    getattr(table, {"xlsx": "to_excel"}.get(kind, f"to_{kind}"))(f"t.{kind}", index=False)
    rows = "--exclude-rows '__*' --exclude-rows 'Korea, Rep.'"
    result = run(f"reduce t.{kind} {rows} --transpose -k 2 --save-model m.json")
    assert "left out 2 rows" in result.errors
    close(result.scores, GENE_SCORES)
    assert json.loads(Path("m.json").read_text())["exclude_rows"] == ["__*", "Korea, Rep."]
    assert run(f"reduce t.{kind} --model m.json").content == result.content
    close(explain(f"t.{kind} {rows}")["eigenvalues"], svd(GENES).eigenvalues)


def test_exclude_rows_keeps_a_frames_index_and_refuses_a_slip():
    table = GENES.reset_index().set_axis(range(100, 120))
    scores = pcacli.fit(table, 2, exclude_rows="g0,g5").project(table)
    kept = table.drop([100, 105])
    assert list(scores.index) == list(kept.index) and list(scores["gene"]) == list(kept["gene"])
    close(scores[["PC1", "PC2"]], svd(kept.iloc[:, 1:]).scores[:, :2])
    with pytest.raises(pcacli.PcaError, match="no row 'G5'"):
        pcacli.fit(table, exclude_rows="g0,G5")


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_the_row_numbers_that_r_calls_x(name):
    def analysed(**first):
        table = pd.concat([pd.DataFrame(first), FRAME], axis=1)
        table.to_parquet(name) if name.endswith("parquet") else export(name, table)
        return explain(name)["columns"]

    assert analysed(X=COUNT) == list(FRAME)
    assert analysed(X=COUNT + (COUNT > 5)) == analysed(**{"X.1": COUNT, "X": COUNT}) == list(FRAME)
    assert "X" in analysed(X=WHOLE)
    assert "X" in analysed(X=COUNT, Y=WHOLE)
    analysed(X=400 + 2 * COUNT)
    assert explain(f"{name} --transpose")["rows"] == 3  # it is an axis
