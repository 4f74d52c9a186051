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
    monkeypatch.setattr(blocks, "END_BYTES", 0)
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


TITLES = [
    [],
    ["Field report"],
    ["!Study", "!Channels", ""],
    ["# made by a logger"],
    ["```csv"],
    ["Trial 7", ""],
]
ENDS = [
    [],
    ["```"],
    ["", "Provisional"],
    ["Source: the survey", "* estimated"],
    ["!end"],
    ["", "Note: see below", ""],
]


class Export:
    """A random table with a heading and an end, as rows of cells."""

    def __init__(self, seed, monkeypatch):
        self.pick = pick = random.Random(seed)
        monkeypatch.setattr(blocks, "CHUNK_BYTES", pick.choice([3, 60, 300, 1000, 10**6]))
        monkeypatch.setattr(blocks, "END_BYTES", 200)
        monkeypatch.setattr(read_head, "HEAD_BYTES", pick.choice([512, 1 << 17]))
        self.width = width = pick.randint(3, 6)
        self.values = (np.random.default_rng(seed).normal(size=(pick.randint(30, 70), width)) + 20).round(2)
        self.labels = [f"r{number}" for number in range(len(self.values))]
        names = pick.choice([[f"v{at}" for at in range(width)], [str(2001 + at) for at in range(width)]])
        self.header = ["name", *names]
        annotations = [
            ["unit", *pick.choices(["mm", "kg", "%", "m/s"], k=width)],
            ["Transform:", *"5" * width],
        ]
        self.heading = [self.header, *annotations[: pick.randint(0, 2)]]

    def rows(self, values):
        return [[label, *map(str, row)] for label, row in zip(self.labels, values.tolist(), strict=True)]

    def save(self, body):
        """Gives the lines that stand above the body."""
        pick = self.pick
        above = [*([title] for title in pick.choice(TITLES)), *self.heading]
        rows = [*above, *body, *([note] for note in pick.choice(ENDS))]
        if pick.random() < 0.4:
            rows = [[*row, *[""] * (self.width + 1 - len(row))] for row in rows]
        separator, end = pick.choice(",;\t"), pick.choice(["\n", "\r\n", "\r"])
        content = (end.join(map(separator.join, rows)) + pick.choice(["", end])).encode(
            pick.choice(["utf-8", "utf-16"])
        )
        Path("t").write_bytes(gzip.compress(content) if pick.random() < 0.2 else content)
        return len(above)


@pytest.mark.filterwarnings("ignore::pcacli.PcaWarning")
@pytest.mark.parametrize("seed", range(150))
def test_headings_ends_and_suspects_anywhere(seed, monkeypatch):
    export = Export(seed, monkeypatch)
    pick, clean = export.pick, export.values
    kinds = pick.sample(["code", "total", "header"], pick.randint(0, 3))
    written = clean.copy()
    if "code" in kinds:
        cells = pick.sample(range(len(clean)), pick.randint(2, 4)), pick.randrange(export.width)
        written[cells], clean[cells] = pick.choice([-999, -99.99, 99999]), np.nan
    body = export.rows(written)
    total = ["Everywhere", *(f"{value:.2f}" for value in np.nansum(clean, axis=0))]
    if "total" in kinds:
        body.insert(pick.randint(0, len(body)), total)
    if "header" in kinds:
        place = pick.randint(1, len(body) - 1)
        body[place:place] = export.heading
    above = export.save(body)

    if kinds:
        with pytest.raises(pcacli.PcaError) as refusal:
            pcacli.fit("t")
        message = str(refusal.value)
        assert "--suspects drop" in refusal.value.hint
        assert ("fill code" in message, "repeated" in message) == ("code" in kinds, "header" in kinds)
        assert "total" not in kinds or f"line {above + 1 + body.index(total)}" in message
    result = pcacli.fit("t", 2, suspects="drop" if kinds else None).project("t")
    assert list(result["name"]) == export.labels
    close(result[["PC1", "PC2"]].dropna(), svd(clean[~np.isnan(clean).any(axis=1)]).scores[:, :2], 1e-8)


@pytest.mark.parametrize("seed", range(80))
def test_a_second_table_anywhere(seed, monkeypatch):
    export = Export(seed, monkeypatch)
    body = export.rows(export.values)
    place = export.pick.randint(5, len(body) - 5)
    between = export.pick.choice([[[""]], [["Autumn"]], [[""], ["Autumn"], [""]]])
    body[place:place] = [*between, *export.heading]
    export.save(body)
    with pytest.raises(pcacli.PcaError, match="2 tables"):
        pcacli.fit("t")
    for table, values in enumerate([export.values[:place], export.values[place:]], 1):
        close(pcacli.fit("t", 2, table=table).eigenvalues, svd(values).eigenvalues[:2], 1e-8)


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
