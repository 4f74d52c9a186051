"""What every step provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, ClassVar

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.options import FitOptions
from pcacli.pca.method import Method
from pcacli.pca.solution import Solution
from pcacli.system.validation import Validated, validate


@dataclass(frozen=True, eq=False)
class Step(Validated, ABC):
    """One stage in preparing rows. Its fields are what it has learned, and are saved under its name.

    Only `apply` must be written. A step that learns is a frozen dataclass too, and its fields are of JSON's
    types: `tuple[float, ...]`, and not an array.
    """

    name: ClassVar[str]  # as in STEPS
    # Its fields, where --transform gives them and it learns nothing.
    arguments: ClassVar[tuple[str, ...]] = ()
    evens_totals: ClassVar[bool] = False  # whether a row's overall size is taken out
    mixes_columns: ClassVar[bool] = True  # whether a value's result depends on the others in its row
    keeps_zeros: ClassVar[bool] = False  # if so, `apply` takes sparse blocks too, and leaves them so
    cannot_undo: ClassVar[str] = ""  # if so, the note that goes with reconstructed rows

    @classmethod
    def learn(cls, rows: Dataset, options: FitOptions) -> Step:
        """From the rows as the steps before it leave them."""
        return cls()

    def bound_to(self, rows: Dataset) -> Step:
        """For a step that reads labels: with their places in these rows."""
        return self

    @property
    def level_counts(self) -> tuple[int, ...]:
        """Of the categories whose columns it adds."""
        return ()

    @property
    def spelling(self) -> str:
        return ":".join([self.name, *(f"{getattr(self, name):.12g}" for name in self.arguments)])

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


def with_categories(method: Method, steps: Iterable[object]) -> Method:
    counts = [step.level_counts for step in steps if isinstance(step, Step)]
    return method._replace(categories=sum(counts, ()))
