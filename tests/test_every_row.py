"""Every row is read, or the run fails."""

import bz2
import csv
import gzip
import lzma
import os
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from support import PROGRAM, close, explain, export, measured, put, run, svd

import pcacli
from pcacli.data.dataset import Dataset

PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


def halves(frame):
    middle = len(frame) // 2
    return frame[:middle].to_csv(index=False).encode(), frame[middle:].to_csv(
        index=False, header=False
    ).encode()


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize(("opens", "closes"), [(0, 1), (5, 6), (100, 900), (7000, 7003)])
def test_stray_quotes_do_not_swallow_rows(opens, closes, place, separator):
    frame, labels = measured(8000), [f"part {number}" for number in range(8000)]
    labels[opens], labels[closes] = '"Jumbo', 'hose 3"'
    frame.insert(place, "name", labels)
    export("t.txt", frame, sep=separator, quoting=csv.QUOTE_NONE)
    with pytest.raises(pcacli.PcaError, match=f"line {opens + 2}") as refusal:
        pcacli.fit("t.txt")
    assert "--no-quotes" in refusal.value.hint
    assert list(pcacli.fit("t.txt", quotes=False).project("t.txt")["name"]) == labels


def test_ditto_marks_and_the_hint_for_them():
    frame = measured(60).assign(site=["north", '"', '"'] * 20)
    assert "--no-quotes" in run("reduce", export("t.csv", frame, quoting=csv.QUOTE_NONE), code=1).errors
    close(run("reduce t.csv --no-quotes -k 2").scores, svd(measured(60)).scores[:, :2])


@pytest.mark.parametrize(
    "label", ["two\nlines", "12 High St,\nLeeds,\nUK", "a,b,c,d,e\nf,g,h,i,j", "1\n2\n3"]
)
def test_a_label_may_really_span_lines(label):
    frame = measured(30).assign(note=["plain", label, "also plain"] * 10)
    assert list(run("reduce", export("t.csv", frame)).cells["note"]) == list(frame["note"])


def test_quotes_can_be_vouched_for():
    frame = measured(30).assign(note=["plain", "raw\n1,2,3,4,x\n5,6,7,8,y", "also plain"] * 10)
    assert "--quotes" in run("reduce", export("t.csv", frame), code=1).errors
    assert list(run("reduce t.csv --quotes").cells["note"]) == list(frame["note"])


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_later_compressed_stream(suffix):
    first, second = map(PACKERS[suffix], halves(measured(200)))
    assert pcacli.fit(put("both", first + second)).rows_used == 200
    for damage in (second[:-9], b"?" + second[1:], second[:30] + bytes([second[30] ^ 255]) + second[31:]):
        if suffix == "zst" and len(damage) == len(second) and damage[0] == second[0]:
            continue  # with no checksum, a changed byte may be a changed digit
        with pytest.raises(pcacli.PcaError, match="cannot read"):
            pcacli.fit(put("damaged", first + damage))


def test_padding_and_skippable_frames_are_passed_over():
    first, second = halves(measured(200))
    assert explain("", put("t.xz", lzma.compress(first) + bytes(8) + lzma.compress(second)))["rows"] == 200
    skippable = struct.pack("<II", 0x184D2A50, 4) + b"note"
    content = skippable + PACKERS["zst"](first) + skippable + PACKERS["zst"](second)
    assert explain("", put("t.zst", content))["rows"] == 200


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_pause_on_a_non_blocking_pipe(pack):
    first, second = map(pack, halves(measured(200)))
    source, sink = os.pipe()
    os.set_blocking(source, False)
    with subprocess.Popen([PROGRAM, "reduce", "-", "-q"], stdin=source, stdout=subprocess.PIPE) as process:
        os.write(sink, first)
        time.sleep(2)
        os.write(sink, second)
        os.close(sink)
        assert process.communicate()[0].count(b"\n") == 201 and process.returncode == 0


def test_a_slow_reader_on_a_non_blocking_pipe():
    source, sink = os.pipe()
    os.set_blocking(sink, False)
    with subprocess.Popen([PROGRAM, "reduce", export("t.csv", measured(9000)), "-q"], stdout=sink) as process:
        os.close(sink)
        time.sleep(2)
        with open(source, "rb") as stream:
            assert stream.read().count(b"\n") == 9001
    assert process.returncode == 0


@pytest.mark.parametrize("name", ["t.csv", "t.npy", "t.parquet"])
def test_a_file_that_shrinks_meanwhile(name, monkeypatch):
    frame, read = measured(3000), Dataset.map
    export("t.csv", frame), np.save("t.npy", frame), frame.to_parquet("t.parquet")

    def shrink_then_read(*arguments):
        os.truncate(name, Path(name).read_bytes().index(b"\n", 9000) + 1)
        return read(*arguments)

    monkeypatch.setattr(Dataset, "map", shrink_then_read)
    with pytest.raises(pcacli.PcaError, match="changed while"):
        pcacli.fit(name)


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("columns", [[0], [2], [1, 3]])
def test_a_word_does_not_make_the_first_row_a_header(columns, labelled):
    frame = measured(50).astype(object)
    frame.iloc[0, columns] = "ERR"
    if labelled:
        frame.insert(0, "name", [f"s{number}" for number in range(50)])
    export("t.csv", frame, header=False)
    assert "--na 'ERR'" in run("reduce t.csv", code=1).errors
    assert explain("t.csv --na ERR")["rows"] == 50
    assert explain("t.csv --header")["rows"] == 49


@pytest.mark.parametrize(
    "rows",
    [
        "Ann,absent,absent / Bo,55,61 / Cy,70,48 / Di,81,90 / Ed,40,52",
        "1,ERR,FAIL / 2,5.12,21.30 / 3,4.80,20.75 / 4,5.33,21.92 / 5,4.91,20.10",
        "0,warming,21 / 1.5,5.12,61.3 / 2.5,4.80,60.7 / 3.5,5.33,61.9 / 4.5,4.91,60.1",
        "1,2,3,4,5 / 1,4,3,1,2 / 5,2,1,4,1 / 2,3,3,1,5 / 3,1,5,2,2",
    ],
)
def test_a_first_row_that_may_be_data_is_refused(rows):
    assert "--header" in run("reduce", put("t.csv", rows), code=1).errors


@pytest.mark.parametrize("header", ["0,1,2,3,4", "Control,Fe,Cu,Zn,Mn", "x,y,z,err,n"])
def test_a_plain_header_over_small_counts_is_no_doubt(header):
    counts = np.random.default_rng(0).integers(0, 10, (100, 5)).astype(str)
    if header.startswith("Control"):
        counts[:, 0] = ["Control", "Treated"] * 50
    assert explain("", put("t.csv", " / ".join([header, *map(",".join, counts)])))["rows"] == 100


def test_a_second_array_in_one_file():
    with open("t.npy", "wb") as file:
        np.save(file, measured(20)), np.save(file, measured(30))
    assert "more than one array" in run("reduce t.npy", code=1).errors
