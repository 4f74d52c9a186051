"""What a fit learns, and all that it takes to treat new data in the same way."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from pcacli.data.block import Block
from pcacli.data.cells.decimal_mark import Convention
from pcacli.data.dataset import Dataset
from pcacli.data.geometry import Geometry
from pcacli.data.source import Transposition
from pcacli.data.suspects.fill_codes import FillCode
from pcacli.data.vector import Vector
from pcacli.errors import PcaError, UsageError, counted
from pcacli.model.reading import Reading
from pcacli.options import FitOptions
from pcacli.pca import limits
from pcacli.pca.method import Rotate
from pcacli.pca.monitor import Monitor
from pcacli.pca.rotation import rotation_of
from pcacli.pca.solution import Solution
from pcacli.steps import TRANSFORMS
from pcacli.steps.gaps import GapStep
from pcacli.steps.plan import replace_gap_step
from pcacli.steps.step import Step
from pcacli.system.lazy import Lazy

if TYPE_CHECKING:
    from pcacli.gate.baseline import Baseline

_USUAL_SPREADS = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """A row of `inputs` goes through the `steps`, leaves them as `columns`, and is projected by `kept`."""

    # How its table was read.
    inputs: tuple[str, ...]  # the columns that new data must have
    labels: tuple[str, ...]
    ignored: tuple[str, ...]  # seen and dropped
    reading: Reading
    convention: Convention | None
    transposition: Transposition | None
    geometry: Geometry | None
    vector: Vector | None  # the column of lists that has all the inputs

    # How the rows were prepared.
    steps: tuple[Step, ...]
    columns: tuple[str, ...]
    weights: str | None  # the label that weighted them
    robust: bool

    # What was found.
    solution: Solution  # it may have more components than are in use
    k: int  # components in use
    rotate: Rotate | None  # how those are turned
    row_count: int  # read, whether or not they were used
    gap_share: float | None  # of their cells; a migrated model may not say
    baseline: Lazy[Baseline] | None  # for a fit that is to be kept

    @cached_property
    def kept(self) -> Solution:
        kept = self.solution.first(self.k)
        if self.rotate and not kept.rotation:
            return replace(kept, rotation=rotation_of(kept.loadings, self.rotate))
        return kept

    @property
    def transforms(self) -> tuple[str, ...]:
        return tuple(step.spelling for step in self.steps if step.name in TRANSFORMS)

    @property
    def gap_step(self) -> GapStep:
        return next(step for step in self.steps if isinstance(step, GapStep))

    def prepare(self, rows: Dataset) -> Dataset:
        """The rows as the solution takes them, whether they are to be projected, checked or plotted."""
        return rows.through(*(step.bound_to(rows) for step in self.steps))

    def accounts_for(self, code: FillCode) -> bool:
        """Whether it drops this value anyway, or knows it as a usual one, which a few new rows cannot."""
        if code.value in self.reading.fill_codes.get(code.column, ()):
            return True
        at = self._places_of_columns.get(code.column)
        if at is None or self.transforms:
            return False
        scaling = self.solution.scaling
        spread = scaling.scales[at] * scaling.variances[at] ** 0.5
        return bool(abs(code.value - scaling.centre[at]) <= _USUAL_SPREADS * spread)

    @cached_property
    def _places_of_columns(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.columns)}

    def undo(self, block: Block) -> Block:
        """Take reconstructed rows back through the steps, as far as those can be undone."""
        width = len(self.columns) - sum(self.solution.scaling.method.categories)
        numbers = block.with_values(block.values[:, :width])
        for step in reversed(self.steps):
            if step.cannot_undo:
                break
            numbers = step.undo(numbers)
        if width == len(self.columns):
            return numbers
        return block.with_values(np.hstack([numbers.values, block.values[:, width:]]))

    @property
    def last_irreversible_step(self) -> Step | None:
        """Reconstructed rows stay in its units."""
        return next((step for step in reversed(self.steps) if step.cannot_undo), None)

    @property
    def whole_geometry(self) -> Geometry | None:
        """The geometry, if none of its columns has been left out."""
        if self.geometry is None or self.geometry.width != len(self.columns):
            return None
        return self.geometry

    @property
    def rebuilt_geometry(self) -> Geometry | None:
        """The geometry, if reconstructed rows are whole and in their own units, so that they still fit it."""
        if self.transposition is not None or self.last_irreversible_step:
            return None
        return self.whole_geometry

    def with_options(self, options: FitOptions) -> Model:
        """With fewer components, or another way with gaps. No other option leaves the fit as it is."""
        model = self
        if options.components:
            if options.components > self.k:
                message = f"the model has only {counted(self.k, 'component')}"
                raise UsageError(message, "ask for fewer, or fit anew")
            model = replace(model, k=options.components)
        if options.missing:
            model = replace(model, steps=replace_gap_step(self.steps, options.missing, self.solution))
        return model

    def monitor(self, level: float, for_fitted_rows: bool) -> Monitor:
        """With limits for the rows that it was fitted on, or for new ones."""
        # A few pictures agree on some pixel by chance, and that makes it no rule for the next.
        watches_constants = self.geometry is None
        if self.baseline and not for_fitted_rows:
            baseline = self.baseline()
            watches_constants &= baseline.holds_constants(level)
            return Monitor(self.kept, *baseline.tails.limits(self.kept, level), watches_constants)
        scaling = self.solution.scaling
        if not for_fitted_rows:
            t2_limit = limits.t2_limit_for_new_rows(self.kept, level)
        elif scaling.freedom > self.k:
            t2_limit = limits.t2_limit_for_fitted_rows(self.kept, level)
        else:
            message = f"{scaling.count} rows are too few for a limit on {counted(self.k, 'component')}"
            raise PcaError(message, "add rows, or keep fewer components with -k")
        return Monitor(self.kept, t2_limit, limits.spe_limit(self.kept, level), watches_constants)
