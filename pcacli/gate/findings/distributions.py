"""A column whose values lie elsewhere than they did."""

import math

import numpy as np

from pcacli.gate.chance import FALSE_ALARMS
from pcacli.gate.findings.comparison import Comparison, percent
from pcacli.gate.histograms import Histograms, differ_beyond_chance, largest_gaps
from pcacli.gate.verdict import Finding
from pcacli.pca.arrays import Floats

# What is worth saying.
_LEAST_SHIFT = 0.15
_LEAST_RATIO = 1.4
_ALIKE = 0.08  # the gap that may be left once a factor is taken out, beside chance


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
    old_mean = float(scaling.means[at])
    old_spread = float(scaling.spreads[at])
    if not old_spread:
        return f"{name}: was always {old_mean:.10g}, now {_range_of(values)}"
    if stuck := _stuck(comparison, at, values):
        return f"{name}: {stuck}"
    moves = _other_unit(comparison, at, values) or _moves(values, old_mean, old_spread)
    return f"{name}: {'; '.join([*moves, _at_largest_gap(comparison, at)])}"


def _stuck(comparison: Comparison, at: int, values: Floats) -> str:
    """At one value, as the baseline was far less often."""
    old = comparison.baseline.histograms
    middle = np.sort(values)[len(values) // 2]
    share = np.count_nonzero(values == middle) / len(values)
    if len(values) < 2 or share < 0.5 or (share < 1 and old.shares[at].max() > share / 4):
        return ""
    return f"stuck at {middle:.10g} in {percent(share)} of its values"


def _range_of(values: Floats) -> str:
    low = f"{values.min():.10g}"
    high = f"{values.max():.10g}"
    return low if low == high else f"from {low} to {high}"


def _other_unit(comparison: Comparison, at: int, values: Floats) -> list[str]:
    """Where one factor brings all the values back."""
    old = comparison.baseline.histograms
    old_mean = float(comparison.monitor.solution.scaling.means[at])
    factor = float(values.mean()) / old_mean if old_mean else 0
    if not factor > 0 or 1 / _LEAST_RATIO < factor < _LEAST_RATIO:
        return []
    own = Histograms(old.cuts[[at]], old.counts[[at]])
    (gap,) = largest_gaps(Histograms.of(values[None] / factor, own.cuts), own)
    spread = float(values.std()) / factor / comparison.monitor.solution.scaling.spreads[at]
    if gap > _ALIKE + 1 / math.sqrt(len(values)) or not 1 / _LEAST_RATIO < spread < _LEAST_RATIO:
        return []
    means = _both(float(values.mean()), old_mean)
    return [f"values are {_rounded(factor)} times the baseline's, as in another unit (mean {means})"]


def _moves(values: Floats, old_mean: float, old_spread: float) -> list[str]:
    mean = float(values.mean())
    means = _both(mean, old_mean)
    shift = (mean - old_mean) / old_spread
    ratio = float(values.std()) / old_spread if len(values) > 1 else 1
    has_other_spread = not 1 / _LEAST_RATIO < ratio < _LEAST_RATIO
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
