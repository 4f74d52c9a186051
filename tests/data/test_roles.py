"""Columns are never matched by position in silence, and labels stay labels."""

import os

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import close, explain, export, measured, run, svd

import pcacli

FRAME = measured(40, 5)


SCORES = svd(FRAME).scores[:, :2]


KINDS = {
    "arrow": (pa.table, pa.Table),
    "batch": (pa.record_batch, pa.RecordBatch),
    "polars": (pl.DataFrame, pl.DataFrame),
    "lazy": (pl.LazyFrame, pl.DataFrame),
    "dict": (dict, pd.DataFrame),
}


def as_pandas(table):
    return table if isinstance(table, pd.DataFrame) else table.to_pandas()


@pytest.mark.parametrize("kind", KINDS)
def test_tables_go_by_name(kind):
    make, result_type = KINDS[kind]
    names = [f"r{number}" for number in range(40)]
    turned = make({"name": names, **FRAME.iloc[:, ::-1].to_dict("list")})
    result = pcacli.fit(FRAME, 2).project(turned)
    assert isinstance(result, result_type) and list(as_pandas(result)["name"]) == names
    close(as_pandas(result)[["PC1", "PC2"]], SCORES)

    model = pcacli.fit(turned, 5)
    assert model.columns == tuple(FRAME.columns[::-1]) and model.labels == ("name",)
    scores = model.project(FRAME).iloc[:, ::-1]
    close(as_pandas(model.reconstruct(make(scores.to_dict("list"))))[FRAME.columns], FRAME)
    with pytest.raises(pcacli.PcaError, match="c4"):
        model.check(make(FRAME.rename(columns={"c4": "other"}).to_dict("list")))


def test_records_and_nested_dicts_go_by_name():
    model, turned = pcacli.fit(FRAME.to_dict(), 2), FRAME.iloc[:, ::-1]
    for given in (turned.to_dict(), turned.to_dict("records"), [row for _, row in turned.iterrows()]):
        close(model.project(given), SCORES)


def test_a_parquet_index_names_the_variables_under_transpose():
    genes = measured(6, 5).set_axis(list("ABCDEF")).assign(kind="coding")
    genes.to_parquet("t.parquet"), genes[::-1].to_parquet("turned.parquet")
    model = pcacli.fit("t.parquet", 2, transpose=True)
    assert model.columns == tuple("ABCDEF")
    close(model.project("turned.parquet")[["PC1", "PC2"]], svd(measured(6, 5).T).scores[:, :2])


def test_a_series_of_scores_goes_by_name():
    model = pcacli.fit(FRAME, 5)
    close(model.reconstruct(model.project(FRAME).iloc[3][::-1]), FRAME[3:4])


@pytest.mark.parametrize("index", [list("ABCDEFGH"), range(8), range(101, 109)])
def test_the_index_names_the_variables_under_transpose(index):
    genes = measured(8, 6).set_axis(index)
    model = pcacli.fit(genes, 2, transpose=True)
    close(model.project(genes[::-1])[["PC1", "PC2"]], svd(genes.T).scores[:, :2])
    with pytest.raises(pcacli.PcaError):
        model.project(genes[1:])


def test_repeated_names_are_matched_only_in_the_same_order():
    genes = measured(6, 5).assign(gene=["A", "B", "A", "C", "D", "E"])
    fitted = run("reduce --transpose -k 2 --save-model m.json", export("t.csv", genes))
    again = run("reduce t.csv --model m.json -q")
    assert again.content == fitted.content and "repeated" in again.errors
    assert "repeated" in run("reduce --model m.json", export("turned.csv", genes[::-1]), code=1).errors


def test_repeated_names_across_shards():
    twice = FRAME.set_axis(["x", "y", "x", "z", "w"], axis=1)
    export("a.csv", twice), export("b.csv", twice.iloc[:, ::-1])
    assert "repeated" in run("reduce a.csv b.csv --combine", code=1).errors


@pytest.mark.parametrize("command", ["reduce", "check", "explain"])
def test_a_headerless_file_needs_the_models_width(command):
    run("reduce -k 2 --save-model m.json", export("t.csv", FRAME, header=False))
    run(f"{command} t.csv --model m.json")
    export("wider.csv", FRAME.reset_index(), header=False), np.save("wider.npy", FRAME.reset_index())
    for name in ("wider.csv", "wider.npy", export("narrower.csv", FRAME.iloc[:, 1:], header=False)):
        assert "the model has 5" in run(f"{command} {name} --model m.json", code=1).errors


def test_a_wider_array_is_refused():
    with pytest.raises(pcacli.PcaError, match="the model has 5"):
        pcacli.fit(FRAME.to_numpy()).project(FRAME.reset_index().to_numpy())


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(1980, 2020, name="when"),
        pd.Index(np.arange(40) ** 2 + 0.5, name="when"),
        pd.period_range("2020-01", periods=40, freq="M", name="when"),
        pd.CategoricalIndex([10, 20] * 20, name="when"),
    ],
    ids=lambda index: type(index).__name__,
)
def test_what_parquet_marks_as_a_label_stays_one(index):
    quarters = pd.period_range("2001Q1", periods=40, freq="Q")
    frame = FRAME.set_axis(index).assign(kind=pd.Categorical([3, 1] * 20), quarter=quarters)
    frame.to_parquet("t.parquet")
    result = run("reduce t.parquet -k 2")
    close(result.scores, SCORES)
    assert list(result.cells["when"]) == list(map(str, index))
    assert list(result.cells["quarter"]) == list(map(str, quarters))
    assert list(result.cells["kind"]) == ["3", "1"] * 20
    assert pcacli.fit(frame).labels == ("kind", "quarter")


@pytest.mark.parametrize("output", ["o.parquet", "o.csv"])
@pytest.mark.parametrize("order", [1, -1])
def test_labels_are_unchanged_across_shards_of_unlike_types(order, output):
    os.mkdir("s")
    ids = [[2**60 + 1, 7], ["00501", "007"], [1.5, 2.25]][::order]
    for number, own in enumerate(ids):
        measured(2, seed=number).assign(id=own).to_parquet(f"s/{number}.parquet")
    run(f"reduce s --combine -o {output}")
    written = pd.read_csv(output, dtype=str) if output == "o.csv" else pd.read_parquet(output)
    assert list(written["id"]) == [str(label) for own in ids for label in own]


def test_a_parquet_label_that_starts_with_gaps():
    rows = 70_000
    frame = measured(rows, 2).astype({"c0": np.float16})
    pq.write_table(pa.table({**frame, "note": [None] * (rows - 1) + ["late"]}), "t.parquet")
    assert explain("t.parquet")["labels"] == ["note"]
    result = run("reduce t.parquet -k 2")
    assert result.cells["note"].iloc[-1] == "late"
    close(result.scores, svd(frame).scores)
