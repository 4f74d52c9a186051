"""Rows that lie further out than healthy ones do, though few may be past a limit."""

import math
from collections.abc import Sequence

import numpy as np

from pcacli.gate.chance import FALSE_ALARMS, surprise
from pcacli.gate.findings.comparison import Comparison, percent
from pcacli.gate.verdict import Finding
from pcacli.pca.arrays import Floats
from pcacli.pca.limits import spe_of_rounding

_WORTH = 0.5  # of a held-out row: they were all judged by much the same fit
_MOST_CELLS = 1 << 20
_LEAST_VOTES = 1 / 3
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
    judged = monitor.judge_many(values)
    last = monitor.solution.k - 1
    usual_spe = np.maximum(tails.spe[last], spe_of_rounding(monitor.solution))

    findings = []
    for test, distances, usual in (("t2", judged.t2, tails.t2[last]), ("spe", judged.spe, usual_spe)):
        counts = len(values) - np.searchsorted(np.sort(distances), usual, side="right")
        shares = counts / len(values)
        old_shares = tails.ranks / tails.rows
        surprises = surprise(counts, len(values), _WORTH * tails.ranks, _WORTH * tails.rows)
        surprises = surprises[shares > old_shares]
        is_beyond_chance = (surprises > math.log(len(usual) / FALSE_ALARMS[test])).any()
        at = (shares - old_shares).argmax()
        size = float(shares[at] - old_shares[at])
        if is_beyond_chance and size > comparison.tolerance:
            symbol, meaning = _TESTS[test]
            column = _to_blame(comparison, values[distances > usual[at]], changed)
            where = f", most of all in {column}" if column else ""
            numbers = (
                f"{percent(shares[at])} have {symbol} above {usual[at]:.4g}, was {percent(old_shares[at])}"
            )
            findings.append(Finding(test, column, size, f"{meaning}{where} ({numbers})"))
    return findings


def _to_blame(comparison: Comparison, far_rows: Floats, changed: Sequence[int]) -> str | None:
    """The column that is least explained in most of the rows. None where there is no such one."""
    far_rows = far_rows[:: math.ceil(far_rows.size / _MOST_CELLS)]
    least_explained = comparison.monitor.unexplained(far_rows).argmax(axis=1)
    votes = np.bincount(least_explained, minlength=len(comparison.names))
    if changed:
        return comparison.names[max(changed, key=lambda at: votes[at])]
    return comparison.names[votes.argmax()] if votes.max() > _LEAST_VOTES * len(far_rows) else None
