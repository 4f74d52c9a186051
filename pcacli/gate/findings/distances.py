"""Rows that lie further out than healthy ones do, though few may be past a limit."""

import math
from collections.abc import Sequence

import numpy as np

from pcacli.gate.chance import FALSE_ALARMS, surprise
from pcacli.gate.findings.comparison import Comparison, percent
from pcacli.gate.verdict import Finding
from pcacli.pca.arrays import Floats
from pcacli.pca.limits import spe_of_rounding

_TESTS = {
    "t2": ("T²", "rows lie further out along the components"),
    "spe": ("SPE", "rows break the usual relations between the columns"),
}


def about_distances(comparison: Comparison, changed: Sequence[int]) -> list[Finding]:
    """Only larger ones count. If some columns have `changed`, one of those is to blame."""
    monitor = comparison.monitor
    tails = comparison.baseline.tails
    values = comparison.sample.usable()
    if not len(values):
        return []
    judged = monitor.judge(values)
    last = monitor.solution.k - 1
    usual_spe = np.maximum(tails.spe[last], spe_of_rounding(monitor.solution))

    findings = []
    for test, distances, usual in (("t2", judged.t2, tails.t2[last]), ("spe", judged.spe, usual_spe)):
        counts = len(values) - np.searchsorted(np.sort(distances), usual, side="right")
        shares = counts / len(values)
        old_shares = tails.ranks / tails.rows
        surprises = surprise(counts, len(values), tails.ranks, tails.rows)[shares > old_shares]
        is_beyond_chance = (surprises > math.log(len(usual) / FALSE_ALARMS[test])).any()
        at = (shares - old_shares).argmax()
        size = float(shares[at] - old_shares[at])
        if is_beyond_chance and size > comparison.tolerance:
            symbol, meaning = _TESTS[test]
            column = _to_blame(comparison, values, changed)
            where = f", most of all in {column}" if column else ""
            numbers = (
                f"{percent(shares[at])} have {symbol} above {usual[at]:.4g}, was {percent(old_shares[at])}"
            )
            findings.append(Finding(test, column, size, f"{meaning}{where} ({numbers})"))
    return findings


def _to_blame(comparison: Comparison, values: Floats, changed: Sequence[int]) -> str | None:
    """None where all are much alike."""
    blame = np.log1p(comparison.monitor.unexplained(values)).mean(axis=0)
    if changed:
        return comparison.names[max(changed, key=lambda at: blame[at])]
    return comparison.names[blame.argmax()] if blame.max() > 2 * np.median(blame) else None
