"""One file's bands as runs of pixels: a GeoTIFF by windows, and any other picture from memory."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from pcacli.data.pixels.picture import Picture, Pixels, Shape, in_runs
from pcacli.errors import PcaError, decoding, naming_file
from pcacli.formats.picture.no_data import holes_in, with_holes
from pcacli.formats.picture.sidecars import mask_beside, no_data_beside
from pcacli.system.inputs import Input


class Run(NamedTuple):
    """Some pixels in order, a row each, as their file has them."""

    pixels: Pixels
    alpha: Pixels | None = None
    mask: Pixels | None = None  # 0 where there is no data
    no_data: str | None = None

    def with_nan(self) -> Pixels:
        holes = holes_in(self.pixels, self.no_data)
        if self.mask is not None and not self.mask.all():
            holes = (self.mask == 0) | (False if holes is None else holes)
        return with_holes(self.pixels, holes)


@dataclass(frozen=True, eq=False)
class Layer:
    file: str
    shape: Shape
    look: Picture  # all that is known of it, though it may hold only one of its pixels
    runs: Callable[[int], Iterator[Run]]  # of so many pixels each
    is_in_memory: bool = False
    is_compressed: bool = False

    @classmethod
    def of(cls, picture: Picture, file: str) -> Layer:
        return cls(file, picture.shape, picture, partial(_runs_in_memory, picture), is_in_memory=True)

    def whole(self) -> Picture:
        height, width, _ = self.shape
        (run,) = self.runs(height * width)
        alpha = None if run.alpha is None else np.ascontiguousarray(run.alpha).reshape(height, width)
        return replace(
            self.look, pixels=np.ascontiguousarray(run.with_nan()).reshape(self.shape), alpha=alpha
        )


def _runs_in_memory(picture: Picture, size: int) -> Iterator[Run]:
    pixels = in_runs([picture.pixels.reshape(-1, picture.shape[2])], size)
    return (
        map(Run, pixels)
        if picture.alpha is None
        else map(Run, pixels, in_runs([picture.alpha.reshape(-1, 1)], size), strict=True)
    )


def geotiff_layer(input: Input) -> Layer | None:
    """None if it has no place on the map, or is of a kind that only a whole picture can be made of."""
    from pcacli.formats.picture.tiff import look_of

    with _opened(input) as raster:
        if raster is None:
            return None
        page = raster.page
        look = look_of(raster)
        if look.pixels.dtype.kind not in "uif":
            raise PcaError(f"a picture of {page.dtype} samples cannot be analysed")
        shape = page.imagelength, page.imagewidth, look.shape[2]
        return Layer(
            input.name, shape, look, partial(_runs_by_windows, input), is_compressed=page.compression != 1
        )


def _runs_by_windows(input: Input, size: int) -> Iterator[Run]:
    from pcacli.formats.picture.tiff_windows import windows_of

    with _opened(input) as raster:
        mark = raster.place.mark
        fill = 0 if mark is None or (math.isnan(mark) and raster.page.dtype.kind != "f") else mark
        masks = repeat(None) if raster.mask is None else in_runs(windows_of(raster.mask, 0), size)
        for samples, mask in zip(in_runs(windows_of(raster.page, fill), size), masks, strict=False):
            at = raster.alpha_at
            if at is None:
                yield Run(samples, None, mask, raster.place.no_data)
            else:
                yield Run(np.delete(samples, at, axis=1), samples[:, [at]], mask, raster.place.no_data)


@contextmanager
def _opened(input: Input) -> Iterator[Any]:
    from pcacli.formats.picture.tiff import open_tiff, plain_raster

    with naming_file(input.name), decoding("the picture"), ExitStack() as stack:

        def opened(own: Input) -> Any:
            return stack.enter_context(open_tiff(stack.enter_context(own.seekable())))

        mask = mask_beside(input.path)
        yield plain_raster(opened(input), opened(Input(mask)) if mask else None, no_data_beside(input.path))
