"""A column of equally long lists, such as embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pcacli.system.validation import Validated

FloatType = Literal["float16", "float32", "float64"]


@dataclass(frozen=True)
class Vector(Validated):
    """It is analysed as the columns NAME.0, NAME.1, ..., and its scores go back as such a column."""

    name: str
    length: int
    dtype: FloatType  # of those scores
    fixed_size: bool = False  # whether the length is part of the column's type

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(f"{self.name}.{place}" for place in range(self.length))


def is_place_in(vector_name: str, column: str) -> bool:
    name, _, place = column.rpartition(".")
    return name == vector_name and place.isdecimal()


def vector_of(vectors: Sequence[Vector], columns: Sequence[str]) -> Vector | None:
    """The one that has all these columns."""
    return next((own for own in vectors if columns and set(own.columns).issuperset(columns)), None)
