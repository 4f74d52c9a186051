"""More or fewer gaps than the baseline had."""

import math

import numpy as np

from pcacli.gate.chance import FALSE_ALARMS, surprise
from pcacli.gate.findings.comparison import Comparison, percent
from pcacli.gate.verdict import Finding


def about_gaps(comparison: Comparison) -> list[Finding]:
    """In each column or, where they are spread thinly over many, in the rows."""
    tally = comparison.tally
    baseline = comparison.baseline
    counts = np.append(np.broadcast_to(tally.gaps, len(comparison.names)), tally.incomplete)
    old_counts = np.append(baseline.gaps, baseline.incomplete)
    shares = counts / tally.row_count
    old_shares = old_counts / baseline.rows
    sizes = np.abs(shares - old_shares)
    enough = math.log(2 * len(counts) / FALSE_ALARMS["gaps"])
    is_beyond_chance = surprise(counts, tally.row_count, old_counts, baseline.rows) > enough
    changed = np.flatnonzero(is_beyond_chance & (sizes > comparison.tolerance)).tolist()

    def finding(at: int) -> Finding:
        now = percent(shares[at])
        before = percent(old_shares[at])
        if at == len(comparison.names):
            return Finding("gaps", None, float(sizes[at]), f"{now} of the rows have gaps, was {before}")
        name = comparison.names[at]
        return Finding("gaps", name, float(sizes[at]), f"{name}: {now} missing, was {before}")

    in_columns = [at for at in changed if at < len(comparison.names)]
    return list(map(finding, in_columns or changed))
