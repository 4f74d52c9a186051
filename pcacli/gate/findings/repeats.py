"""More repeated rows than a file of this length should have."""

import math

from pcacli.gate.chance import FALSE_ALARMS
from pcacli.gate.findings.comparison import Comparison, percent
from pcacli.gate.repeats import even_share, least_distinct, row_count
from pcacli.gate.verdict import Finding


def about_repeats(comparison: Comparison) -> list[Finding]:
    old = comparison.baseline.repeats
    new, distinct = comparison.distinct.repeats()
    length = comparison.distinct.rows
    if not length or not old:
        return []
    share = 1 - distinct / length
    repeating = f"{percent(share)} of the rows repeat an earlier one"

    # A short baseline cannot tell how many repeats a long file should have. But chance never doubles all.
    evenness = even_share(new) - max(even_share(old), 0.5)
    if evenness > max(_by_chance(sum(new.values())), comparison.tolerance):
        return [
            Finding("repeats", None, share, f"{repeating}, as if the file had been written more than once")
        ]

    old_share = 1 - least_distinct(old, length) / length
    if share - old_share > max(_by_chance(row_count(new), row_count(old)), comparison.tolerance):
        usual = "was" if length <= row_count(old) else "where the baseline allows"
        return [Finding("repeats", None, share - old_share, f"{repeating}, {usual} {percent(old_share)}")]
    return []


def _by_chance(*sizes: int) -> float:
    """Hoeffding's bound on the error of a share, or of the difference of two."""
    return math.sqrt(math.log(2 / FALSE_ALARMS["repeats"]) / 2 * sum(1 / size for size in sizes))
