"""How a picture is laid out as rows, and what else it takes to put one together again."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from pcacli.data.pixels.picture import Colour, Picture, Shape
from pcacli.formats.picture.naming import suffix_for
from pcacli.system.validation import Validated, validate

RowContent = Literal["row", "pixel", "picture"]


@dataclass(frozen=True)
class View(Validated):
    """What pictures must share to be rows of one table."""

    sample: RowContent  # what makes one row of the table
    shape: Shape
    dtype: str
    colour: Colour
    grey: bool  # whether colour was taken out first
    depth: int | None = None  # bits in use; a migrated model may not say

    @property
    def row_shape(self) -> tuple[int, ...]:
        height, width, channels = self.shape
        if self.sample == "pixel":
            return (channels,)
        if self.sample == "row":
            return width, channels
        return height, width, channels


@dataclass(frozen=True)
class PictureGeometry:
    """The `Geometry` of rows that came from pictures."""

    format: ClassVar[str] = "picture"

    view: View
    original: Picture | None = None  # gives its transparency, colour profile and DPI

    @property
    def width(self) -> int:
        return math.prod(self.view.row_shape)

    @property
    def suffix(self) -> str:
        return suffix_for(np.dtype(self.view.dtype), self.view.colour)

    @property
    def shape_of_each_row(self) -> Shape | None:
        return self.view.shape if self.view.sample == "picture" else None

    def for_model(self) -> PictureGeometry:
        return replace(self, original=None)

    def save(self) -> dict[str, Any]:
        return asdict(self.view)

    @classmethod
    def restore(cls, saved: dict[str, Any]) -> PictureGeometry:
        view = validate(View, saved)
        if min(view.shape) < 1 or np.dtype(view.dtype).kind not in "uif":
            raise ValueError("'geometry' is not valid")
        return cls(view)
