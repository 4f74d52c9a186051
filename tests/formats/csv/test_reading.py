"""Tables as people save them give the result of the clean one, or an error that names the cause."""

import bz2
import gzip
import lzma
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import BASE, BASE_SCORES, close, explain, low_rank, put, run, svd
from xopen import xopen

import pcacli
from pcacli.formats.csv.layout import find_layout
from pcacli.formats.csv.separator_choice import split_head
from pcacli.options import ReadOptions

CLEAN = "name,x,y\nå,16,28\nb,4,12\nc,14,17\nd,6,23\n"


ROWS = "1.5,2,9 / 3,1,4.5 / 2,7,1 / 8,3,3"


def read(text, **options):
    """The table as it was understood: all components give every value back."""
    model = pcacli.fit(path := put("t.txt", text), 999, **options)
    return model.reconstruct(model.project(path))


FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned blanks": "  " + CLEAN.replace(",", "   ").replace("\n", " \n "),
    "doubled tabs": CLEAN.replace(",", "\t").replace("4\t12", "4\t\t12"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "dos end mark": CLEAN + "\x1a",
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "empty lines": "\n\n" + CLEAN.replace("\n", "\n\n  \n"),
    "bom": "\ufeff" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Yields, by field\n\n" + CLEAN,
    "padded titles": "Yields,,\nSource,the survey,\n,,\n" + CLEAN + ",,\n,,\n",
    "comments": "# made 2024, by hand\n# 1,2,3\n" + CLEAN,
    "commented header": "# a note\n# " + CLEAN,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": CLEAN.replace("y\n", "y,\n"),
    "trailing separator in the rows": CLEAN.replace("\n", ",\n").replace("y,", "y"),
    "all quoted": "".join(",".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in CLEAN.split()),
    "padding": CLEAN.replace(",", ", "),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode("utf-16")),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_from_a_file_and_a_pipe(form):
    content = FORMS[form] if isinstance(FORMS[form], bytes) else FORMS[form].encode()
    result = run("reduce --scale none", put("misnamed.xlsx.gz", content))
    assert list(result.table) == ["name", "PC1", "PC2"] and list(result.table["name"]) == list("åbcd")
    close(result.scores, BASE_SCORES)
    assert run("reduce - --scale none", stdin=content).content == result.content


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.npy", "t.csv.zst"])
def test_binary_formats_from_a_file_and_a_pipe(name):
    frame = pd.read_csv(put("t.csv", CLEAN.encode()))
    if name == "t.npy":
        np.save(name, frame[["x", "y"]].to_numpy())
    elif name == "t.csv.zst":
        with xopen(name, "w", encoding="utf-8") as file:
            file.write(CLEAN)
    else:
        (frame.to_excel if name == "t.xlsx" else frame.to_parquet)(name, index=False)
    result = run("reduce --scale none", name)
    close(result.scores, BASE_SCORES)
    assert run("reduce - --scale none", stdin=Path(name).read_bytes()).content == result.content


def test_a_workbook_with_notes_first_and_its_table_off_the_corner():
    with pd.ExcelWriter("t.xlsx") as book:
        pd.DataFrame({"Read me": ["The data follows"]}).to_excel(book, sheet_name="Notes", index=False)
        pd.read_csv(put("t.csv", BASE)).to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)
        pd.DataFrame({"p": [1.265, 950, 3], "q": [1, 5, 2]}).to_excel(book, sheet_name="More", index=False)
    close(run("reduce t.xlsx --scale none").scores, BASE_SCORES)
    close(run("reduce t.xlsx --sheet 3 --reconstruct -k 2").table["p"], [1.265, 950, 3])
    assert "Notes, Data, More" in run("reduce t.xlsx --sheet Dta", code=1).errors


