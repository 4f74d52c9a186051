"""What is not read is refused by name, and ordinary text is never taken for it."""

import gzip
import io
import json
import lzma
import pickle
import re
import sqlite3
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from support import SAMPLES, close, export, measured, put, run, svd

import pcacli

FRAME = measured(40)
FIRST_NAMES = "CDF ORC PAR1 {x} %fat <5 <b> [mg] [1] @user @relation ARROW1 $FL2 Obj RDX3 X A MATLAB Rar!"
OLE = b"\xd0\xcf\x11\xe0".ljust(512, b"\0")
RDS = b"X\n\0\0\0\3\0\4\3\1\0\3\5\0"


def written(write):
    write("made")
    return Path("made").read_bytes()


def sqlite(name):
    with closing(sqlite3.connect(name)) as database:
        FRAME.to_sql("t", database)


def tar(name):
    with tarfile.open(name, "w:gz") as archive:
        archive.add(export("t.csv", FRAME))


def office(part):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", ""), archive.writestr(part, "")
    return content.getvalue()


def portable(name):
    import pyreadstat

    pyreadstat.write_por(FRAME, name)


def transport(name):
    import pyreadstat

    pyreadstat.write_xport(FRAME, name)


UNREAD = [
    ("LIBSVM", b"1 1:0.5 3:2\n-1 2:1\n"),
    ("LIBSVM", b"# made by a tool\n" + b"+1 qid:3 1:1 12:30 140:1e-3 # a row\n0\n" * 99),
    ("LIBSVM", b"2 " + b" ".join(b"%d:0.25" % index for index in range(999))),
    ("sas7bdat", bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")),
    ("xpt", transport),
    ("RDS", gzip.compress(RDS)),
    ("RData", lzma.compress(b"RDX3\n" + RDS)),
    ("SQLite", sqlite),
    ("DuckDB", b"12345678DUCK@" + bytes(99)),
    ("NetCDF", lambda name: scipy.io.netcdf_file(name, "w").close()),
    ("HDF5", b"\x89HDF\r\n\x1a\n" + bytes(99)),
    ("MATLAB", lambda name: scipy.io.savemat(name, {"a": np.eye(3)}, appendmat=False)),
    *(("pickle", pickle.dumps(FRAME, protocol)) for protocol in (2, 5)),
    ("ORC", FRAME.to_orc),
    ("Avro", b"Obj\x01\x04\x14avro.codec\x08null"),
    *(("JSON document", FRAME.to_json(orient=orient).encode()) for orient in ["records", "columns", "split"]),
    *(("JSON document", FRAME.to_json(orient=orient, indent=1).encode()) for orient in ["table", "values"]),
    ("JSON document", b'{"count": 2, "rows": [{"a": 1}, {"a": 2}]}\n'),
    ("JSON document", b'{"rows": [\n{"a": 1},\n{"a": 2}]}\n'),
    ("JSON document", "\n".join(map(json.dumps, FRAME.to_numpy().tolist())).encode()),
    ("XML", FRAME.to_xml(parser="etree").encode()),
    ("XML", FRAME.to_xml(parser="etree", xml_declaration=False).encode()),
    ("HTML", FRAME.to_html().encode()),
    ("HTML", b"\n<!DOCTYPE html>\n<html>"),
    ("PDF", b"%PDF-1.7\n%\xe2\xe3\n1 0 obj\n"),
    ("Word", office("word/document.xml")),
    ("Word", OLE + b"\xec\xa5\xc1\0"),
    ("PowerPoint", office("ppt/presentation.xml")),
    ("tar", tar),
    ("7z", b"7z\xbc\xaf\x27\x1c\0\4"),
    ("RAR", b"Rar!\x1a\7\1\0"),
    ("SPSS portable", portable),
    ("not a format that pcacli reads", FRAME.to_numpy().tobytes()),
    ("not a format that pcacli reads", np.arange(7, 999, dtype=np.int16).tobytes()),
]


@pytest.mark.parametrize(("name", "content"), UNREAD, ids=[name for name, _ in UNREAD])
def test_it_is_named(name, content):
    with pytest.raises(pcacli.PcaError, match=rf"^t: .*{name}") as raised:
        pcacli.fit(put("t", written(content) if callable(content) else content))
    assert not re.search(r"--skip|-d\b|--na|--encoding", raised.value.hint)


def test_as_a_shard_or_through_a_pipe():
    assert "standard input: this is a LIBSVM" in run("explain -", stdin=UNREAD[0][1], code=1).errors
    with pytest.raises(pcacli.PcaError, match="is a picture"):
        pcacli.fit([export("t.csv", FRAME), SAMPLES / "camera.png"], combine=True)


@pytest.mark.parametrize("first", FIRST_NAMES.split())
@pytest.mark.parametrize("separator", [",", "\t", "\x01"])
def test_a_first_name_that_starts_like_another_format(first, separator):
    name = export("t", FRAME.rename(columns={"c0": first}), sep=separator)
    assert pcacli.fit(name, delimiter=separator).columns == (first, "c1", "c2", "c3")


@pytest.mark.parametrize("title", ["% made today", "<Run 3>", "[Data]", "@ 20 degrees", '{"run": 3}'])
def test_a_title_that_starts_like_another_format(title):
    name = put("t", f"{title}\n{FRAME.to_csv(index=False)}".encode())
    close(pcacli.fit(name, components=4).eigenvalues, svd(FRAME).eigenvalues)


def test_times_between_blanks():
    frame = FRAME.assign(time=[f"12:{minute:02}" for minute in range(40)])[["c0", "time", "c1"]]
    assert pcacli.fit(export("t", frame, sep=" ", header=False)).columns == ("x1", "x3")
    assert pcacli.fit(export("t", frame[["c0", "time"]], sep=" ", header=False)).columns == ("x1",)


def test_wide_text():
    assert pcacli.fit(export("t", FRAME, encoding="utf-16")).columns == tuple(FRAME)
    assert pcacli.fit(export("t", FRAME, encoding="utf-16-be"), encoding="utf-16-be").columns == tuple(FRAME)
    with pytest.raises(pcacli.PcaError) as raised:
        pcacli.fit(export("t", FRAME, encoding="utf-16-le"))
    assert "--encoding" in raised.value.hint
