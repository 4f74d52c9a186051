"""What the commands make of each block of prepared rows."""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import replace

import numpy as np

from pcacli.data.block import Block, incomplete_rows
from pcacli.data.result import Result
from pcacli.data.tally import Tally
from pcacli.data.vector import Vector
from pcacli.errors import Note
from pcacli.model.model import Model
from pcacli.steps.unit import Unit

_LARGE = 1e10  # products in all the rows: about half a second


class Product(ABC):
    """Turns a block into the same rows of an output."""

    names: tuple[str, ...]  # of the output's columns, after the labels
    text_names: tuple[str, ...] = ()  # those of them that are not of numbers
    vector: Vector | None = None  # the column that its numbers go into, in a format that has lists
    are_scores = False
    takes_sparse = False  # whether it is spared dense blocks
    fits_geometry = False  # whether the output can be laid out as the input was

    def make(self, block: Block) -> tuple[Result, Tally]:
        tally = Tally.of(block)
        with np.errstate(over="ignore", invalid="ignore"):
            result = self._compute(block, tally)
        is_infinite = np.isinf(result.values)
        if is_infinite.any():
            row = int(is_infinite.any(axis=1).argmax())
            raise block.error("the result is too large to hold", "is it the right model?", row)
        if tally.incomplete:  # not every BLAS carries a NaN through a product with 0
            result.values[incomplete_rows(block.stored)] = np.nan
        return result, tally

    def for_float32(self) -> Product:
        """For an output that holds no more digits than that."""
        return self

    def notes(self, tally: Tally) -> list[Note]:
        return []

    @abstractmethod
    def _compute(self, block: Block, tally: Tally) -> Result: ...


class Scores(Product):
    """Each row's place on the kept components."""

    are_scores = True
    takes_sparse = True
    fits_geometry = True

    def __init__(self, model: Model, unit_length: bool = False) -> None:
        self.names = model.kept.score_names
        self.vector = model.vector
        self._solution = model.kept
        self._unit_length = unit_length
        self._may_be_rough = False

    def for_float32(self) -> Product:
        rough = copy(self)
        rough._may_be_rough = not self._solution.has_faint_component
        return rough

    def _compute(self, block: Block, tally: Tally) -> Result:
        solution = self._solution
        is_large = len(block) * solution.components.size > _LARGE * block.progress > 0
        is_rough = self._may_be_rough and is_large and block.stored.dtype == np.float32
        scores = solution.project_in_float32(block.stored) if is_rough else solution.project(block.stored)
        if self._unit_length:
            scores = Unit().apply(block.with_values(scores)).values
        return Result(block.labels, scores)


class Reconstructed(Product):
    """The rows that blocks of the leading `k` scores stand for."""

    def __init__(self, model: Model, k: int) -> None:
        self.names = model.columns
        self.fits_geometry = model.rebuilt_geometry is not None
        self.vector = model.vector if model.vector and model.vector.length == len(model.columns) else None
        self._model = model
        self._solution = model.kept.first(k)

    def _compute(self, block: Block, tally: Tally) -> Result:
        values = self._solution.reconstruct(block.values)
        rebuilt = self._model.undo(replace(block, stored=values, columns=self.names, gaps=None))
        return Result(block.labels, rebuilt.values)


class Denoised(Reconstructed):
    """Rows to their scores and back."""

    def __init__(self, model: Model) -> None:
        super().__init__(model, model.k)

    def _compute(self, block: Block, tally: Tally) -> Result:
        return super()._compute(block.with_values(self._solution.project(block.values)), tally)
