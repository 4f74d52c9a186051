"""Find the samples that a TIFF's no-data tag stands for."""

import math

import numpy as np

from pcacli.data.pixels.picture import Pixels
from pcacli.data.pixels.place import no_data_value
from pcacli.pca.arrays import Mask


def holes_in(pixels: Pixels, tag: str | None) -> Mask | None:
    mark = no_data_value(tag)
    if mark is None or math.isnan(mark):
        return None
    with np.errstate(over="ignore"):
        holes = pixels == (int(mark) if pixels.dtype.kind != "f" and mark.is_integer() else mark)
        if not holes.any() and pixels.dtype.kind == "f":
            holes = pixels == np.float32(mark)  # the samples may have been float32 once
    if abs(mark) >= 1e5 and not holes.any():
        holes = pixels == _unrounded(mark, pixels)
    return holes if holes.any() else None


def with_holes(pixels: Pixels, holes: Mask | None) -> Pixels:
    """As NaN, since a mark such as -9999 would outweigh the whole picture."""
    if holes is None:
        return pixels
    floats = pixels.astype(np.result_type(pixels.dtype, np.float32))
    np.copyto(floats, np.nan, where=holes)
    return floats


def _unrounded(mark: float, pixels: Pixels) -> float:
    """A large mark is often printed in few digits, as -3.40282e+38. It stands for the extreme near it."""
    further_of_two = np.fmin if mark < 0 else np.fmax
    extreme = float(further_of_two.reduce(pixels, axis=None))
    are_both_enormous = abs(mark) > 1e30 and abs(extreme) > 1e30
    return extreme if are_both_enormous or math.isclose(extreme, mark, rel_tol=1e-5) else math.nan
