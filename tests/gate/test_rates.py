"""How often the gate is right, on tables split at random into a baseline and a day."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from support import SHARED, low_rank, needs_shared

import pcacli
from bench.days import FAULTS, split, with_fault

pytestmark = pytest.mark.filterwarnings("ignore::pcacli.PcaWarning")


def heavy_tailed():
    return pd.DataFrame(np.exp(low_rank(5000, 10, 3, noise=2) / 5)).add_prefix("c")


def answers():
    return pd.DataFrame(np.clip(low_rank(2000, 12, 2, noise=3) // 3, -2, 2) + 3).add_prefix("q")


def cancer():
    return datasets.load_breast_cancer(as_frame=True).data


def red_wine():
    return pd.read_csv(SHARED / "tables" / "winequality-red.csv", sep=";")


def rates_on_healthy(table, day, splits, **options):
    halves = (split(table, day, np.random.default_rng(seed)) for seed in range(splits))
    verdicts = [pcacli.fit(baseline, **options).verdict(healthy) for baseline, healthy in halves]
    failed = np.mean([not verdict.passed for verdict in verdicts])
    return failed, np.mean([verdict.flagged / verdict.checked for verdict in verdicts])


@pytest.mark.parametrize(
    ("table", "day"),
    [
        (heavy_tailed, 60),
        (heavy_tailed, 2000),
        (answers, 300),
        (cancer, 200),
        pytest.param(red_wine, 500, marks=needs_shared),
    ],
)
def test_healthy_days_pass(table, day):
    failed, flagged = rates_on_healthy(table(), day, 70)
    assert failed <= 0.03 and 0.003 <= flagged <= 0.02


@pytest.mark.parametrize(("rank", "noise"), [(5, 1), (3, 8)])
def test_60_rows_of_600_columns(rank, noise):
    failed, flagged = rates_on_healthy(pd.DataFrame(low_rank(260, 600, rank, noise)), 200, 10)
    assert not failed and flagged < 0.06


def test_embeddings():
    random = np.random.default_rng(0)
    directions = random.normal(size=(384, 384)) / np.arange(1, 385)[:, None] ** 0.5
    vectors = random.standard_t(8, (2000, 384)) @ directions
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    failed, flagged = rates_on_healthy(pd.DataFrame(vectors), 1000, 3, components=128)
    assert not failed and 0.003 <= flagged <= 0.02


def test_a_sparse_table_has_no_relations_by_chance():
    table = pd.DataFrame(np.random.default_rng(0).random((600, 200)) < 0.01).astype(float)
    failed, flagged = rates_on_healthy(table, 300, 10)
    assert not failed and flagged < 0.02


@pytest.mark.parametrize("table", [heavy_tailed, answers, cancer, pytest.param(red_wine, marks=needs_shared)])
def test_faulty_days_fail_and_name_the_column(table):
    frame = table()
    failed, named = [], []
    for seed in range(8):
        random = np.random.default_rng(seed)
        baseline, day = split(frame, 280, random)
        model = pcacli.fit(baseline)
        for fault in FAULTS:
            faulty, column = with_fault(day, fault, random)
            verdict = model.verdict(faulty)
            failed.append(not verdict.passed)
            named.append(column in [finding.column for finding in verdict.findings[:2]])
    assert np.mean(failed) >= 0.95 and np.mean(named) >= 0.9


@pytest.mark.parametrize("shape", [(3, 2), (12, 3), (40, 300), (25, 1500), (400, 8), (30_000, 3)])
@pytest.mark.parametrize("options", [{}, {"no_center": True}, {"missing": "mean", "scale": "none"}], ids=str)
def test_the_fitted_file_passes_its_own_model(shape, options):
    values = np.exp(low_rank(*shape, 2, noise=1) / 4)
    values[np.random.default_rng(0).random(shape) < 0.1 / shape[1]] = np.nan
    assert pcacli.fit(values, **options).verdict(values).findings == ()
