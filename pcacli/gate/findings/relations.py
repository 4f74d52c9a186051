"""A column that does not go with the others as it did."""

from collections.abc import Collection

import numpy as np

from pcacli.gate.chance import FALSE_ALARMS, normal_limit
from pcacli.gate.findings.comparison import Comparison
from pcacli.gate.relations import Relations
from pcacli.gate.verdict import Finding
from pcacli.pca.arrays import Floats, Indices

_ALIKE = 0.25  # shares of their strengths that two columns have lost


def about_relations(comparison: Comparison, changed: Collection[int]) -> list[Finding]:
    """One column at a time, the furthest first. A pair with one that has `changed` tells nothing."""
    old = comparison.baseline.relations
    new = old.among(*comparison.binned)
    if new is None:
        return []
    # A few rows may hide how uncertain a correlation is, so the baseline has a say in that.
    errors = np.hypot(
        old.spreads / np.sqrt(old.rows), np.maximum(new.spreads, old.spreads) / np.sqrt(new.rows)
    )
    by_chance = errors * normal_limit(FALSE_ALARMS["relation"] / np.count_nonzero(old.correlations[:, 0]))
    changes = np.nan_to_num(old.weights * (new.correlations - old.correlations))
    least = np.maximum(by_chance, 2 * comparison.tolerance)  # a correlation has twice a share's range

    def leave_out(columns: Collection[int]) -> None:
        changes[list(columns)] = 0
        changes[np.isin(old.partners, list(columns))] = 0

    def finding(at: int, change: float) -> Finding:
        pair = int((changes[at] * change).argmax())
        now = new.correlations[at, pair]
        before = old.correlations[at, pair]
        how = "no longer follows {}" if now / before < 0.5 else "follows {} less closely"
        if change > 0:
            how = "follows {} more closely"
        name = comparison.names[at]
        numbers = f"rank correlation {now.round(2) + 0.0:.2f}, was {before:.2f}"
        message = f"{name} {how.format(comparison.names[old.partners[at, pair]])} ({numbers})"
        return Finding("relation", name, abs(change) / 2, message)

    leave_out(changed)
    findings = []
    while (broken := np.flatnonzero(np.abs(totals := changes.sum(axis=1)) > least)).size:
        suspects = _suspects(old, broken, totals)
        findings += [finding(at, float(totals[at])) for at in suspects]
        leave_out(suspects)
    return findings


def _suspects(old: Relations, broken: Indices, changes: Floats) -> list[int]:
    """Of two that followed each other, the one to blame has lost its other partners too. It may be either."""
    strengths = (old.weights * old.correlations).sum(axis=1)
    losses = dict(zip(broken.tolist(), np.abs(changes[broken]) / strengths[broken], strict=True))
    first, *others = sorted(losses, key=lambda at: -losses[at])
    rivals = [at for at in others[:1] if first in old.partners[at] and losses[first] - losses[at] < _ALIKE]
    return [first, *rivals]
