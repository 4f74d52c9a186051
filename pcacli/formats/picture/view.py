"""How a picture is laid out as rows, and what else it takes to put one together again."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from pcacli.data.pixels.picture import Colour, Picture, Shape
from pcacli.data.pixels.place import Place, no_data_value
from pcacli.formats.picture.layers import Layer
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
    no_data: str | None = None  # of a raster on a map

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
    original: Layer | None = None  # gives its transparency, colour profile and DPI
    place: Place | None = None

    @classmethod
    def of(cls, layer: Layer, sample: RowContent, grey: bool) -> PictureGeometry:
        look = layer.look
        no_data = look.place.no_data if look.place and look.place.dtype == look.pixels.dtype else None
        view = View(sample, layer.shape, look.pixels.dtype.name, look.colour, grey, look.bits, no_data)
        return cls(view, layer, look.place)

    @classmethod
    def of_scene(cls, layers: Sequence[Layer], grey: bool) -> PictureGeometry:
        """Of its pixels. Several files' bands keep their type and no-data value only if all share those."""
        first = cls.of(layers[0], "pixel", grey)
        if len(layers) == 1:
            return first
        dtype = np.result_type(*(layer.look.pixels.dtype for layer in layers))
        place = first.place and replace(first.place, about_bands="")
        marks = {(layer.look.place.dtype, layer.look.place.no_data) for layer in layers if layer.look.place}
        if place and len(marks) > 1:
            place = place.for_floats(np.result_type(dtype, np.float32).name)
        shape = (*layers[0].shape[:2], sum(layer.shape[2] for layer in layers))
        no_data = place.no_data if place and place.dtype == dtype else None
        return cls(View("pixel", shape, dtype.name, "bands", grey, 8 * dtype.itemsize, no_data), None, place)

    @classmethod
    def at_place_of(cls, scores: Layer, fitted: View) -> PictureGeometry:
        height, width, _ = scores.shape
        place = scores.look.place
        place = place and replace(place, dtype=fitted.dtype, no_data=fitted.no_data, about_bands="")
        if place and place.mark is None and np.dtype(place.dtype).kind == "f":
            place = place.for_floats(place.dtype)
        return cls(replace(fitted, shape=(height, width, fitted.shape[2])), None, place)

    @property
    def look(self) -> Picture:
        """What a rebuilt picture is like, but for its pixels."""
        if self.original:
            return self.original.look
        return Picture(np.zeros((1, 1, 1), self.view.dtype), self.view.colour).with_depth(self.view.depth)

    @property
    def has_no_data(self) -> bool:
        return self.place is not None and self.view.sample == "pixel"

    @property
    def width(self) -> int:
        return math.prod(self.view.row_shape)

    @property
    def suffix(self) -> str:
        return suffix_for(np.dtype(self.view.dtype), self.view.colour, self.place is not None)

    @property
    def shape_of_each_row(self) -> Shape | None:
        return self.view.shape if self.view.sample == "picture" else None

    def for_model(self) -> PictureGeometry:
        return replace(self, original=None, place=None)

    def save(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self.view).items() if key != "no_data" or value}

    @classmethod
    def restore(cls, saved: dict[str, Any]) -> PictureGeometry:
        view = validate(View, saved)
        if min(view.shape) < 1 or np.dtype(view.dtype).kind not in "uif":
            raise ValueError("'geometry' is not valid")
        no_data_value(view.no_data)  # it must be a number
        return cls(view)
