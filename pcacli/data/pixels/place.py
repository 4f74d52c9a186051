"""A raster's place on the map, and how its file marks pixels that have no data."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcacli.system.validation import Validated

type Numbers = tuple[float, ...]

_EPSG_KEYS = (3072, 2048)  # of a projected system, or else of a geographic one
_CITATIONS = (1026, 2049, 3073, 4097)
_BAND_SCALE = re.compile(r'role="scale"[^>]*>\s*([-+]?\d*\.?\d+(?:[eE][-+]?\d+)?)\s*<')
_USER_DEFINED = 32767
_PIXEL_IS_POINT = 1025, 2


@dataclass(frozen=True)
class Place(Validated):
    """GeoTIFF's tags, which are copied as they are. So any coordinate system is kept, and kept exactly."""

    dtype: str  # of the file's samples
    no_data: str | None = None
    pixel_scale: Numbers = ()
    tie_points: Numbers = ()
    transformation: Numbers = ()
    keys: tuple[int, ...] = ()
    key_numbers: Numbers = ()
    key_texts: str = ""
    rational_polynomials: Numbers = ()
    about_bands: str = ""  # GDAL's XML: their names, units, scales and offsets

    @property
    def mark(self) -> float | None:
        """The no-data value, if the samples' type can hold it."""
        mark = no_data_value(self.no_data)
        if mark is None or np.dtype(self.dtype).kind == "f":
            return mark
        limits = np.iinfo(self.dtype)
        return float(np.clip(round(mark), limits.min, limits.max)) if _is_near(mark, limits) else None

    def band_scales(self, bands: int) -> set[float]:
        """What its bands' samples are to be multiplied by."""
        declared = _BAND_SCALE.findall(self.about_bands)
        return set(map(float, declared)) | ({1.0} if len(declared) < bands else set())

    def for_floats(self, dtype: str) -> Place:
        return replace(self, dtype=dtype, no_data="nan")

    def with_marks(self, values: NDArray[Any], pixels: NDArray[Any]) -> NDArray[Any]:
        """Put the mark into `pixels` where `values` are NaN. One that equals it by chance steps aside."""
        mark = self.mark
        if mark is None or math.isnan(mark):
            return pixels
        if pixels.dtype.kind == "f":
            stored = pixels.dtype.type(np.clip(mark, np.finfo(pixels.dtype).min, np.finfo(pixels.dtype).max))
            beside = np.nextafter(stored, pixels.dtype.type(0 if mark else 1))
        else:
            stored = int(mark)
            beside = stored + 1 if stored <= 0 else stored - 1
        pixels[pixels == stored] = beside
        pixels[np.isnan(values)] = stored
        return pixels

    def difference(self, other: Place, shape: tuple[int, ...]) -> str | None:
        """What keeps two rasters of this size from lying on one grid."""
        if self._system() != other._system():
            return "another coordinate system"
        mine = self._corners(shape)
        theirs = other._corners(shape)
        pixel = np.ptp(mine, axis=0).max() / max(shape[:2])
        if mine.shape != theirs.shape or not np.allclose(mine, theirs, rtol=0, atol=pixel / 100):
            return "another place on the map"
        return None

    def _keys(self) -> dict[int, Any]:
        entries = (self.keys[at : at + 4] for at in range(4, len(self.keys) - 3, 4))
        return {
            key: self.key_numbers[value : value + count] if where else value
            for key, where, count, value in entries
            if key not in _CITATIONS
        }

    def _system(self) -> object:
        """Programs spell one out at different lengths, so its number is enough where it has one."""
        keys = self._keys()
        keys.pop(_PIXEL_IS_POINT[0], None)
        code = next((keys[key] for key in _EPSG_KEYS if key in keys), _USER_DEFINED)
        return keys if code == _USER_DEFINED else code

    def _corners(self, shape: tuple[int, ...]) -> NDArray[np.float64]:
        """On the map; or else the points that tie it there."""
        height, width, *_ = shape
        shift = 0.5 if _PIXEL_IS_POINT in self._keys().items() else 0
        corners = np.array([[0, 0], [width, 0], [0, height]]) - shift
        if len(self.transformation) == 16:
            matrix = np.reshape(self.transformation, (4, 4))
            return corners @ matrix[:2, :2].T + matrix[:2, 3]
        if len(self.tie_points) == 6 and len(self.pixel_scale) > 1:
            across, down, *_ = self.pixel_scale
            return (corners - self.tie_points[:2]) * [across, -down] + self.tie_points[3:5]
        return np.array([*self.tie_points, *self.rational_polynomials, 0.0])[:, None]


def no_data_value(tag: str | None) -> float | None:
    if not tag:
        return None
    return math.nan if "#" in tag else float(tag.replace(",", "."))  # -1.#QNAN is an old spelling of NaN


def _is_near(mark: float, limits: np.iinfo[Any]) -> bool:
    """A large mark is often printed in few digits."""
    return math.isfinite(mark) and limits.min * (1 + 1e-5) <= mark <= limits.max * (1 + 1e-5 * (mark > 1e5))