def test_parquet_keeps_long_ids_and_its_index():
    frame = pd.read_csv(put("t.csv", BASE)).assign(id=[2**60 + n for n in range(4)]).set_axis([7, 3, 9, 1])
    frame.to_parquet("t.parquet")
    result = run("reduce t.parquet --scale none")
    assert list(result.table["id"]) == list(frame["id"]) and list(result.table["row"]) == [7, 3, 9, 1]
    close(result.scores, BASE_SCORES)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (f"a,b,c / {ROWS}", "a b c", 4),
        (ROWS, "x1 x2 x3", 4),
        ("country,2019,2020 / p,1.5,2 / q,3,1 / r,2,7", "country 2019 2020", 3),
        ("Sales, Europe / country,2019,2020 / p,1.5,2 / q,3,1", "country 2019 2020", 2),
        (f"1990,2005,2007 / {ROWS}", "1990 2005 2007", 4),
        ("1990,2000,2010 / 1,2,3 / 4,6,9 / 2,5,7", "1990 2000 2010", 3),
        ("1990,2000,2010 / 1991,2002,2003 / 1984,1996,2009", "x1 x2 x3", 3),
        (f"0,1,2 / {ROWS}", "0 1 2", 4),
        (f"1,2,3 / {ROWS}", "x1 x2 x3", 5),
        ("3,3,3,3 / 1,4,2,5 / 2,2,4,1", "x1 x2 x3 x4", 3),
        ("5.1,3.5,1.4,0.2 / 4.9,3.0,1.4,0.3 / 6,2,5,1", "x1 x2 x3 x4", 3),
        (f",3.5,1.4 / {ROWS}", "x1 x2 x3", 5),
        (f"5,, / NA,NA,2 / {ROWS}", "x1 x2 x3", 6),
        (
            "400,410,425,430,440,450,460,470 / 1,3,2,5,4,7,6,8 / 2,1,4,3,6,5,8,7",
            "400 410 425 430 440 450 460 470",
            2,
        ),
        ("1,3,4,5,6,7,8,9 / 2,4,5,6,7,8,9,11 / 0,2,3,4,5,6,7,9", "x1 x2 x3 x4 x5 x6 x7 x8", 3),
        ("gene,80421,80427,80423 / p,1,20,3 / q,400,5,6 / r,7,8,90", "gene 80421 80427 80423", 3),
        ("gene_id,5,9 / p,1,2 / q,4,5", "gene_id 5 9", 2),
        ("1.5,2,target / 3,1,other / 2,7,target", "x1 x2 x3", 3),
        (",5,9 / 0,1.5,2 / 1,3,1", "row 5 9", 2),
        ("a,b / p,1,2 / q,3,1", "row a b", 2),
        (",a,b / 0,ND,4.5 / 1,2.5,3.1 / 2,1.5,7 / 3,4,2", "row a b", 4),
        ("Sales, by year, in EUR / region,2019,2020 / N,1.5,2 / S,3,1", "region 2019 2020", 2),
        ("n,from,to / p,1900,2000 / q,2400,1500 / r,3100,2200", "n from to", 3),
        ("#OTU\t101\t205 / p\t1\t5 / q\t3\t1", "OTU 101 205", 2),
        ("a,b / # units: cm / 1,2 / 3,1", "a b", 2),
        ("!title\tp\tq / !begin / ID_REF\tG1\tG2 / r\t1\t2 / s\t3\t1", "ID_REF G1 G2", 2),
        ("gene\tstart\ts1 / g\t1;22;41;19\t5 / h\t2;31;17;88\t7", "gene start s1", 2),
        ("id\t5\t9 / p\t1\t2 / q\t7,5\t3 / r\t4,1\t3,0 / s\t1,2\t5,5 / t\t2\t2", "id 5 9", 5),
        ("wert / 6,78 / 3,59 / 9", "wert", 3),
        ("a,b,, / 1,2,,see here / 3,1,, / 4,4,,", "a b x3 x4", 3),
        pytest.param("day,A,B / " + "d,1.5, / " * 1100 + "d,2,3 / " * 2500, "day A B", 3600, id="sparse"),
        ('"a" "b" / "7" 1 2 / "8" 3 1', "row a b", 2),
        ("#1,1.5,2 / #2,3,1 / #3,2,7", "x1 x2 x3", 3),
        ("no,a,b / #1,1.5,2 / #2,3,1", "no a b", 2),
        ("#ff0000,1.5,2 / red,3,1 / #00ff00,2,7", "x1 x2 x3", 3),
        ("#,a,b / 1,1.5,2 / 2,3,1", "# a b", 2),
        ("#OTU ID\t5\t9 / p\t1\t2 / q\t4\t5", "OTU ID 5 9", 2),
        ("# x y / 1 2 / 3 1", "x y", 2),
        (f"Group,,Other / a,b,c / {ROWS}", "a b c", 4),
        (f"My data / {ROWS}", "x1 x2 x3", 4),
        ("Sample 1\t2\t3 / Sample 2\t1\t7", "x1 x2 x3", 2),
        ("1,5;2,5 / 3,1;4,0", "x1 x2", 2),
        ("a b / 1,5 2,5 / 3,1 4,0", "a b", 2),
        ("name,x / Sample 1,2 / Sample 2,7", "name x", 2),
    ],
)
def test_the_layout_alone(text, names, rows):
    head = split_head((text.replace(" / ", "\n") + "\n").encode(), None, ReadOptions())
    layout = find_layout(head, ReadOptions())
    assert (" ".join(layout.names), len(head.records.fields) - layout.first) == (names, rows)


