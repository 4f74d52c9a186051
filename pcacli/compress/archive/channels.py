"""PCA across a picture's channels or bands: the planes that come out share nothing, and most hold little."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcacli.compress.archive.tiles import Plane
from pcacli.data.pixels.picture import Pixels, rounded
from pcacli.options import FitOptions
from pcacli.pca.method import EVERYTHING
from pcacli.pca.moments import measure
from pcacli.pca.rows import Floats, Matrix, spans
from pcacli.pca.solve import solve

Planes = NDArray[np.float32]  # (planes, height, width)


class Channels(NamedTuple):
    mean: Floats
    axes: NDArray[np.float32]  # (planes, channels)
    unit: float  # planes are in this unit, so that float32 serves pictures of any range

    @classmethod
    def of(cls, samples: Pixels, unit: float) -> "Channels":
        pixels = Matrix(samples.reshape(-1, samples.shape[2]))
        moments = measure(pixels)
        model = solve(pixels, moments, FitOptions(scale="none", ddof=0), EVERYTHING)
        return cls(moments.mean, model.components.astype(np.float32), unit)

    def planes(self, samples: Pixels) -> Planes:
        height, width, channels = samples.shape
        pixels, planes = samples.reshape(-1, channels), np.empty((len(self.axes), height * width), np.float32)
        for span in spans(len(pixels), channels):
            planes[:, span] = (self.axes / np.float64(self.unit)) @ (pixels[span] - self.mean).T
        return planes.reshape(len(planes), height, width)

    def samples(self, planes: Sequence[Plane], shape: tuple[int, int, int], dtype: np.dtype[Any]) -> Pixels:
        samples, axes = np.empty(shape, dtype), self.axes * np.float64(self.unit)
        for span in spans(shape[0], shape[1] * shape[2]):
            parts = np.array([plane[span] for plane in planes], float).reshape(-1, *samples[span].shape[:2])
            channels = np.tensordot(axes, parts, (0, 0))
            channels += self.mean[:, None, None]
            samples[span] = rounded(channels, dtype).transpose(1, 2, 0)
        return samples
