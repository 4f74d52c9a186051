"""PCA across a picture's channels or bands: the planes that come out share nothing, and most hold little."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcacli.compress.archive.tiles import Plane
from pcacli.data.matrix import Matrix
from pcacli.data.pixels.picture import Pixels, Shape, round_to
from pcacli.pca.arrays import Floats, spans
from pcacli.pca.method import EVERYTHING, Method
from pcacli.pca.moments import measure
from pcacli.pca.solve import solve

Planes = NDArray[np.float32]  # (planes, height, width)


class Channels(NamedTuple):
    mean: Floats
    axes: NDArray[np.float32]  # (planes, channels)
    unit: float  # planes are in this unit, so that float32 serves pictures of any range

    @classmethod
    def of(cls, pixels: Pixels, unit: float) -> Channels:
        rows = Matrix(pixels.reshape(-1, pixels.shape[2]))
        moments = measure(rows)
        solution = solve(rows, moments, Method(scale="none", ddof=0), EVERYTHING)
        return cls(moments.mean, solution.components.astype(np.float32), unit)

    def to_planes(self, pixels: Pixels, numbers: list[int]) -> Planes:
        height, width, channels = pixels.shape
        rows = pixels.reshape(-1, channels)
        axes = self.axes[numbers] / np.float64(self.unit)
        planes = np.empty((len(axes), height * width), np.float32)
        for span in spans(len(rows), channels):
            planes[:, span] = axes @ (rows[span] - self.mean).T
        return planes.reshape(len(planes), height, width)

    def to_pixels(self, planes: Sequence[Plane], shape: Shape, dtype: np.dtype[Any]) -> Pixels:
        height, width, channels = shape
        axes = self.axes * np.float64(self.unit)
        pixels = np.empty(shape, dtype)
        for span in spans(height, width * channels):
            parts = np.array([plane[span] for plane in planes], float)
            parts = parts.reshape(len(planes), span.stop - span.start, width)  # even if there are no planes
            by_channel = np.tensordot(axes, parts, (0, 0))
            by_channel += self.mean[:, None, None]
            pixels[span] = round_to(by_channel, dtype).transpose(1, 2, 0)
        return pixels
