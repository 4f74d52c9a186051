"""A model together with how its data was prepared, so that new data is prepared the same way."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from pcacli.core.impute import filled_with, imputed
from pcacli.core.model import Model
from pcacli.core.monitor import Monitor
from pcacli.core.rows import Floats, Indices
from pcacli.errors import PcaError
from pcacli.settings import Missing, Transform
from pcacli.tables.source import Block


@dataclass(frozen=True)
class View:
    """How pictures were laid out as a table."""

    sample: Literal["row", "pixel", "picture"]
    shape: tuple[int, int, int]
    dtype: str
    colour: str
    grey: bool

    @property
    def sample_shape(self) -> tuple[int, ...]:
        return self.shape[("picture", "row", "pixel").index(self.sample) :]

    @property
    def width(self) -> int:
        return math.prod(self.sample_shape)


@dataclass(frozen=True)
class Recipe:
    inputs: tuple[str, ...]  # the columns that are read
    columns: tuple[str, ...]  # those of them that are analysed
    labels: tuple[str, ...]
    ignored: tuple[str, ...]  # seen and dropped; new data need not have them
    na: tuple[str, ...]
    decimal: str | None
    transform: Transform | None
    missing: Missing
    transpose: dict[str, tuple[str, ...]] | None  # the label and exclude that came before it
    view: View | None

    @property
    def rebuilds_pictures(self) -> bool:
        """Whether reconstructed rows are whole pictures in their own units."""
        is_whole = self.view is not None and len(self.columns) == self.view.width
        return is_whole and self.transform != "snv" and self.transpose is None


@dataclass(frozen=True, eq=False)
class Preparation:
    """From a block as read and transformed to the rows that a model takes."""

    columns: tuple[str, ...]
    pick: Indices | None = None
    fill: Callable[[Floats], Floats] | None = None
    refuse_gaps: bool = False

    def picked(self, values: Floats) -> Floats:
        return values if self.pick is None else values.take(self.pick, axis=1)

    def filled(self, values: Floats) -> Floats:
        return values if self.fill is None else self.fill(values)

    def refuse_any_gap(self, block: Block) -> None:
        if self.refuse_gaps and (gaps := np.isnan(self.picked(block.values))).any():
            row, column = np.argwhere(gaps)[0]
            hint = "use --missing exclude, mean or impute"
            place = {"file": block.file, "column": self.columns[column]}
            raise PcaError("a value is missing", hint, line=int(block.lines[row]), **place)


@dataclass(frozen=True, eq=False)
class Fit:
    recipe: Recipe
    full: Model  # fills gaps, even where fewer components are asked for
    k: int
    means: Floats  # of the columns, whether or not they were centred
    rows: int  # read, whether or not they were used

    @cached_property
    def model(self) -> Model:
        return self.full if self.k == self.full.k else self.full.first(self.k)

    def monitor(self, level: float, training: bool) -> Monitor:
        # A few pictures agree on some pixel by chance, and that makes it no rule for the next.
        return replace(Monitor.of(self.model, level, training), watches_constants=self.recipe.view is None)

    def preparation(self, read: tuple[str, ...]) -> Preparation:
        """For blocks that hold the columns `read`."""
        recipe, pick = self.recipe, None
        if len(read) != len(recipe.columns):
            where = {name: index for index, name in enumerate(read)}
            pick = np.array([where[name] for name in recipe.columns])
        fills = {"mean": partial(filled_with, self.means), "impute": partial(imputed, self.full)}
        return Preparation(recipe.columns, pick, fills.get(recipe.missing), recipe.missing == "error")
