"""A table split at random into a baseline and a day, and the faults that a day may have."""

from collections.abc import Callable

import numpy as np
import pandas as pd

Fault = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def _in_some(share: float, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return random.permutation(len(values)) < share * len(values)


FAULTS_OF_A_COLUMN: dict[str, Fault] = {
    "unit": lambda values, _: values * 2.54,
    "shift": lambda values, _: values + 0.6 * values.std(),
    "stuck": lambda values, _: np.full_like(values, values.mean()),
    "narrowed": lambda values, _: values.mean() + (values - values.mean()) / 3,
    "gaps": lambda values, random: np.where(_in_some(0.3, values, random), np.nan, values),
    "spikes": lambda values, random: values + 8 * values.std() * _in_some(0.12, values, random),
    "shuffled": lambda values, random: random.permutation(values),
}
FAULTS = (*FAULTS_OF_A_COLUMN, "repeated")


def split(table: pd.DataFrame, day: int, random: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    order = random.permutation(len(table))
    return table.iloc[order[day:]], table.iloc[order[:day]]


def with_fault(day: pd.DataFrame, fault: str, random: np.random.Generator) -> tuple[pd.DataFrame, str | None]:
    """And the column that was changed: any that varies or, to be shuffled, any that follows another."""
    if fault == "repeated":
        return pd.concat([day, day]), None
    day = day.astype(float)
    varying = day.loc[:, day.quantile(0.75) > day.quantile(0.25)]
    choices = varying.columns
    if fault == "shuffled":
        closest = (varying.rank().corr().abs() - np.eye(len(choices))).max()
        choices = choices[closest >= min(0.3, closest.max())]
    column = choices[random.integers(len(choices))]
    day[column] = FAULTS_OF_A_COLUMN[fault](day[column].to_numpy(), random)
    return day, column
