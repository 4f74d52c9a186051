"""A file beside a baseline: all that the tests look at."""

from dataclasses import dataclass
from functools import cached_property

from pcacli.data.sample import SampledRows
from pcacli.data.tally import Tally
from pcacli.gate.baseline import Baseline
from pcacli.gate.histograms import Histograms
from pcacli.gate.repeats import DistinctRows
from pcacli.pca.arrays import Floats
from pcacli.pca.monitor import Monitor


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    baseline: Baseline
    monitor: Monitor
    names: tuple[str, ...]
    transforms: tuple[str, ...]  # that the values have been through
    tolerance: float
    tally: Tally
    sample: SampledRows
    distinct: DistinctRows

    @cached_property
    def columns(self) -> Floats:
        return self.sample.columns()

    @cached_property
    def histograms(self) -> Histograms:
        """At the baseline's cuts."""
        return Histograms.of(self.columns, self.baseline.histograms.cuts)


def percent(share: float) -> str:
    """Never 0% or 100% for what is only nearly so."""
    if share in (0, 1) or 0.095 <= share < 0.995:
        return f"{share:.0%}"
    return f"{min(max(share, 0.001), 0.999):.1%}"
