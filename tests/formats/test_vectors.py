"""Columns of lists, in and out."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather
from support import SHARED, close, explain, low_rank, needs_shared, peak_megabytes, run, svd

import pcacli

VECTORS = (low_rank(300, 24, 6) * np.geomspace(3, 0.3, 24)).astype(np.float32)
SCORES = svd(VECTORS, "none").scores
LIST = pa.list_(pa.float32())


def table(vectors=VECTORS, kind=LIST, start=0, **more):
    ids = range(start, start + len(vectors))
    lists = pa.array(
        [None if row is None else list(map(float, row)) for row in vectors], pa.list_(pa.float64())
    )
    return pa.table(
        {"doc": [f"d{at}" for at in ids], "embedding": lists.cast(kind), "tokens": list(ids), **more}
    )


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    if name.endswith(".jsonl"):
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in content.to_pylist()))
    else:
        (pq.write_table if name.endswith(".parquet") else feather.write_feather)(content, name)
    return name


def read(name):
    if name.endswith(".jsonl"):
        return pa.Table.from_pylist([json.loads(line) for line in Path(name).read_text().splitlines()])
    return (pq.read_table if name.endswith(".parquet") else feather.read_table)(name)


def vectors_in(name):
    return np.array(read(name)["embedding"].to_pylist())


@pytest.mark.parametrize("suffix", ["parquet", "arrow", "jsonl"])
def test_a_vector_is_analysed_unscaled_and_goes_back_under_its_name(suffix):
    run(f"reduce {write(f'v.{suffix}', table())} -k 4 --save-model m.json -o o.{suffix}")
    assert read(f"o.{suffix}").column_names == ["doc", "tokens", "embedding"]
    assert read(f"o.{suffix}")["tokens"].to_pylist() == list(range(300))
    close(vectors_in(f"o.{suffix}"), SCORES[:, :4], 1e-5)
    found = explain(f"v.{suffix}")
    assert found["columns"] == [f"embedding.{at}" for at in range(24)] and found["scale"] == "none"

    run(f"reconstruct o.{suffix} --model m.json -o back.{suffix}")
    rebuilt = SCORES[:, :4] @ svd(VECTORS, "none").components[:4] + VECTORS.mean(axis=0, dtype=float)
    close(vectors_in(f"back.{suffix}"), rebuilt, 1e-5)
    assert len(run(f"check v.{suffix} --model m.json").table) == 300


@pytest.mark.parametrize(
    "kind, written",
    [
        (LIST, LIST),
        (pa.list_(pa.float64()), pa.list_(pa.float64())),
        (pa.list_(pa.float16()), pa.list_(pa.float16())),
        (pa.large_list(pa.float32()), LIST),
        (pa.list_(pa.float32(), 24), pa.list_(pa.float32(), 2)),
        (pa.list_(pa.int8()), LIST),
    ],
    ids=str,
)
def test_scores_keep_the_type_of_float(kind, written):
    whole = VECTORS.round()
    run(f"reduce {write('v.parquet', table(whole, kind))} -k 2 -o o.parquet")
    assert read("o.parquet")["embedding"].type.equals(written)
    close(vectors_in("o.parquet"), svd(whole, "none").scores[:, :2], 2**-5 if "half" in str(kind) else 1e-5)


@pytest.mark.parametrize("kind", [LIST, pa.list_(pa.float32(), 24)], ids=str)
@pytest.mark.parametrize("suffix", ["parquet", "arrow", "jsonl"])
def test_a_missing_vector_keeps_its_row(kind, suffix):
    content = table([None, *VECTORS[:100], None, *VECTORS[100:]], kind)
    assert "2 of 302" in run(f"reduce {write('v.arrow', content)} -k 2 -o o.{suffix}").errors
    first, *rows = read(f"o.{suffix}")["embedding"].to_pylist()
    assert first is None and rows.pop(100) is None
    close(rows, SCORES[:, :2], 1e-5)


@pytest.mark.parametrize("row", [0, 150])
def test_a_vector_of_another_length_is_refused(row):
    vectors = list(VECTORS)
    vectors[row] = vectors[row][:23]
    errors = run(f"reduce {write('v.parquet', table(vectors))}", code=1).errors
    assert f"line {row + 1}" in errors and "23" in errors and "embedding" in errors


def test_with_several_one_must_be_picked():
    write("v.parquet", table(other=VECTORS[:, :5].tolist(), tags=[[1] * (at % 4) for at in range(300)]))
    assert "--columns 'embedding'" in run("reduce v.parquet", code=1).errors
    run("reduce v.parquet --columns other -k 2 -o o.parquet")
    assert read("o.parquet").column_names == ["doc", "embedding", "tokens", "tags", "other"]
    close(read("o.parquet")["other"].to_pylist(), svd(VECTORS[:, :5], "none").scores[:, :2])
    some = run("reduce v.parquet --columns embedding.0..embedding.7 -k 2").scores
    close(some, svd(VECTORS[:, :8], "none").scores[:, :2])
    assert explain("v.parquet --label embedding,other")["columns"] == ["tokens"]


def test_a_model_of_vectors_takes_npy_and_refuses_another_length():
    run(f"reduce {write('v.parquet', table())} -k 3 --save-model m.json")
    np.save("many.npy", VECTORS[:5])
    np.save("one.npy", VECTORS[7])
    close(run("reduce many.npy --model m.json").scores, SCORES[:5, :3])
    close(run("reduce one.npy --model m.json").scores, SCORES[7:8, :3])
    np.save("short.npy", VECTORS[7, :20])
    assert "24" in run("reduce short.npy --model m.json", code=1).errors
    write("long.parquet", table(np.hstack([VECTORS, VECTORS])))
    assert "48" in run("reduce long.parquet --model m.json", code=1).errors


def test_dtype_and_unit_length():
    write("v.parquet", table())
    unit = SCORES[:, :3] / np.linalg.norm(SCORES[:, :3], axis=1, keepdims=True)
    run("reduce v.parquet -k 3 --unit-length --dtype float16 -o o.parquet")
    assert read("o.parquet")["embedding"].type.value_type == pa.float16()
    close(vectors_in("o.parquet"), unit, 1e-3)
    run("reduce v.parquet -k 3 --unit-length --dtype float32 -o o.npy")
    assert np.load("o.npy").dtype == np.float32
    close(np.load("o.npy"), unit)
    for suffix in ("csv", "jsonl", "xlsx"):
        run(f"reduce v.parquet -k 3 --dtype float16 -o o.{suffix}")
    close(pd.read_csv("o.csv").iloc[:, 2:], SCORES[:, :3], 2**-5)  # half a step of float16, under 128
    write("large.parquet", table(VECTORS * 1e5))
    assert "float16" in run("reduce large.parquet --dtype float16", code=1).errors
    run("reduce v.parquet --unit-length --reconstruct", code=2)


def test_a_shard_may_have_only_nulls():
    write("shards/a.parquet", table([None] * 3))
    write("shards/b.parquet", table())
    pd.DataFrame({"doc": [], "embedding": pd.Series([], dtype=object), "tokens": []}).to_parquet(
        "shards/c.parquet"
    )
    close(run("reduce shards --combine -k 3 --save-model m.json").scores[3:], SCORES[:, :3])
    assert np.isnan(run("reduce shards/a.parquet --model m.json").scores).all()
    write("other.parquet", table().rename_columns(["doc", "vector", "tokens"]))
    assert "rename" in run("reduce other.parquet --model m.json", code=1).errors


def test_tensors_and_frames_backed_by_arrow():
    write(
        "v.parquet", table().set_column(1, "embedding", pa.FixedShapeTensorArray.from_numpy_ndarray(VECTORS))
    )
    close(run("reduce v.parquet -k 3").scores, SCORES[:, :3])
    with pytest.warns(pcacli.PcaWarning):
        model = pcacli.fit(table([None, *VECTORS]).to_pandas(types_mapper=pd.ArrowDtype), 3)
    close(model.eigenvalues, svd(VECTORS, "none").eigenvalues[:3])


def test_shards_of_vectors():
    for number, (start, stop) in enumerate([(0, 0), (0, 120), (120, 121), (121, 300)]):
        write(f"shards/{number}.parquet", table(VECTORS[start:stop], start=start))
    run("reduce shards --combine -k 3 -o o.parquet")
    close(vectors_in("o.parquet"), SCORES[:, :3], 1e-5)
    run("reduce shards --combine -k 3 --out-dir out --to parquet")
    close(vectors_in("out/3.parquet"), SCORES[121:, :3], 1e-5)


@pytest.mark.parametrize(
    "convert", [pa.table, pl.from_arrow, pa.Table.to_pandas, lambda own: own.to_batches()[0]]
)
def test_a_table_with_vectors_comes_back_as_what_it_was(convert):
    given = convert(table())
    model = pcacli.fit(given, 3)
    scores = model.project(given)
    assert type(scores) is type(given)
    columns = pa.table(scores)
    assert columns.column_names == ["doc", "tokens", "embedding"]
    assert columns["tokens"].to_pylist() == list(range(300))
    close(columns["embedding"].to_pylist(), SCORES[:, :3], 1e-5)
    assert np.shape(pa.table(model.reconstruct(scores))["embedding"].to_pylist()) == (300, 24)
    close(np.linalg.norm(model.project(VECTORS[0], unit_length=True)), 1)


@pytest.mark.parametrize("offset, last", [(1e4, 0.1), (0, 1e-6)], ids=["offset", "steep"])
def test_float32_vectors_keep_the_promised_accuracy(offset, last):
    random = np.random.default_rng(1)
    axes = np.linalg.qr(random.normal(size=(96, 96))).Q * np.geomspace(1, last, 96)[:, None]
    vectors = (random.normal(size=(6000, 96)) @ axes + offset).astype(np.float32)
    write("v.parquet", pa.table({"embedding": pa.FixedSizeListArray.from_arrays(vectors.ravel(), 96)}))
    oracle = svd(vectors, "none")
    np.testing.assert_allclose(explain("v.parquet")["eigenvalues"], oracle.eigenvalues, rtol=1e-6)
    close(run("reduce v.parquet -k 16").scores, oracle.scores[:, :16], 1e-8)


def recall_by_the_book(vectors, scores, count):
    def nearest(rows):
        unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        return np.argsort(-(unit @ unit.T - 9 * np.eye(len(rows))), axis=1)[:, :count]

    pairs = zip(nearest(vectors.astype(float)), nearest(scores), strict=True)
    return np.mean([len(set(true) & set(found)) for true, found in pairs]) / count


def test_recall_is_the_share_of_neighbours_kept():
    write("v.parquet", table(VECTORS + 2))
    recall = explain("v.parquet --recall 5 -k 7")["recall"]
    assert list(recall) == ["2", "4", "7", "8", "16"]
    for k, share in recall.items():
        close(share, recall_by_the_book(VECTORS + 2, SCORES[:, : int(k)], 5), 1e-3)
    assert "Neighbours kept" in run("explain v.parquet --recall 5").text
    assert run("explain v.parquet --recall 5 --format csv").table.columns.tolist() == ["k", "recall"]
    run("reduce v.parquet -k 7 --save-model m.json")
    assert explain("v.parquet --model m.json --recall 5")["recall"]["7"] == recall["7"]
    assert "300" in run("explain v.parquet --recall 300", code=1).errors


def test_memory_does_not_grow_with_the_rows():
    vectors = np.random.default_rng(0).random(20_000 * 256, np.float32)
    part = pa.table({"embedding": pa.FixedSizeListArray.from_arrays(vectors, 256)})
    with pq.ParquetWriter("v.parquet", part.schema, use_dictionary=False, compression="none") as writer:
        for _ in range(15):
            writer.write_table(part)
    assert peak_megabytes("reduce", "v.parquet", "-k", "8", "-o", "o.parquet") < 400  # as float64, 614


@needs_shared
def test_real_embeddings():
    path = SHARED / "exports" / "embed.parquet"
    run("reduce -k 5 -o o.parquet", path)
    close(vectors_in("o.parquet"), svd(vectors_in(str(path)), "none").scores[:, :5], 1e-5)
    assert read("o.parquet")["metadata"].equals(read(str(path))["metadata"])
