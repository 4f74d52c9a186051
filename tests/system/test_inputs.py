"""Compressed streams, slow pipes and files that change are read whole, or the run fails."""

import bz2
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
from support import PROGRAM, explain, export, measured, put

import pcacli
from pcacli.run import pipeline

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
    frame, read = measured(3000), pipeline.fit
    export("t.csv", frame), np.save("t.npy", frame), frame.to_parquet("t.parquet")

    def shrink_then_read(*arguments):
        os.truncate(name, Path(name).read_bytes().index(b"\n", 9000) + 1)
        return read(*arguments)

    monkeypatch.setattr(pipeline, "fit", shrink_then_read)
    with pytest.raises(pcacli.PcaError, match="changed while"):
        pcacli.fit(name)
