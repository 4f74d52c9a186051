"""From checked rows to a verdict, for the command and for Python alike."""

import math
from dataclasses import dataclass, field
from functools import cached_property, partial

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.data.names import positions
from pcacli.data.tally import Tally
from pcacli.errors import Note, PcaError, listing, place, row_name
from pcacli.gate.baseline import Baseline
from pcacli.gate.findings.comparison import Comparison
from pcacli.gate.findings.flagged import about_flagged, allowed_share, flagged_rows
from pcacli.gate.findings.whole_file import about_whole_file
from pcacli.gate.observed import FlaggedRow, Observed
from pcacli.gate.verdict import Finding, Verdict
from pcacli.model.model import Model
from pcacli.options import DEFAULT_TOLERANCE, CheckOptions
from pcacli.run.checked import Checked

_MOST_NAMED_ROWS = 3


@dataclass(frozen=True, eq=False)
class Check:
    """The caller takes the rows through `product`, counting them in `tally`. Then there is a verdict."""

    rows: Dataset
    model: Model
    options: CheckOptions
    for_fitted_rows: bool
    tally: Tally = field(default_factory=Tally)

    @cached_property
    def product(self) -> Checked:
        in_full = bool(self._baseline or self.options.plot)
        return Checked(self.model, self.options.level, self.for_fitted_rows, in_full)

    def count_rows(self) -> None:
        """For a caller that has no use for each row's result."""
        self.tally.add(self.rows.count(partial(_only_tally, self.product), "checking"))

    @cached_property
    def verdict(self) -> Verdict:
        checked = self._count_checked()
        findings = self._about_whole_file()
        findings += about_flagged(self._observed, checked, self.model.columns, self.options, self._baseline)
        model = self.model
        roles = self.rows.roles
        return Verdict(
            file=self.rows.source.name,
            passed=not findings,
            rows=self.tally.row_count,
            checked=checked,
            flagged=self._observed.causes.total(),
            findings=tuple(sorted(findings, key=lambda finding: -finding.size)),
            t2_limit=self.product.monitor.t2_limit,
            spe_limit=self.product.monitor.spe_limit,
            new_columns=self._unmatched(roles.own_labels, model.labels + model.ignored),
            absent_columns=self._unmatched(model.labels, roles.labels + roles.dropped),
        )

    def about_flagged_rows(self) -> str:
        """With the share allowed, where that alone decides."""
        baseline = self._baseline
        is_fixed = baseline is None or self.options.max_share is not None
        allowed = f"; {100 * allowed_share(self.options, baseline):g}% allowed" if is_fixed else ""
        return flagged_rows(self._observed, self.verdict.checked, self.model.columns, allowed)

    def worst_rows(self) -> str:
        return ", ".join(map(self._row_in_words, self._observed.worst[:_MOST_NAMED_ROWS]))

    def notes(self) -> list[Note]:
        notes = self.product.notes(self.tally)
        if new := self.verdict.new_columns:
            notes.append(
                Note(f"new since the fit, so carried and not checked: {listing(new, 12)}", warning=True)
            )
        if absent := self.verdict.absent_columns:
            notes.append(Note(f"carried in the fit, but absent here: {listing(absent, 12)}", warning=True))
        if not (self.for_fitted_rows or self._baseline):
            lack = "the model has no baseline, so only the share of flagged rows is tested"
            notes.append(Note(f"{lack}. Fit it again with --save-model to test the file as a whole"))
        return notes

    def plot(self, path: str) -> bytes:
        from pcacli.report.figures.distances import NamedRow, draw_distances

        observed = self._observed
        assert observed.sample
        monitor = self.product.monitor
        judged = monitor.judge_many(observed.sample.rows().usable())
        worst = [NamedRow(self._short_name(row), row.t2, row.spe) for row in observed.worst]
        return draw_distances(self.verdict, self.options.level, judged, worst, path)

    @property
    def _baseline(self) -> Baseline | None:
        return self.model.baseline() if self.model.baseline and not self.for_fitted_rows else None

    @property
    def _observed(self) -> Observed:
        assert isinstance(self.tally.gathered, Observed)
        return self.tally.gathered

    def _about_whole_file(self) -> list[Finding]:
        observed = self._observed
        baseline = self._baseline
        if not (baseline and observed.sample and observed.distinct):
            return []
        tolerance = self.options.tolerance
        comparison = Comparison(
            baseline=baseline,
            monitor=self.product.monitor,
            names=self.model.columns,
            transforms=self.model.transforms,
            tolerance=DEFAULT_TOLERANCE if tolerance is None else tolerance,
            tally=self.tally,
            sample=observed.sample.rows(),
            distinct=observed.distinct,
        )
        return about_whole_file(comparison)

    def _unmatched(self, names: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
        """Columns with no names of their own cannot be told apart, and a picture's label is its file."""
        if not self.rows.source.has_own_names or self.model.geometry:
            return ()
        return tuple(name for name, at in zip(names, positions(names, others), strict=True) if at is None)

    def _row_in_words(self, row: FlaggedRow) -> str:
        if not self._has_lines:
            return row_name(row.labels, "") or f"sample {row.line}"
        return place(row.file, row.line, row.file != self.rows.source.name) + row_name(row.labels)

    def _short_name(self, row: FlaggedRow) -> str:
        """By a label, if that tells the worst rows apart."""
        worst = self._observed.worst
        for at, label in enumerate(row.labels):
            if label and len({other.labels[at] for other in worst}) == len(worst):
                return label
        return self._row_in_words(row)

    @property
    def _has_lines(self) -> bool:
        return self.model.transposition is None and self.model.whole_geometry is None

    def _count_checked(self) -> int:
        """A gate must not pass on data that it could not look at. A filled gap looks like a healthy value."""
        tally = self.tally
        if not tally.row_count:
            raise PcaError("there are no rows to check")
        checked = tally.judged(self.model.gap_step.fills)
        is_mostly_lost = not checked or tally.is_mostly_incomplete(self.rows.source.has_no_data)
        if is_mostly_lost and not (checked and self._may_have_such_gaps()):
            raise PcaError(
                f"{tally.about_gaps(self.model.columns)}. Over half cannot be checked",
                "mend the file. If such gaps are usual, fit on data with them, and --missing mean or impute",
            )
        return checked

    def _may_have_such_gaps(self) -> bool:
        """Where the fitted rows had many. In a wide table, most healthy rows may have one."""
        tally = self.tally
        if baseline := self._baseline:
            return tally.incomplete / tally.row_count - baseline.incomplete / baseline.rows <= 0.5
        if not self.model.gap_step.fills:
            return False
        width = len(self.model.columns)
        share = tally.gap_share(width)
        usual = self.model.gap_share
        if usual is None:
            return share <= 0.5
        chance = 3 * math.sqrt(usual / (tally.row_count * width))
        return share <= 2 * usual + chance and 2 * (1 - share) >= 1 - usual


def _only_tally(product: Checked, block: Block) -> Tally:
    _, tally = product.make(block)
    return tally
