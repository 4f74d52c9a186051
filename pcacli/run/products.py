"""What the commands make of each block of rows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.source import Block
from pcacli.data.tally import Tally
from pcacli.errors import Note, PcaError, counted
from pcacli.formats.format import Output
from pcacli.model.model import Fit, Preparation, gap_guard
from pcacli.options import Transform
from pcacli.pca.monitor import Monitor
from pcacli.pca.rows import Floats
from pcacli.pca.solution import Solution, component_names
from pcacli.steps.snv import restored


@dataclass(frozen=True, eq=False)
class Product:
    names: tuple[str, ...]
    preparation: Preparation
    compute: Callable[[Floats, Tally], Output]
    are_scores: bool = False
    texts: tuple[str, ...] = ()  # the names that are not of numbers
    needs_values: bool = False  # whether a row of only gaps stays empty, however gaps are filled

    def notes(self, tally: Tally) -> list[Note]:
        if not (self.needs_values and self.preparation.fill and tally.empty):
            return []
        return [Note(f"{counted(tally.empty, 'row')} with no values at all cannot be checked", warning=True)]

    def make(self, block: Block) -> tuple[Output, Tally]:
        values, tally, incomplete = self.preparation.prepared(block)
        if self.needs_values and self.preparation.fill and tally.empty:
            values[np.isnan(self.preparation.picked(block.values)).all(axis=1)] = np.nan
        with np.errstate(over="ignore", invalid="ignore"):
            output = self.compute(values, tally)
        if np.isinf(output.values).any():
            line = int(block.lines[int(np.isinf(output.values).any(axis=1).argmax())])
            raise PcaError(
                "the result is too large to hold", "is it the right model?", file=block.file, line=line
            )
        if tally.incomplete and not self.preparation.fill:
            output.values[incomplete] = np.nan
        return output._replace(labels=block.labels), tally


def scores(fit: Fit, read: tuple[str, ...]) -> Product:
    return Product(
        component_names(fit.k), fit.preparation(read), partial(_scores, fit.model), are_scores=True
    )


def denoised(fit: Fit, read: tuple[str, ...]) -> Product:
    return Product(
        fit.recipe.columns, fit.preparation(read), partial(_denoised, fit.model, fit.recipe.transform)
    )


def originals(fit: Fit, read: tuple[str, ...]) -> Product:
    """From as many leading scores as were read."""
    model = fit.model.first(len(read))
    preparation = Preparation(read, guard=gap_guard(read, read) if fit.recipe.missing == "error" else None)
    return Product(fit.recipe.columns, preparation, partial(_originals, model, fit.recipe.transform))


def verdicts(fit: Fit, read: tuple[str, ...], monitor: Monitor) -> Product:
    compute = partial(_verdicts, monitor, arrow.strings(fit.recipe.columns))
    return Product(
        ("t2", "spe", "outlier", "cause"),
        fit.preparation(read),
        compute,
        texts=("outlier", "cause"),
        needs_values=True,
    )


def _scores(model: Solution, values: Floats, _: Tally) -> Output:
    return Output((), model.project(values))


def _originals(model: Solution, transform: Transform | None, values: Floats, _: Tally) -> Output:
    return Output((), restored(model.reconstruct(values), transform))


def _denoised(model: Solution, transform: Transform | None, values: Floats, tally: Tally) -> Output:
    return _originals(model, transform, model.project(values), tally)


def _verdicts(monitor: Monitor, columns: pa.Array, values: Floats, tally: Tally) -> Output:
    t2, spe, outlier, cause = monitor.judge(values)
    tally.causes = Counter(cause[outlier].tolist())
    judged = ~np.isnan(t2)
    further = arrow.from_numpy(outlier, judged), columns.take(arrow.from_numpy(cause, judged))
    return Output((), np.column_stack([t2, spe]), further)
