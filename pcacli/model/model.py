"""A model together with how its data was prepared, so that new data is prepared the same way."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from pcacli.data.cells.decimal_mark import Convention
from pcacli.data.source import Block
from pcacli.data.tally import Tally
from pcacli.errors import PcaError
from pcacli.options import Missing, Transform
from pcacli.pca.impute import filled_with, imputed
from pcacli.pca.monitor import Monitor
from pcacli.pca.rows import Floats, Indices, Mask
from pcacli.pca.solution import Solution


@dataclass(frozen=True)
class View:
    """How pictures were laid out as a table."""

    sample: Literal["row", "pixel", "picture"]
    shape: tuple[int, int, int]
    dtype: str
    colour: str
    grey: bool
    depth: int | None  # bits in use; a model file need not say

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
    grouped: tuple[str, ...]  # the columns that had thousands separators
    transform: Transform | None
    missing: Missing
    transpose: dict[str, tuple[str, ...]] | None  # the label and exclude that came before it
    view: View | None

    @property
    def convention(self) -> Convention | None:
        return Convention(self.decimal, self.grouped) if self.decimal else None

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
    guard: Callable[[Block], None] | None = None

    def picked(self, values: Floats) -> Floats:
        return values if self.pick is None else values.take(self.pick, axis=1)

    def prepared(self, block: Block) -> tuple[Floats, Tally, Mask]:
        """The rows, with their gaps as counted before any filling, and which rows had some."""
        if self.guard:
            self.guard(block)
        values = self.picked(block.values)
        tally, incomplete = Tally.of(values)
        if tally.incomplete and self.fill:
            values = self.fill(values)
        return values, tally, incomplete


def gap_guard(read: tuple[str, ...], needed: tuple[str, ...]) -> Callable[[Block], None]:
    """What --missing error does to blocks that hold the columns `read`."""
    return partial(_refuse_gaps, needed, _pick(read, needed))


def _refuse_gaps(names: tuple[str, ...], pick: Indices | None, block: Block) -> None:
    gaps = np.isnan(block.values if pick is None else block.values.take(pick, axis=1))
    if gaps.any():
        row, column = np.argwhere(gaps)[0]
        hint = "mend the file, or say what to do about gaps with --missing"
        line = int(block.lines[row])
        raise PcaError("a value is missing", hint, file=block.file, line=line, column=names[column])


def _pick(read: tuple[str, ...], wanted: tuple[str, ...]) -> Indices | None:
    if len(read) == len(wanted):
        return None
    where = {name: index for index, name in enumerate(read)}
    return np.array([where[name] for name in wanted])


@dataclass(frozen=True, eq=False)
class Fit:
    recipe: Recipe
    full: Solution  # fills gaps, even where fewer components are asked for
    k: int
    means: Floats  # of the columns, whether or not they were centred
    rows: int  # read, whether or not they were used
    gap_share: float | None  # of their cells; a model file need not say

    @cached_property
    def model(self) -> Solution:
        return self.full if self.k == self.full.k else self.full.first(self.k)

    def monitor(self, level: float, training: bool) -> Monitor:
        # A few pictures agree on some pixel by chance, and that makes it no rule for the next.
        return replace(Monitor.of(self.model, level, training), watches_constants=self.recipe.view is None)

    def preparation(self, read: tuple[str, ...]) -> Preparation:
        """For blocks that hold the columns `read`."""
        recipe = self.recipe
        fills = {"mean": partial(filled_with, self.means), "impute": partial(imputed, self.full)}
        guard = gap_guard(read, recipe.inputs) if recipe.missing == "error" else None
        return Preparation(recipe.columns, _pick(read, recipe.columns), fills.get(recipe.missing), guard)
