"""Arrow's file, also called Feather, and its stream."""

from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import close, measured, put, run, svd

import pcacli

FRAME = measured(60)
TABLE = pa.table(FRAME.assign(name=[f"n{at}" for at in range(60)], kind=pd.Categorical([1, 2, 3] * 20)))
WRITERS = [pa.ipc.new_file, pa.ipc.new_stream]


def saved(table, new, compression=None, rows=25):
    sink = pa.BufferOutputStream()
    with new(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write_table(table, rows)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize("new", WRITERS)
@pytest.mark.parametrize("compression", [None, "lz4", "zstd"])
def test_a_dictionary_is_a_label(new, compression):
    model = pcacli.fit(put("t", saved(TABLE, new, compression)), components=4)
    assert model.columns == tuple(FRAME)
    close(model.components, svd(FRAME).components)


@pytest.mark.parametrize("method", ["write_ipc", "write_ipc_stream"])
def test_as_polars_writes_them(method):
    frame = pl.DataFrame(FRAME.to_dict("list")).with_columns(
        a=pl.lit("x" * 30), b=pl.lit("y", pl.Categorical)
    )
    getattr(frame, method)("t", compression="zstd")
    close(pcacli.fit("t", components=4).components, svd(FRAME).components)


@pytest.mark.parametrize(
    "index",
    [pd.RangeIndex(5, 65), pd.Index(np.arange(60) ** 2), pd.period_range("2020", periods=60, freq="M")],
)
def test_an_index_of_pandas_is_a_label(index):
    result = run("reduce - -k 4", stdin=saved(pa.table(FRAME.set_axis(index.rename("at"))), pa.ipc.new_file))
    close(result.scores, svd(FRAME).scores)
    assert list(result.cells["at"]) == list(map(str, index))


def test_labels_are_written_though_each_block_has_its_own_dictionary():
    for at, kind in enumerate("ab"):
        pq.write_table(pa.table(FRAME.assign(kind=pd.Categorical([kind] * 60), id=2**60)), f"{at}.parquet")
    run("reduce 0.parquet 1.parquet --combine -k 4 -o o.feather")
    written = pd.read_feather("o.feather")
    assert list(written["kind"]) == ["a"] * 60 + ["b"] * 60 and set(written["id"]) == {2**60}
    close(written.filter(like="PC"), svd(pd.concat([FRAME, FRAME])).scores)


@pytest.mark.parametrize("new", WRITERS)
def test_cut_or_joined_files_are_refused(new):
    content = saved(TABLE, new)
    for faulty in (content[:-8], content[:-100], content[:20], content + content):
        with pytest.raises(pcacli.PcaError, match=r"cut short|more follows"):
            pcacli.fit(put("t", faulty))


@pytest.mark.parametrize("new", WRITERS)
def test_damage_never_crashes(new):
    content = saved(TABLE.slice(0, 6), new)
    for at in range(12, len(content), 29):
        with suppress(pcacli.PcaError, pcacli.PcaWarning):
            pcacli.fit(put("t", content[:at] + b"\x7f" + content[at + 1 :]))


@pytest.mark.parametrize("new", WRITERS)
def test_a_small_file_that_unpacks_to_a_huge_one(new):
    nulls = pa.Array.from_buffers(pa.null(), 2**31 - 1, [None])
    for column in (pa.array(np.zeros(17_000_000)), nulls):
        with pytest.raises(pcacli.PcaError, match="limit"):
            pcacli.fit(put("t", saved(pa.table({"a": column}), new, "zstd", rows=None)))
