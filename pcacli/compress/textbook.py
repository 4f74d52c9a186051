"""A picture rebuilt from its leading components, as in textbooks: pixel rows or tiles make the table."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pcacli.data.matrix import Matrix
from pcacli.data.pixels.picture import Picture, Pixels, Shape, round_to
from pcacli.errors import PcaError
from pcacli.pca.arrays import Floats, Weights, joined
from pcacli.pca.method import EVERYTHING, Keep, Method
from pcacli.pca.moments import Moments, measure
from pcacli.pca.solution import Solution
from pcacli.pca.solve import solve


@dataclass(frozen=True, eq=False)
class Textbook:
    """A picture as a table, measured once and solved for as many components as are wanted."""

    picture: Picture
    patch: int | None  # a tile's side; None for pixel rows
    rows: Matrix
    moments: Moments

    @classmethod
    def of(cls, picture: Picture, patch: int | None) -> Textbook:
        height, width, _ = picture.shape
        if patch and patch > max(height, width, 64):
            message = f"tiles of {patch} pixels are larger than this {width}×{height} picture"
            raise PcaError(message, "use a smaller --patch")
        rows = Matrix(_to_tiles(picture.solid, patch) if patch else picture.solid.reshape(height, -1))
        return cls(picture, patch, rows, measure(rows))

    def solve(self, keep: Keep) -> Solution:
        ddof = 1 if self.moments.count > 1 else 0
        return solve(self.rows, self.moments, Method(scale="none", ddof=ddof), keep)

    def solve_for(self, psnr: float, judge: Callable[[Pixels], float]) -> Solution:
        """The fewest components that `judge` finds good enough, or all of them."""

        def is_enough(solution: Solution) -> bool:
            return judge(self.rebuild(solution)) >= psnr

        solution = self.solve(self._likely_enough(psnr))
        if not is_enough(solution):
            solution = self.solve(EVERYTHING)
            if not is_enough(solution):
                return solution

        # The answer is near the solution's own size, so step down from there before bisecting.
        enough = solution.k
        step = max(solution.k // 8, 1)
        while enough - step > 0 and is_enough(solution.first(enough - step)):
            enough -= step
            step *= 2
        least = max(enough - step + 1, min(enough, 1))
        fewest = bisect_left(range(enough), True, least, key=lambda k: is_enough(solution.first(k)))
        return solution.first(fewest)

    def rebuild(self, solution: Solution) -> Pixels:
        picture = self.picture

        def rebuild_rows(values: Floats, _: Weights) -> list[Pixels]:
            return [round_to(solution.reconstruct(solution.project(values)), picture.pixels.dtype)]

        blocks: list[Pixels] = self.rows.fold(rebuild_rows, joined)
        rows = np.concatenate(blocks)
        pixels = _from_tiles(rows, self.patch, picture.shape) if self.patch else rows.reshape(picture.shape)
        return pixels if picture.holes is None else np.where(picture.holes, picture.pixels, pixels)

    def stored_numbers(self, k: int) -> int:
        """Scores, components and the mean."""
        count, width = self.rows.values.shape
        return k * (count + width) + width

    def _likely_enough(self, psnr: float) -> Keep:
        variance = float(self.moments.squares.sum()) / self.rows.values.size
        if not variance:
            return Keep()
        allowed_error = self.picture.peak**2 * 10 ** (-psnr / 10)
        if self.picture.pixels.dtype.kind != "f":
            allowed_error -= 1 / 12  # what rounding to whole numbers adds
        return Keep(share=min(1 - 0.9 * allowed_error / variance, 1))


def _to_tiles(pixels: Pixels, size: int) -> Pixels:
    height, width, channels = pixels.shape
    padded = np.pad(pixels, ((0, -height % size), (0, -width % size), (0, 0)), "edge")
    bands_of_tiles = padded.reshape(len(padded) // size, size, -1, size * channels)
    return bands_of_tiles.swapaxes(1, 2).reshape(-1, size * size * channels)


def _from_tiles(rows: Pixels, size: int, shape: Shape) -> Pixels:
    height, width, channels = shape
    down = math.ceil(height / size)
    bands_of_tiles = rows.reshape(down, -1, size, size * channels).swapaxes(1, 2)
    return bands_of_tiles.reshape(down * size, -1, channels)[:height, :width]
