"""Too many rows past the limits."""

from collections.abc import Sequence

from pcacli.errors import counted
from pcacli.gate.baseline import Baseline
from pcacli.gate.chance import FALSE_ALARMS, beta_binomial_tail
from pcacli.gate.observed import Observed
from pcacli.gate.verdict import Finding
from pcacli.options import CheckOptions

_MOST_SHARE = 0.05
_MOST_SHARE_BY_FORMULA = 0.25  # real tables have heavier tails than the formulas assume


def about_flagged(
    observed: Observed, checked: int, names: Sequence[str], options: CheckOptions, baseline: Baseline | None
) -> list[Finding]:
    flagged = observed.causes.total()
    allowed = allowed_share(options, baseline)
    if flagged / checked <= allowed:
        return []
    if baseline and options.max_share is None:
        chance = beta_binomial_tail(
            flagged, checked, 1 - options.level, baseline.tails.evidence(options.level)
        )
        if round(chance, 9) > FALSE_ALARMS["flagged"]:
            return []
    column, _ = observed.commonest_cause
    message = flagged_rows(observed, checked, names, f"; {100 * allowed:g}% allowed")
    return [Finding("flagged", names[column], flagged / checked, message)]


def allowed_share(options: CheckOptions, baseline: Baseline | None) -> float:
    if options.max_share is not None:
        return options.max_share
    if baseline is None:
        return _MOST_SHARE_BY_FORMULA
    return max(_MOST_SHARE, 1 - options.level)


def flagged_rows(observed: Observed, checked: int, names: Sequence[str], after_share: str = "") -> str:
    flagged = observed.causes.total()
    text = f"{flagged:,} of {counted(checked, 'row')} flagged ({flagged / checked:.1%}{after_share})"
    if flagged:
        column, count = observed.commonest_cause
        text += f", most often for '{names[column]}' ({count:,})"
    return text