def test_options_overrule_the_rules():
    assert explain("--header", put("t.csv", ROWS))["columns"] == ["1.5", "2", "9"]
    assert explain("--header", put("t.csv", 'a,b / "1",5.1,3.5 / "2",4,3 / "3",1,7'))["columns"] == ["a", "b"]
    assert explain("--no-header", put("t.csv", f"0,1,2 / {ROWS}"))["rows"] == 5
    assert explain("--skip 2", put("t.csv", f"p,q,r / 1,1,1 / a,b,c / {ROWS}"))["columns"] == ["a", "b", "c"]
    assert explain("-d :", put("t.csv", BASE.replace(",", ":")))["columns"] == ["x", "y"]
    assert explain("--encoding koi8-r", put("t.csv", "да,нет\n1,2\n3,1\n".encode("koi8-r")))["columns"] == [
        "да",
        "нет",
    ]
    assert "first row is taken as data" in run("reduce", put("t.csv", ROWS)).errors


@pytest.mark.parametrize(
    ("separator", "cells", "values"),
    [
        (
            ",",
            ["$1.50 ", " -$2", "$-3", "€ 4", "5 £", "12%", "−7", "(8.5)", "+9", ".5", "5.", "1E3"],
            [1.5, -2, -3, 4, 5, 12, -7, -8.5, 9, 0.5, 5, 1e3],
        ),
        (
            ",",
            ['"1,265"', "3.5", '"1,234,567.8"', "1'000", '"12,34,567"'],
            [1265, 3.5, 1234567.8, 1000, 1234567],
        ),
        (",", ['"0,232"', '"48,0"', '"1,265"'], [0.232, 48, 1.265]),
        (",", ['"1,265"', "950", '"2,000"'], [1265, 950, 2000]),
        (";", ["1,265", "2,500", "7,125"], [1.265, 2.5, 7.125]),
        (";", ["1.265", "2.500", "7.125"], [1.265, 2.5, 7.125]),
        (";", ["1.265", "2,5", "1.234,5", "1\u00a0234,5", "1,5e2"], [1265, 2.5, 1234.5, 1234.5, 150]),
        ("\t", ["$54,690", "$1,200", "$7,000"], [54690, 1200, 7000]),
        ("\t", ["0.265", "950", "1.265"], [0.265, 950, 1.265]),
    ],
)
def test_numbers_as_people_write_them(separator, cells, values):
    text = " / ".join([f"v{separator}w", *(f"{cell}{separator}{row % 3}" for row, cell in enumerate(cells))])
    close(read(text)["v"], values, 1e-7)


