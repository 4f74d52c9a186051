"""What every step provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, ClassVar

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.options import FitOptions
from pcacli.pca.solution import Solution
from pcacli.system.validation import Validated, validate


@dataclass(frozen=True, eq=False)
class Step(Validated, ABC):
    """One stage in preparing rows. Its fields are what it has learned, and are saved under its name.

    Only `apply` must be written. A step that learns is a frozen dataclass too, and its fields are of JSON's
    types: `tuple[float, ...]`, and not an array.
    """

    name: ClassVar[str]  # as in STEPS
    mixes_columns: ClassVar[bool] = True  # whether a value's result depends on the others in its row
    cannot_undo: ClassVar[str] = ""  # if so, the note that goes with reconstructed rows

    @classmethod
    def learn(cls, rows: Dataset, options: FitOptions) -> Step:
        """From the rows as the steps before it leave them."""
        return cls()

    @abstractmethod
    def apply(self, block: Block) -> Block:
        """On any thread or machine. The block may have gaps, or no rows, and must stay as it is."""

    def undo(self, block: Block) -> Block:
        """For reconstructed rows."""
        return block

    def columns_after(self, columns: tuple[str, ...]) -> tuple[str, ...]:
        return columns

    def save(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def restore(cls, saved: dict[str, Any], solution: Solution) -> Step:
        """From what `save` gave, and the solution of the model that it is part of."""
        return validate(cls, saved)
