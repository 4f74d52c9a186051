"""A zip of one table is that table, and any other zip is refused for what it is."""

import gzip
import io
import zipfile
from pathlib import Path

import pytest
from support import close, files, measured, put, run, svd

import pcacli

FRAME = measured(40)
CSV = FRAME.to_csv(index=False).encode()
CLUTTER = ["data/", "__MACOSX/data/._t.csv", "data/.DS_Store", ".git/HEAD", "README.md", "data/LICENSE"]


def zipped(members, name="t.zip", method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for member, inside in members.items():
            archive.writestr(member, inside)
    return put(name, content.getvalue())


def saved_by(method):
    content = io.BytesIO()
    method(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "inside",
    [
        lambda: CSV,
        lambda: gzip.compress(CSV),
        lambda: FRAME.to_parquet(),
        lambda: saved_by(FRAME.to_feather),
        lambda: saved_by(lambda file: FRAME.to_excel(file, index=False, engine="xlsxwriter")),
        lambda: FRAME.to_json(orient="records", lines=True),
    ],
)
def test_any_format_among_clutter(inside):
    name = zipped({**dict.fromkeys(CLUTTER, ""), "./data/t": inside()})
    close(pcacli.fit(name, components=4).eigenvalues, svd(FRAME).eigenvalues)


def test_a_long_one_through_a_pipe():
    frame = measured(30_000)
    content = Path(zipped({"t.csv": frame.to_csv(index=False)})).read_bytes()
    close(run("reduce - -k 4", stdin=content).scores, svd(frame).scores)


def test_in_a_folder_only_a_data_suffix_makes_it_an_input():
    zipped({"t.csv": CSV}, "in/a.CSV.zip"), zipped({"t.csv": CSV}, "in/backup.zip")
    run("reduce in --out-dir out")
    assert files("out") == ["a.csv"]
    run("reduce in/backup.zip -o o.csv.zip", code=2)


def test_a_zip_of_many_lists_them():
    errors = run("reduce", zipped({"a.csv": CSV, "licence.csv": CSV, "README": ""}), code=1).errors
    assert "zip of 2 files" in errors and "a.csv, licence.csv" in errors


@pytest.mark.parametrize("members", [{}, {"README.txt": CSV}])
def test_a_zip_of_none(members):
    with pytest.raises(pcacli.PcaError, match=r"t\.zip: this zip holds no file"):
        pcacli.fit(zipped(members))


def test_damaged_encrypted_and_oddly_packed():
    content = Path(zipped({"t.csv": CSV}, method=zipfile.ZIP_STORED)).read_bytes()
    entry = content.index(b"PK\x01\x02")
    faults = {
        "cannot read the zip": content[:-30],
        "CRC": content.replace(b"30.", b"31.", 1),
        "encrypted": content[: entry + 8] + b"\x01" + content[entry + 9 :],
        "method": content[: entry + 10] + b"\x09" + content[entry + 11 :],
    }
    for words, faulty in faults.items():
        with pytest.raises(pcacli.PcaError, match=rf"t\.zip: .*{words}"):
            pcacli.fit(put("t.zip", faulty))