@pytest.mark.parametrize(
    "mark", ["", "NA", "n/a", "NaN", "NULL", "none", "?", ".", "..", "-", "#N/A", " NA ", '""']
)
def test_missing_marks(mark):
    with pytest.warns(pcacli.PcaWarning, match="1 of 5 rows"):
        close(read(f"{BASE} / {mark},5")["x"], [16, 4, 14, 6, np.nan])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a;b / 950;1 / 1.265;2 / 3;4", ["--decimal", "'a'"]),
        ("a;b / 1,5;1 / 2,5;2 / 3.5;4", ["--decimal", "line 4", "'3.5'"]),
        (f"{BASE} / twelve,3", ["line 6", "'x'", "'twelve'", "--na", "--label"]),
        (f"{BASE} / 3,inf", ["line 6", "'y'", "'inf'"]),
        (f"{BASE} / 3,1e400", ["line 6", "'1e400'"]),
        (f"{BASE} / 3,1.2.3", ["line 6", "'1.2.3'"]),
        ("x,y / <0.1,1 / <0.1,2 / 0.3,4 / 0.5,3", ["line 2", "'<0.1'", "--below"]),
        ("x,y / <0.1,1 / <0.1,2 / <0.1,4 / 0.5,3", ["line 2", "'<0.1'"]),
        ("x,y / <LOD,1 / <LOD,2 / <LOD,4 / 0.5,3", ["line 2", "'<LOD'"]),
        (f"{BASE} / 3", ["line 6", "1 field"]),
        (f"{BASE} / 3,4,5", ["line 6", "3 fields"]),
        (f"{BASE} / 3,4,", ["line 6", "3 fields"]),
        ("a,b,c / 1,2,3, / 4,5,7, / 1,2, / 3,3,1,", ["line 4", "2 fields"]),
        (f"1,2 / {ROWS}", ["line 1", "2 fields"]),
        (f"a,b,c,d,e / {ROWS}", ["line 1", "5 fields"]),
        (f"a,b,c / ERR,ERR,ERR / {ROWS}", ["line 2", "'ERR'"]),
        ('n,x,y / "two\nlines",1,2 /  / b,2,1 / c,3,5 / d,4,?!', ["line 7", "'?!'"]),
        ('n,x,y / a,1,2 / "b,2,1 / c,3,5', ["line 3", "quote"]),
        ("n,x,y / a,1,2 / b,2,1 / c,3,5 / Total,6,8", ["line 5", "total"]),
    ],
)
def test_what_cannot_be_read_is_named(text, words):
    result = run("reduce", put("t.csv", text), code=1)
    assert all(word in result.errors for word in ["t.csv", *words]), result.errors
    assert not result.content


def test_labels_come_out_as_they_went_in():
    labels = ['say ""hi""', "a,b", "two\r\nlines", " padded ", "=1+1", "", "日本語", "NA"]
    rows = [f'"{label}",{row},{row**2 % 5}' for row, label in enumerate(labels)] + [
        '5" disk,3,3',
        '6" or 7",1,9',
    ]
    result = run("reduce", put("t.csv", "\n".join(["name,x,y", *rows]).encode()))
    assert list(result.cells["name"]) == [label.replace('""', '"') for label in labels] + [
        '5" disk',
        '6" or 7"',
    ]


def test_labels_by_name():
    labels = [
        "ID",
        "gene_id",
        "OTU ID",
        "CustomerID",
        "Index",
        "idx",
        "rownames",
        "CLASS",
        "label",
        "target",
        "Unnamed: 0",
    ]
    frame = pd.DataFrame(low_rank(9, 14, 3), columns=[*labels, "acid", "GRID", "valid"])
    frame.to_csv("t.csv", index=False)
    assert explain("t.csv")["labels"] == labels
    assert explain("t.csv --columns target,acid")["columns"] == ["target", "acid"]


def test_choosing_columns():
    put("t.csv", 'n,a,b,"c,d",e..f,g / p,1,2,3,4,5 / q,2,1,5,3,9 / r,7,4,1,1,2')
    chosen = explain("t.csv --columns n..b --columns c,d --label g")
    assert (chosen["columns"], chosen["labels"]) == (["a", "b", "c,d"], ["n", "g"])
    dropped = explain("t.csv --exclude e..f --exclude n,a")
    assert (dropped["columns"], dropped["labels"]) == (["b", "c,d", "g"], [])
    assert "did you mean 'e..f'" in run("explain t.csv --label e.f", code=1).errors


