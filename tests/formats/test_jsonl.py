"""JSON Lines, read and written. A long file's later lines take another route than its first."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import close, export, measured, put, run, svd

import pcacli
from pcacli.formats.jsonl import by_python, chunks

FRAME = measured(3000)
ROWS = FRAME.to_dict("records")
pytestmark = pytest.mark.filterwarnings("ignore:.*rows have missing values")


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "_PIECE_BYTES", 1 << 13)
    monkeypatch.setattr(chunks, "_CHUNK_BYTES", 1 << 14)


def lines(rows, end="\n"):
    return "".join(json.dumps(row) + end for row in rows).encode()


def rows_of(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def assert_fits(content, frame):
    model = pcacli.fit(put("t", content), components=frame.shape[1])
    assert model.columns == tuple(frame)
    close(model.components, svd(frame.dropna()).components)


def test_a_mark_blank_lines_and_compression():
    assert_fits(gzip.compress(b"\xef\xbb\xbf\r\n" + lines(ROWS, "\r\n \r\n").rstrip()), FRAME)


def test_arrow_parses_all_but_the_first_lines(monkeypatch):
    parse, first_lines = by_python.parse, set()
    monkeypatch.setattr(by_python, "parse", lambda chunk: first_lines.add(chunk.line) or parse(chunk))
    more = {"day": "2020-01-01", "none": None, "in": {"ok": True}, "tags": ["a"]}
    assert_fits(lines({**row, **more} for row in ROWS), FRAME)
    assert first_lines == {1}


def test_keys_that_come_late_or_are_absent_or_in_another_order():
    frame = FRAME.copy()
    frame.loc[:1000, "c3"] = frame.loc[2500, "c1"] = np.nan
    rows = [{key: value for key, value in row.items() if value == value} for row in frame.to_dict("records")]
    assert_fits(lines([*rows[:-5], *(dict(reversed(row.items())) for row in rows[-5:])]), frame)


def test_integers_that_turn_to_floats():
    rows = [{**row, "c0": round(row["c0"])} for row in ROWS[:-1]] + ROWS[-1:]
    assert_fits(lines(rows), pd.DataFrame(rows))


@pytest.mark.parametrize("gap", ["NA", "", None, float("nan")])
@pytest.mark.parametrize("row", [0, 2500])
def test_a_gap_among_numbers(gap, row):
    rows = [*ROWS[:row], {**ROWS[row], "c1": gap}, *ROWS[row + 1 :]]
    assert_fits(lines(rows), FRAME.drop(index=row))


def test_nested_objects_which_may_be_null():
    rows = [{"c0": row["c0"], "a": {"b": row["c1"], "c": {"d": row["c2"]}}} for row in ROWS]
    frame = FRAME[["c0", "c1", "c2"]].set_axis(["c0", "a.b", "a.c.d"], axis=1)
    assert_fits(lines([{"c0": 1.5, "a": None}] * 999 + rows), frame)


def test_very_long_lines():
    assert_fits(lines({"text": "word " * (1 + 500_000 * (at % 2)), **ROWS[at]} for at in range(6)), FRAME[:6])


def test_labels_come_out_as_they_went_in():
    labels = [
        {
            "day": "2020-01-02T03:04:05Z",
            "id": 2**60 + at,
            "big_id": 2**70 + at,
            "100%": ["é", '"'],
            "ok": None,
        }
        for at in range(len(ROWS))
    ]
    labels[-1] |= {"day": "2020-01-02", "id": None, "ok": True}
    rows = [{**label, **row} for label, row in zip(labels, ROWS, strict=True)]
    run("reduce - -k 4 -o o.jsonl", stdin=lines(rows))
    written = pd.DataFrame(rows_of("o.jsonl"), dtype=object)
    close(written.filter(like="PC"), svd(FRAME).scores)
    for label in labels:
        label["big_id"] = str(label["big_id"])
    assert written[list(labels[0])].to_dict("records") == labels


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b'{"c0": 1.5, "c1"', "not valid JSON"),
        (b'{"c0": 1.5}{"c0": 1.5}', "not valid JSON"),
        (b"[1, 2]", "not a JSON object"),
        (b"null", "not a JSON object"),
        (b'{"c0": 1, "c0": 2}', "twice"),
        (b'{"c0": "\xe9"}', "UTF-8"),
        (b'{"c0": "oops"}', "'oops' is not a number"),
        (b'{"c0": Infinity}', "finite"),
    ],
)
@pytest.mark.parametrize("before", [1, 2500])
def test_a_bad_line_is_named(line, words, before):
    with pytest.raises(pcacli.PcaError, match=words) as raised:
        pcacli.fit(put("t", lines(ROWS[:before]) + line + b"\n" + lines(ROWS[before:])))
    assert (raised.value.file, raised.value.line) == ("t", before + 1)


def test_keys_of_its_own_in_each_row():
    with pytest.raises(pcacli.PcaError, match="different keys"):
        pcacli.fit(put("t", lines({f"k{at}": at} for at in range(50_000))))


def test_gaps_are_written_as_null_and_other_types_as_text():
    frame = FRAME[:20].assign(day=pd.Timestamp("2020-01-02").date(), kind=pd.Categorical([1, None] * 10))
    frame.loc[1, "c0"] = np.nan
    pq.write_table(pa.table(frame), "t.parquet")
    run("reduce t.parquet -k 1 -o o.ndjson.gz")
    second = json.loads(gzip.decompress(Path("o.ndjson.gz").read_bytes()).splitlines()[1])
    assert second == {"day": "2020-01-02", "kind": None, "PC1": None}


def test_check_writes_what_it_would_in_csv():
    run("check -k 2 -o o.jsonl", export("t.csv", FRAME[:50]))
    pd.testing.assert_frame_equal(
        pd.DataFrame(rows_of("o.jsonl")).iloc[:, :3], run("check t.csv -k 2").table.iloc[:, :3]
    )


@pytest.mark.parametrize("value, option", [("oops", ""), (None, "--missing error"), (-9999, "")])
def test_blank_lines_count_in_messages(value, option):
    rows = [{"a": value if at == 5 else at + 0.5, "b": at % 3} for at in range(9)]
    put("t.jsonl", b"\n" + lines(rows, "\n\n"))
    assert "line 12" in run(f"reduce t.jsonl {option}", code=1).errors
