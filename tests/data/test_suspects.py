"""Fill codes, totals and repeated headers are named, dropped or kept, wherever they stand."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import close, explain, export, measured, run, svd

import pcacli
from pcacli.data.source import Source
from pcacli.formats.csv.blocks import CsvSource
from pcacli.steps import TRANSFORMS

pytestmark = pytest.mark.filterwarnings("ignore::pcacli.PcaWarning")

FRAME = measured(40)
NAMES = [f"s{number}" for number in range(40)]


def with_values(cells, frame=FRAME):
    table = frame.copy()
    for (row, column), value in cells.items():
        table.iloc[row, column] = value
    return table


def with_row(values, label, place, frame=FRAME):
    table = frame.assign(name=NAMES[: len(frame)])
    row = pd.DataFrame([[*values, label]], columns=table.columns)
    return pd.concat([table[:place], row, table[place:]], ignore_index=True)


def likert(rows=200, columns=6):
    return pd.DataFrame(np.random.default_rng(1).integers(1, 6, (rows, columns)).astype(float)).add_prefix(
        "q"
    )


CODES = {
    "99": (FRAME, {(3, 1): 99, (20, 1): 99}),
    "-999 and -99.99": (FRAME, {(3, 1): -999, (20, 1): -999, (4, 2): -99.99, (5, 2): -99.99}),
    "once in each of two columns": (FRAME, {(3, 1): -9999, (20, 2): -9999}),
    "-999 once": (FRAME, {(3, 1): -999}),
    "nearly throughout": (FRAME.assign(c1=5.0), {(row, 1): 9999 for row in range(15)}),
    "the ends of a type": (FRAME, {(3, 1): 9.96921e36, (4, 1): 9.96921e36, (5, 2): -32768, (6, 2): -32768}),
    "at both ends": (FRAME, {(3, 1): -999, (4, 1): -999, (5, 1): 9999, (6, 1): 9999}),
    "one negative value": (FRAME * [1, 1, 900, 1], {(row, at): -200 for row in (3, 4) for at in (0, 1, 2)}),
    "-1 on a scale from 1": (likert(), {(row, at): -1 for row in (3, 4) for at in (0, 5)}),
    "reasons for a gap": (likert(), {(3, 1): 99, (4, 1): 99, (5, 1): 98, (6, 1): 77, (7, 2): 77}),
    "9 throughout": (likert(), {(row + at, at): 9 for row in (3, 40) for at in range(4)}),
}


@pytest.mark.parametrize("case", CODES)
def test_fill_codes(case):
    frame, cells = CODES[case]
    table = with_values(cells, frame)
    with pytest.raises(pcacli.PcaError, match="fill code") as refusal:
        pcacli.fit(table)
    assert all(f"'{frame.columns[column]}'" in str(refusal.value) for _, column in cells)
    close(
        pcacli.fit(table, suspects="drop").mean,
        with_values(dict.fromkeys(cells, np.nan), frame).dropna().mean(),
    )
    close(pcacli.fit(table, suspects="keep").mean, table.mean())


def test_a_code_is_judged_column_by_column():
    table = FRAME.assign(direction=np.arange(40) * 9.0, sensor=99.0)
    table = with_values({(3, 0): 99, (4, 0): 99, (12, 4): 99, (20, 4): 999, (21, 4): 999}, table)
    model = pcacli.fit(table, suspects="drop")
    close(model.mean, table.drop([3, 4, 20, 21]).iloc[:, :5].mean())


def test_float32_codes():
    table = with_values({(3, 1): -999.9, (20, 1): -999.9}).astype(np.float32)
    assert pcacli.fit(table.to_numpy(), suspects="drop").rows_used == 38


RANDOM = np.random.default_rng(0)
ORDINARY = {
    "a lone extreme": with_values({(3, 1): 99}),
    "prices": FRAME.assign(price=[4.99, 9.99, 19.99, 99.99] * 10),
    "percentages": pd.DataFrame(RANDOM.integers(0, 100, (2000, 5))),
    "a steady pressure": with_values({(3, 1): 999, (4, 1): 999}, FRAME / 10 + 1010),
    "a design": pd.DataFrame(RANDOM.choice([-1, 1], (60, 5))),
    "a design with centre points": pd.DataFrame(RANDOM.choice([-2, 0, 2], (60, 5))),
    "genotypes": pd.DataFrame(RANDOM.choice([-1, 0, 1], (8, 5000))),
    "counts": pd.DataFrame(
        RANDOM.negative_binomial(1, 1 / (1 + RANDOM.lognormal(2, 2, 30_000)), (6, 30_000))
    ),
    "counts in two groups": pd.DataFrame(
        RANDOM.poisson(np.repeat(RANDOM.uniform(1, 150, (2, 30_000)), 3, 0))
    ),
    "sparse counts": pd.DataFrame(RANDOM.negative_binomial(0.2, 0.2, (40, 5000))),
    "small signed numbers": pd.DataFrame(RANDOM.normal(0, 5, (6, 20_000)).round()),
    "twins": with_row(
        FRAME.iloc[0] * 1e5, "q", 9, with_values({(0, at): FRAME.iloc[0, at] * 1e5 for at in range(4)})
    ),
    "a sample called Average": with_row(FRAME.mean() + 1, "Average", 40),
    "a sample called Total": with_row(FRAME.mean() + 1, "Total", 40),
}


@pytest.mark.parametrize("case", ORDINARY)
def test_ordinary_tables_are_left_alone(case):
    assert pcacli.fit(ORDINARY[case], 2).rows_used == len(ORDINARY[case])


def test_fill_codes_among_thousands_of_columns():
    counts = ORDINARY["counts"].iloc[:, :3000].astype(float)
    table = with_values({(at % 6, at): -999 for at in range(0, 3000, 100)}, counts)
    close(pcacli.fit(table, 2, suspects="drop", missing="mean").mean, table.replace(-999, np.nan).mean())


@pytest.mark.parametrize("place", [0, 17, 40])
@pytest.mark.parametrize("frame", [FRAME, FRAME - 30, FRAME.assign(c3=0.0), with_values({(5, 1): np.nan})])
def test_a_total_wherever_it_stands(frame, place):
    table = with_row(frame.sum().round(2), "The lot", place, frame)
    with pytest.raises(pcacli.PcaError, match=f"line {place + 2}: .*'The lot'"):
        pcacli.fit(export("t.csv", table))
    model = pcacli.fit("t.csv", suspects="drop")
    close(model.mean, frame.dropna().mean())
    assert list(model.project("t.csv")["name"]) == NAMES


def test_a_spreadsheets_subtotals():
    groups = [
        with_row(FRAME[at : at + 4].sum(), f"g{at} Total", 4, FRAME[at : at + 4]) for at in range(0, 40, 4)
    ]
    table = pd.concat([*groups, with_row(FRAME.sum(), "Grand Total", 0)[:1]])
    close(pcacli.fit(table, suspects="drop").mean, FRAME.mean())


@pytest.mark.parametrize(
    "closing",
    [{"Mean": FRAME.mean(), "SD": FRAME.std()}, {"Total": [FRAME["c0"].sum(), 30, 30, 30]}],
    ids=["mean", "total"],
)
def test_statistics_below_the_rows(closing):
    table = pd.concat(
        [FRAME.assign(name=NAMES), *(with_row(row, name, 0)[:1] for name, row in closing.items())]
    )
    with pytest.raises(pcacli.PcaError, match=f"'{list(closing)[-1]}'"):
        pcacli.fit(table)
    close(pcacli.fit(table, suspects="drop").eigenvalues[:2], svd(FRAME).eigenvalues[:2])


def test_a_dead_sensor_in_a_models_new_data():
    with pytest.raises(pcacli.PcaError, match="-999"):
        pcacli.fit(FRAME).project(FRAME.assign(c1=-999.0))


def test_totals_that_say_so():
    groups = [with_row(FRAME[at : at + 2].sum(), "Total", 2, FRAME[at : at + 2]) for at in range(0, 40, 2)]
    table = pd.concat([*groups, with_row(FRAME.sum(), "Grand total", 0)[:1]])
    with pytest.raises(pcacli.PcaError, match="Total"):
        pcacli.fit(table)
    close(pcacli.fit(table, suspects="drop").mean, FRAME.mean())


@pytest.mark.parametrize(
    "transform", [{"total": "total:9", "savgol": "savgol:3:1:0"}.get(name, name) for name in TRANSFORMS]
)
def test_suspects_are_judged_before_any_step(transform):
    table = with_values({(3, 1): -999, (4, 1): -999}, with_row(FRAME.sum(), "Total", 40))
    content = Path(export("t.csv", table)).read_bytes()
    export("shards/1.csv", table[:10]), export("shards/2.csv", table[10:])
    for source, place in [("t.csv", "line 42"), ("-", "line 42"), ("shards --combine", "2.csv, line 32")]:
        errors = run(f"explain {source} --transform {transform}", stdin=content, code=1).errors
        assert place in errors and "-999" in errors
    clean = pcacli.fit(FRAME.drop([3, 4]), 4, transform=transform).eigenvalues
    close(explain(f"- --transform {transform} --suspects drop", stdin=content)["eigenvalues"], clean)


def test_each_shards_own_total_and_the_total_of_all():
    for number in range(4):
        part = FRAME[10 * number : 10 * number + 10]
        export(f"own/{number}.csv", with_row(part.sum(), "north", 3, part))
        export(f"all/{number}.csv", with_row(FRAME.sum(), "land", 3, part).drop([] if number == 1 else 3))
    errors = run("reduce own --combine", code=1).errors
    assert all(f"{number}.csv, line 5" in errors for number in range(4))
    assert "1.csv, line 5" in run("reduce all --combine", code=1).errors
    for folder in ("own", "all"):
        close(run(f"reduce {folder} --combine --suspects drop -k 2").scores, svd(FRAME).scores[:, :2])
    run("reduce own --combine --suspects drop -k 2 --out-dir out")
    close(pd.read_csv("out/3.csv")[["PC1", "PC2"]], svd(FRAME).scores[30:, :2])


def test_totals_of_rows_and_of_columns_under_transpose():
    table = with_row(FRAME.sum(), "reads", 40)
    export("t.csv", table.assign(whole=table.iloc[:, :4].sum(axis=1)))
    assert "'reads'" in run("reduce t.csv --transpose", code=1).errors
    assert "the column 'whole'" in run("reduce t.csv --transpose --exclude-rows reads", code=1).errors
    close(run("reduce t.csv --transpose --suspects drop -k 2").scores, svd(FRAME.T).scores[:, :2])


@pytest.mark.parametrize(
    "header", ["name,a,b,c,d", "land,2019,2020,2021,2022", "a,b,c,d", '\ufeff"name",a,b,c,d\n-,g,g,m,m']
)
def test_files_put_end_to_end(header):
    rows = FRAME.assign(name=NAMES).iloc[:, [4, 0, 1, 2, 3]].to_csv(index=False, header=False).splitlines()
    content = "\n".join([header, *rows[:10], header, *rows[10:30], header, *rows[30:]]).encode()
    errors = run("reduce -", stdin=content, code=1).errors
    assert f"repeated on line {12 + header.count(chr(10))}" in errors and "--suspects drop" in errors
    close(run("reduce - --suspects drop -k 2", stdin=content).scores, svd(FRAME).scores[:, :2])


def test_a_row_like_pandas_own_header_is_data():
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 9, (50, 3)))
    assert (
        explain("--header", export("t.csv", with_values({(20, 0): 0, (20, 1): 1, (20, 2): 2}, table)))["rows"]
        == 50
    )


def test_a_model_remembers_what_was_dropped():
    table = with_values({(3, 1): -999, (4, 1): -999}, with_row(FRAME.sum(), "All shops", 40))
    fitted = run("reduce -k 2 --suspects drop --save-model m.json", export("t.csv", table))
    assert json.loads(Path("m.json").read_text())["fill_codes"] == {"c1": [-999]}
    assert run("reduce t.csv --model m.json").content == fitted.content
    close(run("reduce --model m.json", export("one.csv", table[2:4])).scores, fitted.scores[2:4])
    assert np.isnan(fitted.scores[3]).all() and len(fitted.scores) == 40
    assert not np.isnan(run("reduce one.csv --model m.json --suspects keep").scores).any()
    assert "check passed" in run("check t.csv --model m.json").errors


@pytest.mark.parametrize("command", ["reduce", "check", "explain", "reduce --combine --out-dir out"])
def test_a_models_new_data_is_judged_too(command):
    run("reduce -k 2 --save-model m.json", export("t.csv", FRAME))
    export("new.csv", with_values({(3, 1): -999, (4, 1): -999}))
    result = run(f"{command} new.csv --model m.json", code=1)
    assert "-999" in result.errors and not result.content and not Path("out/new.csv").exists()
    assert "2 of 40 rows" in run(f"{command} new.csv --model m.json --suspects drop").errors


def test_a_model_knows_what_is_usual_and_what_was_kept():
    model = pcacli.fit(FRAME.assign(c0=np.arange(40) * 9.0))
    assert len(model.project(FRAME[:5].assign(c0=[10, 99, 12, 99, 11]))) == 5
    table = with_values({(3, 1): 9999, (4, 1): 9999})
    pcacli.fit(table, suspects="keep", transform="log1p", save_model="m.json")
    assert len(pcacli.load("m.json").project(table).dropna()) == 40


def test_a_clean_file_is_read_once(monkeypatch):
    passes = []
    blocks = CsvSource.blocks
    monkeypatch.setattr(CsvSource, "blocks", lambda *given: passes.append(1) or blocks(*given))
    monkeypatch.setattr(Source, "first_texts", None)
    table = measured(200_000).assign(share=np.arange(200_000) % 100, year=2020)
    assert pcacli.fit(export("t.csv", table)).rows_used == 200_000
    assert len(passes) == 1


@pytest.mark.parametrize("command", ["reduce", "explain", "check -k 1"])
def test_one_giant_row_stays_with_a_warning(command):
    export("t.csv", with_row([900, 700, 950, 800], "whale", 7))
    errors = run(f"{command} t.csv -q").errors
    assert "warning: the row 'whale' (t.csv, line 9) alone holds" in errors


def test_a_giant_deep_in_a_long_file_and_none_once_it_is_transformed():
    table = with_values({(150_000, at): 1e6 for at in range(4)}, measured(200_000))
    with pytest.warns(pcacli.PcaWarning, match="line 150002"):
        pcacli.fit(export("t.csv", table))
    with warnings.catch_warnings(action="error"):
        pcacli.fit("t.csv", transform="log1p")


@pytest.mark.parametrize("value, warns", [(9999, True), (999.9, True), (99, False), (1234, False)])
def test_a_lone_code_stays_with_a_warning(value, warns):
    table = with_values({(7, 1): value})
    done = run("reduce -k 2 -q", export("t.csv", table))
    close(done.scores, svd(table).scores[:, :2])
    assert (f"line 9) may be a fill code. If so, give --na {value}" in done.errors) == warns
    assert ("may be a fill code" in run("reduce t.csv --suspects drop -q").errors) == warns
    assert "fill code" not in run("reduce t.csv --suspects keep").errors
