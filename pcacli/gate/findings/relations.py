"""A column that does not go with the others as it did."""

import math
from collections.abc import Collection

import numpy as np

from pcacli.gate.chance import FALSE_ALARMS, normal_limit
from pcacli.gate.findings.comparison import Comparison
from pcacli.gate.relations import Relations
from pcacli.gate.verdict import Finding
from pcacli.pca.arrays import Floats, Indices

# These three were set by simulation, on 30 to 1,000 rows of 6 to 600 columns.
_LOST_ROWS = 10  # in few rows, an error is itself uncertain
_FEW_COLUMNS = 16
_LUCK = 1.2
_ALIKE = 0.25  # shares of their strengths that two columns have lost


def about_relations(comparison: Comparison, changed: Collection[int]) -> list[Finding]:
    """One column at a time, the furthest first. A pair with one that has `changed` tells nothing."""
    old = comparison.baseline.relations
    new = old.among(comparison.columns)
    if new is None:
        return []
    changes = np.nan_to_num(old.weights * (new.correlations - old.correlations))
    least = np.maximum(_by_chance(old, new), 2 * comparison.tolerance)  # twice a share's range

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


def _by_chance(old: Relations, new: Relations) -> Floats:
    """How far each column's strength may move."""
    # A few rows may hide how uncertain a correlation is, so each sample has a say in the other's error.
    larger = np.maximum(new.spreads, old.spreads)
    old_errors = (old.spreads + larger) / 2 / math.sqrt(old.rows - _LOST_ROWS)
    errors = np.hypot(old_errors, larger / math.sqrt(new.rows - _LOST_ROWS))
    limit = normal_limit(FALSE_ALARMS["relation"] / np.count_nonzero(old.correlations[:, 0]))

    # The closest of many partners owe something to luck, which other rows will not have.
    midway = (old.correlations + np.nan_to_num(new.correlations)) / 2
    errors_of_a_pair = (np.abs(old.weights) * (1 - midway**2)).sum(axis=1) / math.sqrt(old.rows)
    luck = _LUCK * math.sqrt(math.log(max(len(errors) / _FEW_COLUMNS, 1)))
    return limit * errors + luck * errors_of_a_pair


def _suspects(old: Relations, broken: Indices, changes: Floats) -> list[int]:
    """Of two that followed each other, the one to blame has lost its other partners too. It may be either."""
    strengths = (old.weights * old.correlations).sum(axis=1)
    losses = dict(zip(broken.tolist(), np.abs(changes[broken]) / strengths[broken], strict=True))
    first, *others = sorted(losses, key=lambda at: -losses[at])
    rivals = [at for at in others[:1] if first in old.partners[at] and losses[first] - losses[at] < _ALIKE]
    return [first, *rivals]
