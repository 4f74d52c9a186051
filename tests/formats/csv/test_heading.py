"""A table has a heading, a body and an end, in text and in workbooks alike."""

import csv
import io
import warnings

import numpy as np
import pytest
import xlsxwriter
from support import close, explain, measured, put, run, svd

import pcacli

VALUES = measured(12, 3).to_numpy()
SCORES = svd(VALUES).scores[:, :2]
HEADER = "site,a,b,c"
BODY = [f"s{number},{','.join(map(str, row))}" for number, row in enumerate(VALUES)]
LABELS = [f"s{number}" for number in range(12)]


def saved(lines, kind):
    """As text, as a spreadsheet pads it, or as the workbook itself."""
    rows = list(csv.reader(io.StringIO("\n".join(lines) + "\n")))
    if kind == "text":
        return put("t.csv", "\n".join(lines).encode())
    if kind == "padded":
        width = max(map(len, rows))
        with open("t.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([*row, *[""] * (width - len(row))] for row in rows)
        return "t.csv"
    with xlsxwriter.Workbook("t.xlsx", {"strings_to_numbers": True, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return "t.xlsx"


def scores_of(path, **options):
    return pcacli.fit(path, 2, **options).project(path, **options)


in_each_kind = pytest.mark.parametrize("kind", ["text", "padded", "workbook"])

HEADINGS = {
    "units": [HEADER, "-,mm,kg,%"],
    "the same unit": [HEADER, ",mm,mm,mm"],
    "one unit": [HEADER, ",,kg,"],
    "units with numbers": [HEADER, ",1000 t,1,°C"],
    "units and a statistic": [HEADER, "TS,Deg C,m/s,mm", ",Avg,Avg,Tot"],
    "a banner": ["LOG5,north,CR9,8551,v4.2,Table1", HEADER, "TS,Deg C,m/s,mm"],
    "a banner of the table's width": ["LOG5,north,8551,Table1", HEADER, "TS,Deg C,m/s,mm"],
    "a sentence of the table's width": ["Yields, by site, in May, as weighed", HEADER],
    "questions": [HEADER, 'Where?,"How calm,\nin all?",How tired?,How glad?', "{q0},{q1},{q2},{q3}"],
    "tickers and an index's name": [HEADER, "Ticker,XY,XY,XY", "Where,,,"],
    "codes with a colon": [HEADER, "Transform:,5,5,2"],
    "numbers between texts": [HEADER, "unit,mm,g,s", "sensor,101,102,107", "kind,dry,wet,dry"],
    "groups above": [",Spring,Spring,Autumn", HEADER],
    "a banner of marks": ["!Title,x", "!Sample,p,q,r", "!Channels,1,1,1", "!Rows,9,8,7", "!begin", HEADER],
    "a preamble": ["Instrument,Model X", "Serial,1234", "Gain,2.5", "", HEADER],
    "units of 1": [HEADER, "unit,%,,1"],
    "a bare comment mark": ["# A title", f"# {HEADER}", "#"],
    "a rule": [HEADER, "----,---,---,---"],
    "a fence": ["```csv", HEADER],
}


@in_each_kind
@pytest.mark.parametrize("heading", HEADINGS)
def test_headings(heading, kind):
    path = saved([*HEADINGS[heading], *BODY], kind)
    model = pcacli.fit(path, 2)
    result = model.project(path)
    assert (model.columns, list(result["site"])) == (("a", "b", "c"), LABELS)
    close(result[["PC1", "PC2"]], SCORES)


ENDS = {
    "a source": ["Source: the survey"],
    "notes after a gap": ["", "Provisional", '"Rounded, and may change."'],
    "notes with numbers": ["Note: for 2019, 2020, 2021", "1,Estimated", "2,Revised in 2024"],
    "marked notes": ["* estimated", "(1) Without the north"],
    "a sentence": ["These figures may change"],
    "an end mark": ["!table_end"],
    "END": ["END"],
    "a fence": ["```"],
    "a date": ["", "Last updated,2024"],
    "a lone fact": ["", "Exported,45123"],
    "a count": ["(12 rows)"],
}


@in_each_kind
@pytest.mark.parametrize("end", ENDS)
def test_ends(end, kind):
    path = saved([HEADER, *BODY, *ENDS[end]], kind)
    model = pcacli.fit(path, 2)
    result = model.project(path)
    assert list(result["site"]) == LABELS and any("below the table" in note for note in model.notes)
    close(result[["PC1", "PC2"]], SCORES)


def test_a_long_run_of_last_rows_with_only_labels():
    path = saved([HEADER, *BODY, *(f"s{number},,," for number in range(12, 50_000))], "text")
    assert explain(path, "--missing", "mean")["rows"] == 50_000


def test_footnotes_do_not_make_labels_of_a_first_column_of_numbers():
    notes = ["Source: made up,,"] * 6
    assert explain(put("t.csv", " / ".join(["a,b,c", "1,5,2", "4,1,7", "2,2,1", *notes])))["columns"] == list(
        "abc"
    )


@pytest.mark.parametrize(
    "cut", ["s12,30.1", "s12,30.1,29\n", "s12,", "s12", "s12\n", "s", "New York City", "\ns12,30.1,2"]
)
def test_a_cut_last_row_is_an_error_with_a_true_hint(cut):
    put("t.csv", "\n".join([HEADER, *BODY, cut]).encode())
    with pytest.raises(pcacli.PcaError, match="where the table has 4") as refusal:
        pcacli.fit("t.csv")
    close(scores_of("t.csv", lines=refusal.value.hint.split("--lines ")[1])[["PC1", "PC2"]], SCORES)


@pytest.mark.parametrize("line", ["Source: the survey", "s99,1", "s99,low,high,low", "!end"])
def test_a_bad_line_with_rows_after_it_is_an_error(line):
    errors = run("reduce", put("t.csv", " / ".join([HEADER, *BODY[:5], line, *BODY[5:]])), code=1).errors
    assert "line 7" in errors and "--lines" not in errors and "quotes" not in errors


@in_each_kind
@pytest.mark.parametrize("place", [0, 5, 12])
@pytest.mark.parametrize("heading", [[HEADER], [HEADER, "-,mm,g,s"]])
def test_a_row_of_a_label_and_gaps_is_data(heading, place, kind):
    path = saved([*heading, *BODY[:place], "s99,,,", *BODY[place:]], kind)
    with pytest.warns(pcacli.PcaWarning, match="1 of 13 rows"):
        assert list(scores_of(path)["site"]) == [*LABELS[:place], "s99", *LABELS[place:]]


@pytest.mark.parametrize(
    "row", ["s99,low,low,high", "north,ND,ND,ND", "north,low,3.5,4.5", "north,low,low,3.5", "s99,shut,,"]
)
@pytest.mark.parametrize("place", [0, 12])
def test_a_first_or_last_row_of_failed_readings_is_not_passed_over(row, place):
    put("t.csv", " / ".join([HEADER, *BODY[:place], row, *BODY[place:]]))
    with pytest.raises(pcacli.PcaError, match=f"line {place + 2}"):
        pcacli.fit("t.csv")


def test_the_commented_names_stand_above_their_commented_units():
    lines = [
        "#YY MM a b c",
        "#yr mo m/s m/s deg",
        *(f"2020 {n + 1} {a} {b} {c}" for n, (a, b, c) in enumerate(VALUES)),
    ]
    result = run("reduce -k 2", put("t.txt", " / ".join(lines)))
    assert list(result.table) == ["YY", "MM", "PC1", "PC2"]
    close(result.scores, SCORES)


def test_words_with_their_sizes_above_them():
    words = ["the", '"We', "said,", "!", "1,000", "#", 'it."', "to", "of", "in", "a", "and"]
    lines = ["12 3", *(f"{word} {a} {b} {c} " for word, (a, b, c) in zip(words, VALUES, strict=True))]
    result = run("reduce -k 2", put("t.vec", " / ".join(lines)))
    assert list(result.cells["x1"]) == words
    close(result.scores, SCORES)


def test_codes_above_dates_and_an_index_of_serial_dates():
    dated = [f"{n + 1}/1/1960,{a},{b},{c}" for n, (a, b, c) in enumerate(VALUES)]
    put("t.csv", " / ".join(["when,a,b,c", "factors,0,1,1", "transform,5,5,2", *dated]))
    close(scores_of("t.csv")[["PC1", "PC2"]], SCORES)
    close(scores_of("t.csv", exclude_rows="factors,transform")[["PC1", "PC2"]], SCORES)
    serial = [f"{45300 + 3 * n},{a},{b},{c}" for n, (a, b, c) in enumerate(VALUES)]
    result = scores_of(saved(["Price,a,b,c", "Ticker,XY,XY,XY", "Date,,,", *serial], "workbook"))
    assert list(result) == ["Date", "PC1", "PC2"]
    close(result[["PC1", "PC2"]], SCORES)


def test_names_that_the_fuller_row_lacks_come_from_the_row_above():
    lines = ["Respondent ID,Wave ID,How do you feel?,,,", ",,a,b,c,d"]
    lines += [f"{900 - n},{n % 2},{a},{b},{c},{a * b}" for n, (a, b, c) in enumerate(VALUES)]
    model = pcacli.fit(put("t.csv", " / ".join(lines)))
    assert (model.labels, model.columns) == (("Respondent ID", "Wave ID"), tuple("abcd"))


@in_each_kind
def test_annotations_become_labels_under_transpose(kind):
    peaks = [f"peak{n},{','.join(map(str, row))}" for n, row in enumerate(measured(8, 5).to_numpy())]
    path = saved(
        ["Sample,p,q,r,s,t", "Age,31,45,52,29,60", "Group,ill,ill,well,well,ill", "Batch:,1,1,1,2,2", *peaks],
        kind,
    )
    result = run("reduce --transpose -k 2 --save-model m.json", path)
    assert list(result.table) == ["row", "Age", "Group", "Batch", "PC1", "PC2"]
    assert list(result.table["Group"]) == ["ill", "ill", "well", "well", "ill"]
    close(result.scores, svd(measured(8, 5).T).scores[:, :2])
    assert run("reduce --model m.json", path).content == result.content


SECOND_TABLES = {
    "after a blank line": ["", HEADER],
    "after a title": ["Yearly", HEADER],
    "with other names": ["", "Yearly", "", "place,x,y,z", ",mm,g,s"],
    "under years": ["", "place,2021,2022,2023"],
    "under a count": ["", "site,1,2,3"],
    "after footnotes": ["* estimated", "", "Table 2", HEADER],
}


@in_each_kind
@pytest.mark.parametrize("between", SECOND_TABLES)
def test_a_second_table_is_listed_and_can_be_picked(between, kind):
    path = saved(["Monthly", HEADER, *BODY[:5], *SECOND_TABLES[between], *BODY[5:], "", "End of file"], kind)
    with pytest.raises(
        pcacli.PcaError, match=r"2 tables: \[1\] 'Monthly' at line 2 \(5 rows.*\(7 rows"
    ) as refusal:
        pcacli.fit(path)
    assert "--table 2" in refusal.value.hint
    close(scores_of(path, table=1)[["PC1", "PC2"]], svd(VALUES[:5]).scores[:, :2])
    close(scores_of(path, table=2)[["PC1", "PC2"]], svd(VALUES[5:]).scores[:, :2])
    with pytest.raises(pcacli.PcaError, match="no table 3"):
        pcacli.fit(path, table=3)


@pytest.mark.parametrize("rows", [4, 150_000])
@pytest.mark.parametrize("second", ["p,q", "p,q,r", "2021,2022,2023", "p,q,r,s"])
def test_a_second_table_of_any_width_at_any_depth(rows, second):
    width = second.count(",") + 1
    first = np.random.default_rng(0).normal(size=(rows, 3)).round(3)
    later = measured(9, width).to_numpy()
    lines = ["a,b,c", *(",".join(map(str, row)) for row in first.tolist())]
    lines += ["", second, *(",".join(map(str, row)) for row in later)]
    content = "\n".join(lines).encode()
    with pytest.raises(pcacli.PcaError, match=f"at line {rows + 3} "):
        pcacli.fit(put("t.csv", content))
    close(pcacli.fit("t.csv", table=1).mean, first.mean(axis=0))
    if width == 3:
        assert "--table" in run("reduce -", stdin=content, code=1).errors
    close(run("reduce - --table 2 -k 2", stdin=content).scores, svd(later).scores[:, :2])


@pytest.mark.parametrize("second", ["site,c,a,b", "site,2021,2022,2023"])
def test_other_names_need_no_break_to_start_a_table(second):
    path = saved([HEADER, *BODY[:7], second, *BODY[7:]], "text")
    assert "2 tables" in run("reduce", path, code=1).errors
    close(pcacli.fit(path, table=2).mean, VALUES[7:].mean(axis=0))


@pytest.mark.parametrize("length", [4, 40])
def test_a_second_table_of_one_column(length):
    path = saved([HEADER, *BODY, "", "statistic,value", *(f"q{n},{n * n}" for n in range(length))], "text")
    assert f"{length} rows of statistic, value" in run("reduce", path, code=1).errors
    close(pcacli.fit(path, table=1).mean, VALUES.mean(axis=0))


def test_lines_join_the_pages_of_one_table():
    path = saved([HEADER, *BODY[:5], "", HEADER, *BODY[5:]], "text")
    close(pcacli.fit(path, lines="..15", suspects="drop").mean, VALUES.mean(axis=0))


@pytest.mark.parametrize("groups", ["site,Men,Men,Women,Women", ",Men,,Women,"])
def test_years_below_groups(groups):
    rows = [f"{line},{number}.5" for number, line in enumerate(BODY)]
    assert pcacli.fit(saved([groups, "Year,2020,2021,2020,2021", *rows], "text")).rows_used == 12


def test_a_mark_in_the_first_row_leaves_the_commented_header():
    put("t.txt", " / ".join(["#a b c", "#m m s", "1.5 MM 2", *(" ".join(map(str, row)) for row in VALUES)]))
    assert "hint: give --na 'MM'" in run("reduce t.txt", code=1).errors
    assert explain("t.txt --na MM")["columns"] == list("abc")


def test_only_one_row_belongs_to_the_heading_by_its_colon():
    assert pcacli.fit(saved([HEADER, "Transform:,1,2,1", "C:,30,31,29", *BODY], "text")).rows_used == 13


REGIONS = [
    "Output by district",
    'Area,"Spring\nsowing",,Autumn',
    ",sown,cut,sown",
    "",
    "Nation,900,800,700",
    "North,1",
]


@pytest.mark.parametrize("kind", ["text", "workbook"])
def test_lines_count_as_an_editor_or_a_spreadsheet_does(kind):
    path = saved([*REGIONS, *BODY, "South,5,5,5"], kind)
    shift = 1 if kind == "text" else 0  # a cell's own line break is a line to an editor
    lines = f"{7 + shift}..{18 + shift}"
    close(scores_of(path, lines=lines)[["PC1", "PC2"]], SCORES)
    content = open(path, "rb").read()  # noqa: SIM115
    result = run(f"reduce - -k 2 --header-row {3 + shift} --lines {lines}", stdin=content)
    assert list(result.table["row"]) == LABELS
    close(result.scores, SCORES)
    assert "empty line" in run(f"reduce {path} --header-row {4 + shift}", code=1).errors


def test_lines_find_their_own_header():
    path = saved([HEADER, *BODY[:5], "", "place,x,y,z", *BODY[5:]], "text")
    assert pcacli.fit(path, lines="..6").columns == pcacli.fit(path, lines="1..5").columns == tuple("abc")
    model = pcacli.fit(path, lines="10..")
    assert model.columns == tuple("xyz")
    close(model.mean, VALUES[6:].mean(axis=0))
    assert pcacli.fit(path, lines="9..", header_row=1).columns == tuple("abc")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_lines_deep_in_a_file(encoding):
    frame = measured(60_000).assign(name="é")
    frame.to_csv("t.csv.gz", index=False, encoding=encoding, lineterminator="\r\n")
    close(pcacli.fit("t.csv.gz", lines="50002..55001").mean, frame[50_000:55_000].iloc[:, :4].mean())


def test_lines_make_data_of_what_looks_like_an_annotation():
    put("t.csv", " / ".join([HEADER, "first:,30,31,29", *BODY]))
    model = pcacli.fit("t.csv")
    assert model.rows_used == 12 and "--lines 2.." in " ".join(model.notes)
    assert pcacli.fit("t.csv", lines="2..").rows_used == 13


@pytest.mark.parametrize("options", ["--lines 7", "--lines 9..3", "--table 0", "--header-row 2 --no-header"])
def test_bad_usage(options):
    run(f"reduce {options}", saved([HEADER, *BODY], "text"), code=2)


def test_a_format_without_lines_refuses_them():
    measured(9).to_parquet("t.parquet")
    assert "--exclude-rows" in run("reduce t.parquet --lines 3..", code=2).errors


def test_each_shard_has_its_own_heading_and_end():
    put("s/1.csv", " / ".join([HEADER, "-,mm,g,s", *BODY[:5], "Source: north"]))
    put("s/2.csv", " / ".join(["A title", HEADER, *BODY[5:], "", "Provisional"]))
    result = run("reduce s --combine -k 2")
    assert "left 2 lines below" in result.errors
    close(result.scores, SCORES)
    with warnings.catch_warnings(action="error"):
        close(pcacli.fit("s", 2).eigenvalues, svd(VALUES).eigenvalues[:2])
