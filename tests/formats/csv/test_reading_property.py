"""A random table, saved in a random form and cut into blocks of any size, reads as the clean one."""

import csv
import gzip
import io
import random
from pathlib import Path

import numpy as np
import pytest
from support import close, svd

import pcacli
from pcacli.formats.csv import blocks, read_head
from pcacli.formats.csv.records import split
from pcacli.formats.csv.separator import COMMAS

PARTS = ["a", "é", " ", ",", ";", "\t", "|", '"', "\n", "\r\n", "#", "µg"]


@pytest.mark.parametrize("seed", range(200))
def test_any_form_and_block_size(seed, monkeypatch):
    pick, numbers = random.Random(seed), np.random.default_rng(seed)
    monkeypatch.setattr(blocks, "CHUNK_BYTES", pick.choice([3, 7, 40, 300, 10**6]))
    monkeypatch.setattr(read_head, "HEAD_BYTES", pick.choice([512, 1 << 17]))
    values = (
        numbers.normal(size=(pick.randint(8, 30), pick.randint(2, 6))) * 10 ** pick.randint(0, 4)
    ).round(2)
    labels = [f"r{''.join(pick.choices(PARTS, k=pick.randint(0, 3)))}x" for _ in values]
    separator, end, commas = pick.choice(",;\t|"), pick.choice(["\n", "\r\n", "\r"]), pick.random() < 0.3
    spelling, at = (
        pick.choice(["{:.2f}", "{:,.2f}", "{:.8e}", " {:.2f} ", "${:.2f}"]),
        pick.randint(0, values.shape[1]),
    )

    rows = [
        [spelling.format(value).translate({44: 46, 46: 44} if commas else {}) for value in row]
        for row in values
    ]
    rows = [[f"v{column}" for column in range(values.shape[1])], *rows]
    trailing, quote_all = [""] * (pick.random() < 0.2), pick.random() < 0.3
    lines = []
    for row, label in zip(rows, ["name", *labels], strict=True):
        cells = [*row[:at], label, *row[at:], *trailing]
        quoted = [
            '"' + c.replace('"', '""') + '"' if quote_all or set(c) & set(separator + '"\r\n') else c
            for c in cells
        ]
        lines += [separator.join(quoted), *[""] * (pick.random() < 0.1)]
    blank = separator * (values.shape[1] + len(trailing))
    lines = (
        pick.choice([[], ["A title", ""], ["# a comment"], [blank]])
        + lines
        + pick.choice([[], [""], [blank, blank, ""]])
    )
    content = end.join(lines).encode(pick.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    Path("t").write_bytes(gzip.compress(content) if pick.random() < 0.2 else content)

    result = pcacli.fit("t", 2).project("t")
    assert list(result["name"]) == labels
    close(result[["PC1", "PC2"]], svd(values).scores[:, :2], 1e-8)


@pytest.mark.parametrize("seed", range(20))
def test_records_end_where_the_csv_module_ends_them(seed):
    pick = random.Random(seed)
    for _ in range(100):
        text = (
            "".join(pick.choices(["a", ",", '"', '""', "\n", "\r\n", "\r"], k=pick.randint(1, 25)))
            + '\n",z\nend\n'
        )
        # A line after the text shows whether its last quote is open: if so, that record takes the line in.
        *records, last = csv.reader(io.StringIO(text + "next\n", newline=""))
        assert last == ["next"] or last[-1].endswith("next\n")
        assert split(text.encode(), COMMAS).fields.tolist() == [len(row) for row in records if row], text
