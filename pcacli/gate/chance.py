"""How often the tests may fail a healthy file, and what chance alone can do to counts."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcacli.pca.arrays import Floats

type Counts = NDArray[Any] | float

# Each test's part of the 2% of healthy files that may fail. A test of columns divides it among them.
FALSE_ALARMS = {
    "flagged": 0.01,
    "distribution": 0.005,
    "relation": 0.003,
    "gaps": 0.0005,
    "t2": 0.0005,
    "spe": 0.0005,
    "repeats": 0.0005,
}
_LONG = 200_000


def normal_limit(chance: float) -> float:
    """The number of standard errors that chance exceeds so seldom, either way."""
    from statistics import NormalDist

    return -NormalDist().inv_cdf(chance / 2)


def surprise(count: Counts, total: Counts, other_count: Counts, other_total: Counts) -> Floats:
    """Half the G statistic of two shares. Chance puts one so far above at most exp(-this) of the time."""

    def log_likelihood(some: Counts, of: Counts) -> Floats:
        return _times_log(some) + _times_log(of - some) - _times_log(of)

    apart = log_likelihood(count, total) + log_likelihood(other_count, other_total)
    return apart - log_likelihood(count + other_count, total + other_total)


def beta_binomial_tail(count: int, total: int, share: float, evidence: float) -> float:
    """The chance of `count` or more among `total`, where their `share` was estimated from `evidence` rows."""
    if total > _LONG:  # then the estimate's own error is nearly all that matters
        count = count * _LONG // total
        total = _LONG
    a = share * evidence
    b = evidence - a
    log_first = _log_beta(count + a, total - count + b) - _log_beta(a, b)
    log_first -= _log_beta(count + 1, total - count + 1) + math.log(total + 1)
    counts = np.arange(count, total)
    ratios = (total - counts) * (counts + a) / ((counts + 1) * (total - counts - 1 + b))
    return float(np.exp(log_first + np.cumsum(np.log(np.append(1, ratios)))).sum())


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


def _times_log(counts: Counts) -> Floats:
    return np.multiply(counts, np.log(np.maximum(counts, 1)))
