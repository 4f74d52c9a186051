"""A column whose values lie elsewhere than they did."""

import math

import numpy as np

from pcacli.gate.chance import FALSE_ALARMS
from pcacli.gate.findings.comparison import Comparison, percent
from pcacli.gate.histograms import differ_beyond_chance, largest_gaps
from pcacli.gate.verdict import Finding
from pcacli.pca.arrays import Floats

# What is worth saying.
_LEAST_SHIFT = 0.15
_LEAST_RATIO = 1.4


def about_distributions(comparison: Comparison) -> list[Finding]:
    old = comparison.baseline.histograms
    new = comparison.histograms
    sizes = largest_gaps(new, old)
    changed = differ_beyond_chance(new, old, FALSE_ALARMS["distribution"]) & (sizes > comparison.tolerance)
    return [
        Finding("distribution", comparison.names[at], float(sizes[at]), _message(comparison, at))
        for at in np.flatnonzero(changed).tolist()
    ]


def _message(comparison: Comparison, at: int) -> str:
    scaling = comparison.monitor.solution.scaling
    values = comparison.columns[at]
    values = values[~np.isnan(values)]
    name = comparison.names[at]
    if comparison.transforms:
        name += f" (after {', '.join(comparison.transforms)})"
    if stuck := _stuck(comparison, at, values):
        return f"{name}: {stuck}"
    moves = _moves(values, float(scaling.means[at]), float(scaling.spreads[at]))
    return f"{name}: {'; '.join([*moves, _at_largest_gap(comparison, at)])}"


def _stuck(comparison: Comparison, at: int, values: Floats) -> str:
    """At one value, which the baseline had far less often."""
    old = comparison.baseline.histograms
    middle = np.sort(values)[len(values) // 2]
    share = np.count_nonzero(values == middle) / len(values)
    old_share = old.shares[at, np.searchsorted(old.cuts[at], middle, side="right")]
    if len(values) < 2 or share < 0.5 or (share < 1 and old_share > share / 4):
        return ""
    if not comparison.monitor.solution.scaling.spreads[at]:
        return ""
    return f"stuck at {middle:.6g} in {percent(share)} of its values"


def _moves(values: Floats, old_mean: float, old_spread: float) -> list[str]:
    mean = float(values.mean())
    means = _both(mean, old_mean)
    if not old_spread:
        return [f"it was constant (mean {means})"]
    shift = (mean - old_mean) / old_spread
    ratio = float(values.std()) / old_spread if len(values) > 1 else 1
    has_other_spread = not 1 / _LEAST_RATIO < ratio < _LEAST_RATIO
    if abs(old_mean) > old_spread / 4 and has_other_spread and ratio:
        factor = mean / old_mean
        if 0.7 < factor / ratio < 1.4 and not 1 / _LEAST_RATIO < factor < _LEAST_RATIO:
            return [f"values are {_rounded(factor)} times the baseline's, as in another unit (mean {means})"]
    moves = []
    if abs(shift) >= _LEAST_SHIFT:
        size = f"{abs(shift):.1f}" if abs(shift) < 10 else _rounded(abs(shift))
        moves.append(f"mean {size} sd {'above' if shift > 0 else 'below'} the baseline ({means})")
    if has_other_spread:
        moves.append(f"spread {_rounded(ratio)} times the baseline's")
    return moves


def _at_largest_gap(comparison: Comparison, at: int) -> str:
    new = comparison.histograms
    shares = new.shares_below[at]
    old_shares = comparison.baseline.histograms.shares_below[at]
    cut = np.abs(shares - old_shares).argmax()
    share = shares[cut]
    old_share = old_shares[cut]
    if share > old_share:
        return f"{percent(share)} are below {new.cuts[at, cut]:.15g}, was {percent(old_share)}"
    return f"{percent(1 - share)} are above {new.cuts[at, cut]:.15g}, was {percent(1 - old_share)}"


def _both(now: float, before: float) -> str:
    """With the digits that it takes to tell them apart."""
    ratio = abs(before / (now - before)) if now != before else 1
    digits = 4 + int(math.log10(ratio)) if 10 < ratio < math.inf else 4
    return f"{_rounded(now, digits)}, was {_rounded(before, digits)}"


def _rounded(value: float, digits: int = 2) -> str:
    """1000, and not 1e+03."""
    return f"{float(f'{value:.{digits}g}'):.15g}"