def test_transpose_with_a_model():
    values = low_rank(30, 6, 2)
    frame = pd.DataFrame(values, columns=list("pqrstu")).assign(length=np.arange(30.0) ** 2)
    frame.set_axis(["id", *(f"g{n}" for n in range(29))]).rename_axis("gene").to_csv("t.csv")
    result = run("reduce t.csv --transpose --exclude length -k 2 --save-model m")
    assert list(result.table["row"]) == list("pqrstu")
    close(result.scores, svd(values.T).scores[:, :2])
    pd.read_csv("t.csv")[::-1][["gene", "length", "s"]].to_csv("new.csv", index=False)
    close(run("reduce new.csv --model m").scores, result.scores[3:4])


@pytest.fixture(scope="module")
def long_table():
    return b"x,y,z\n" + b"".join(b"%d.5,%d,%d\n" % (row % 97, row % 89, row % 7) for row in range(400_000))


@pytest.mark.parametrize("last", [b"1,word,3", b"1,inf,3", b"1,2"])
def test_a_fault_on_the_last_of_400_000_lines(long_table, last):
    assert "line 400002" in run("reduce -o out.csv", put("t.csv", long_table + last), code=1).errors
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("through_pipe", [False, True])
@pytest.mark.parametrize(
    ("early", "late", "labels", "used"),
    [
        ("", "note", ["c"], 60_000),
        ("", "", [], 60_000),
        ("10001", "00501", ["c"], 60_000),
        ("7", "7,5", [], 60_000),
        ("a", "é", ["c"], 60_000),
    ],
)
def test_what_the_first_rows_leave_open(early, late, labels, used, through_pipe):
    rows = [f"{row % 97};{early if row < 59_990 else late};{row % 89}" for row in range(60_000)]
    content = "\n".join(["a;c;b", *rows]).encode("cp1252")
    result = explain("-", stdin=content) if through_pipe else explain(put("t.csv", content))
    assert (result["labels"], result["rows_used"]) == (labels, used)


def test_words_at_the_top_of_a_column_of_numbers_do_not_make_it_a_label():
    rows = [f"{row % 97},{'pending' if row < 20_000 else row},{row % 89}" for row in range(60_000)]
    assert "line 2, column 'c'" in run("explain", put("t.csv", " / ".join(["a,c,b", *rows])), code=1).errors


def test_varied_words_at_the_top_do_not_either():
    rows = [f"{row % 97},{f'wait {row}' if row < 20_000 else row},{row % 89}" for row in range(300_000)]
    assert "column 'c'" in run("explain", put("t.csv", " / ".join(["a,c,b", *rows])), code=1).errors
    assert explain("t.csv --label c")["labels"] == ["c"]


def test_a_model_remembers_how_its_table_was_written():
    run("reduce -k 2 --save-model m", put("t.csv", "a;b / 1.100,5;2,5 / 1.900,5;1,5 / 1.400,5;7,5"))
    close(run("reduce --model m --reconstruct", put("new.csv", "a;b / 1.265;3")).table, [[1265, 3]])
    close(run("reduce --model m --reconstruct", put("new.csv", "a,b / 1.265,3")).table, [[1.265, 3]])
    run("reduce -k 3 --save-model m", put("t.csv", ROWS))
    assert len(run("reduce --model m", put("new.csv", "2001,2005,2007 / 3,4,1")).table) == 2
    assert len(run("reduce --model m --missing mean", put("new.csv", "1,2, / 4,5,")).table) == 2


def test_late_cells_decide_the_mark_but_not_the_encoding():
    rows = b'"1,265","2,500"\n"3,125","1,750"\n' * 20_000
    result = explain("--scale none", put("t.csv", b"a,b\n" + rows + b'"0,232","4,0"\n'))
    assert result["total_variance"] < 2
    mixed = "n,a,b\né,1,2\n".encode() + b"p,3,1\n" * 50_000 + "é,4,4\n".encode("cp1252")
    assert "--encoding" in run("reduce", put("t.csv", mixed), code=1).errors
