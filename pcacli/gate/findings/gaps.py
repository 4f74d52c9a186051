"""More or fewer gaps than the baseline had."""

import math

import numpy as np

from pcacli.gate.chance import FALSE_ALARMS, surprise
from pcacli.gate.findings.comparison import Comparison, percent
from pcacli.gate.verdict import Finding


def about_gaps(comparison: Comparison) -> list[Finding]:
    """In each column or, where they are spread thinly over many, in the rows or the cells."""
    tally = comparison.tally
    baseline = comparison.baseline
    names = comparison.names
    gaps = np.broadcast_to(tally.gaps, len(names))
    counts = np.append(gaps, [tally.incomplete, gaps.mean()])
    old_counts = np.append(baseline.gaps, [baseline.incomplete, baseline.gaps.mean()])
    shares = counts / tally.row_count
    old_shares = old_counts / baseline.rows
    sizes = np.abs(shares - old_shares)
    enough = math.log(2 * len(counts) / FALSE_ALARMS["gaps"])
    is_beyond_chance = surprise(counts, tally.row_count, old_counts, baseline.rows) > enough
    changed = np.flatnonzero(is_beyond_chance & (sizes > comparison.tolerance)).tolist()

    def finding(at: int) -> Finding:
        now = percent(shares[at])
        before = percent(old_shares[at])
        if at < len(names):
            return Finding("gaps", names[at], float(sizes[at]), f"{names[at]}: {now} missing, was {before}")
        what = "the rows have gaps" if at == len(names) else "the cells are missing"
        return Finding("gaps", None, float(sizes[at]), f"{now} of {what}, was {before}")

    in_columns = [at for at in changed if at < len(names)]
    return list(map(finding, in_columns or changed))
