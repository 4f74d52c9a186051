"""A picture rebuilt from its leading components, with pixel rows or square tiles as the samples."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pcacli.data.pixels.picture import Picture, Pixels, rounded
from pcacli.errors import PcaError
from pcacli.options import FitOptions
from pcacli.pca.method import EVERYTHING, Keep
from pcacli.pca.moments import Moments, measure
from pcacli.pca.rows import Matrix, joined
from pcacli.pca.solution import Solution
from pcacli.pca.solve import solve


@dataclass(frozen=True, eq=False)
class Textbook:
    picture: Picture
    patch: int | None
    rows: Matrix
    moments: Moments

    @classmethod
    def of(cls, picture: Picture, patch: int | None) -> "Textbook":
        height, width, _ = picture.shape
        if patch and patch > max(height, width, 64):
            raise PcaError(
                f"tiles of {patch} pixels are larger than this {width}×{height} picture",
                "use a smaller --patch",
            )
        rows = Matrix(_tiles(picture.solid, patch) if patch else picture.solid.reshape(height, -1))
        return cls(picture, patch, rows, measure(rows))

    def fit(self, keep: Keep) -> Solution:
        return solve(
            self.rows, self.moments, FitOptions(scale="none", ddof=int(self.moments.count > 1)), keep
        )

    def fit_for(self, psnr: float, judge: Callable[[Pixels], float]) -> Solution:
        """The fewest components that `judge` finds good enough, or all of them."""
        allowed = self.picture.peak**2 * 10 ** (-psnr / 10)
        allowed -= (self.picture.samples.dtype.kind != "f") / 12  # what rounding to whole numbers adds
        total = float(self.moments.squares.sum()) / self.rows.values.size
        for keep in (Keep(share=min(1 - 0.9 * allowed / total, 1)) if total else Keep(), EVERYTHING):
            if judge(self.rebuilt(model := self.fit(keep))) >= psnr:
                break
        else:
            return model

        def is_enough(k: int) -> bool:
            return judge(self.rebuilt(model.first(k))) >= psnr

        # The answer is near the model's own size, so step down from there before bisecting.
        high, step = model.k, max(model.k // 8, 1)
        while high - step > 0 and is_enough(high - step):
            high, step = high - step, 2 * step
        return model.first(bisect_left(range(high), True, max(high - step + 1, min(high, 1)), key=is_enough))

    def rebuilt(self, model: Solution) -> Pixels:
        picture = self.picture
        blocks = self.rows.fold(
            lambda rows: [rounded(model.reconstruct(model.project(rows)), picture.samples.dtype)], joined
        )
        rows = np.concatenate(blocks)
        samples = _untiled(rows, self.patch, picture.shape) if self.patch else rows.reshape(picture.shape)
        return samples if picture.holes is None else np.where(picture.holes, picture.samples, samples)

    def stored_numbers(self, k: int) -> int:
        """Scores, components and the mean."""
        count, width = self.rows.values.shape
        return k * (count + width) + width


def _tiles(samples: Pixels, size: int) -> Pixels:
    height, width, channels = samples.shape
    padded = np.pad(samples, ((0, -height % size), (0, -width % size), (0, 0)), "edge")
    return (
        padded.reshape(len(padded) // size, size, -1, size * channels)
        .swapaxes(1, 2)
        .reshape(-1, size * size * channels)
    )


def _untiled(rows: Pixels, size: int, shape: tuple[int, int, int]) -> Pixels:
    height, width, channels = shape
    down = -(-height // size)
    padded = rows.reshape(down, -1, size, size * channels).swapaxes(1, 2).reshape(down * size, -1, channels)
    return padded[:height, :width]
