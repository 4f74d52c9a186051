"""Random options on a random table: the command, its saved model, shards and Python agree with the oracle."""

import random
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import close, explain, low_rank, run, svd

import pcacli

FORMS = ["csv", "tsv", "csv.gz", "semicolons.txt", "parquet", "xlsx"]


@dataclass
class Case:
    frame: pd.DataFrame  # the samples' names, then their values
    options: dict
    forms: list

    @property
    def flags(self):
        words = {f"--{name.replace('_', '-')}": value for name, value in self.options.items()}
        return " ".join(flag if value is True else f"{flag} {value}" for flag, value in words.items())


def random_case(seed):
    pick = random.Random(seed)
    rows, columns = pick.choice([(40, 5), (25, 9), (14, 30)])
    values = np.exp(low_rank(rows, columns, 3, seed=seed) / 8).round(5)
    for _ in range(pick.choice([0, 0, 3])):
        values[pick.randrange(rows), pick.randrange(columns)] = np.nan
    frame = pd.DataFrame(values).add_prefix("v")
    frame.insert(0, "row", [f"s{number}" for number in range(rows)])
    choices = {
        "scale": ["std", "none", "pareto"],
        "no_center": [True],
        "ddof": [0],
        "whiten": [True],
        "transform": ["log1p", "snv"],
        "top": [4],
        "missing": ["mean", "exclude", "error"],
        "transpose": [True],
    }
    options = {name: pick.choice(among) for name, among in choices.items() if pick.random() < 0.35}
    return Case(frame, {"components": pick.randint(1, 3), **options}, pick.choices(FORMS, k=3))


def oracle(case):
    """Eigenvalues, scores, T², and the rows as rebuilt."""
    option, k = case.options.get, case.options["components"]
    values = case.frame.set_index("row")
    if option("transform") == "log1p":
        values = np.log1p(values)
    if option("transform") == "snv":
        values = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)
    if option("top"):
        values = values.loc[:, values.var().rank(ascending=False) <= option("top")]
    used = values.fillna(values.mean()) if option("missing") == "mean" else values.dropna()
    scale, ddof, centre = option("scale", "std"), option("ddof", 1), not option("no_center")
    eigenvalues, components, scores = svd(used, scale, ddof, centre)
    scores = pd.DataFrame(scores[:, :k], used.index).reindex(values.index).to_numpy()
    mean = used.mean().to_numpy() * centre
    spread = np.sqrt(((used - mean) ** 2).sum().to_numpy() / (len(used) - ddof))
    rebuilt = scores @ components[:k] * {"std": spread, "none": 1, "pareto": np.sqrt(spread)}[scale] + mean
    whitened = scores / np.sqrt(eigenvalues[:k])
    return (
        eigenvalues[:k],
        whitened if option("whiten") else scores,
        (whitened**2).sum(axis=1),
        np.expm1(rebuilt) if option("transform") == "log1p" else rebuilt,
    )


def as_stored(case):
    return (
        case.frame.set_index("row").T.rename_axis("variable").reset_index()
        if "transpose" in case.options
        else case.frame
    )


def saved(stem, frame, form):
    path = Path(f"{stem}.{form}")
    path.parent.mkdir(exist_ok=True)
    if form == "parquet":
        frame.to_parquet(path, index=False)
    elif form == "xlsx":
        frame.to_excel(path, index=False, engine="xlsxwriter")
    else:
        style = {"tsv": {"sep": "\t"}, "semicolons.txt": {"sep": ";", "decimal": ","}}.get(form, {})
        frame.to_csv(path, index=False, **style)
    return str(path)


@pytest.mark.parametrize("seed", range(24))
def test_every_route_agrees_with_the_oracle(seed):
    case = random_case(seed)
    stored, (whole, first, second) = as_stored(case), case.forms
    path = saved("t", stored, whole)
    saved("shards/1", stored[:3], first)
    saved("shards/2", stored[3:].iloc[:, ::-1], second)
    turned = saved("turned", stored[::-1] if "transpose" in case.options else stored.iloc[:, ::-1], second)
    if case.options.get("missing") == "error" and stored.isna().any(axis=None):
        for line in (f"reduce {path}", "explain shards --combine", f"check {turned}"):
            assert "a value is missing" in run(f"{line} {case.flags}", code=1).errors
        with pytest.raises(pcacli.PcaError, match="a value is missing"):
            pcacli.fit(stored, **case.options)
        return

    eigenvalues, scores, t2, rebuilt = oracle(case)
    for line in (
        f"{path} {case.flags} --save-model m.json",
        f"{turned} --model m.json",
        "shards --combine --model m.json",
    ):
        result = run(f"reduce {line}")
        assert list(result.table["row"]) == list(case.frame["row"])
        close(result.scores, scores, 1e-8)
    close(explain(f"shards --combine {case.flags}")["eigenvalues"], eigenvalues, 1e-8)
    close(run(f"check {turned} --model m.json --max-share 1").table["t2"], t2, 1e-8)
    close(run("reconstruct - --model m.json", stdin=result.content).table.iloc[:, 1:], rebuilt, 1e-8)

    with warnings.catch_warnings(action="ignore", category=pcacli.PcaWarning):
        models = [pcacli.fit(source, **case.options) for source in (stored, "shards")]
        for model in (*models, pcacli.load("m.json")):
            close(model.eigenvalues, eigenvalues, 1e-8)
            close(model.project(turned).iloc[:, 1:], scores, 1e-8)
            close(model.check(stored)["t2"], t2, 1e-8)
            close(model.reconstruct(model.project(stored)).iloc[:, 1:], rebuilt, 1e-8)
