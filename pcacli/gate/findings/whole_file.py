"""All the tests that hold a file against a baseline."""

import numpy as np

from pcacli.gate.findings.comparison import Comparison
from pcacli.gate.findings.distances import about_distances
from pcacli.gate.findings.distributions import about_distributions
from pcacli.gate.findings.gaps import about_gaps
from pcacli.gate.findings.relations import about_relations
from pcacli.gate.findings.repeats import about_repeats
from pcacli.gate.verdict import Finding


@np.errstate(all="ignore")  # a faulty file's values may be of any size
def about_whole_file(comparison: Comparison) -> list[Finding]:
    """The more specific first. A column that has changed explains what else goes wrong with it."""
    findings = about_gaps(comparison) + about_distributions(comparison)
    changed = _columns_of(findings, comparison)
    relations = about_relations(comparison, changed)
    distances = about_distances(comparison, changed or _columns_of(relations[:1], comparison))
    return findings + relations + distances + about_repeats(comparison)


def _columns_of(findings: list[Finding], comparison: Comparison) -> list[int]:
    named = {finding.column for finding in findings}
    return [at for at, name in enumerate(comparison.names) if name in named]
