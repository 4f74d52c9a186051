"""What a check concludes."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pcacli.errors import counted


@dataclass(frozen=True)
class Finding:
    """One way in which a file is unlike the baseline."""

    test: str
    column: str | None
    size: float  # from 0 to 1: a gap between two shares
    message: str


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """It is true if the file has passed."""

    file: str
    passed: bool
    rows: int
    checked: int  # the rows that have a T² and an SPE
    flagged: int
    findings: tuple[Finding, ...]  # worst first
    t2_limit: float
    spe_limit: float
    new_columns: tuple[str, ...]
    absent_columns: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        if self.passed:
            return f"check passed: {self.flagged:,} of {counted(self.checked, 'row')} flagged"
        return "\n".join(f"check failed: {finding.message}" for finding in self.findings)

    def as_json(self) -> str:
        """As --verdict writes it."""
        return _printed(asdict(self))


def batch_as_json(verdicts: Sequence[Verdict]) -> str:
    """The keys of one verdict, for all the files together; then each file's own."""
    findings = [
        {"file": verdict.file, **asdict(finding)} for verdict in verdicts for finding in verdict.findings
    ]
    whole = {
        "passed": all(verdicts),
        "rows": sum(verdict.rows for verdict in verdicts),
        "checked": sum(verdict.checked for verdict in verdicts),
        "flagged": sum(verdict.flagged for verdict in verdicts),
        "findings": sorted(findings, key=lambda finding: -finding["size"]),
        "files": [asdict(verdict) for verdict in verdicts],
    }
    return _printed(whole)


def _printed(document: dict[str, Any]) -> str:
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
