"""A picture in memory, at its own depth."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcacli.data.pixels.extent import Extent, extent_of, peak_of
from pcacli.data.pixels.resolution import Dpi
from pcacli.errors import Note, PcaError
from pcacli.pca.rows import Mask, spans
from pcacli.system.memory import require_memory

Pixels = NDArray[Any]
MOST_SAMPLES = 1 << 30
ALWAYS_DECODED = 256 << 20  # bytes, however small the file: masks and drawings pack very well
ORIENTATION = 274  # the tag, in EXIF and TIFF alike
_SIDEWAYS = (5, 6, 7, 8)
CHANNELS = {"grey": 1, "rgb": 3, "cmyk": 4}  # "bands" has any number


@dataclass(frozen=True, eq=False)
class Picture:
    samples: Pixels  # (height, width, channels)
    colour: str
    alpha: Pixels | None = None  # (height, width); never analysed
    profile: bytes | None = None  # ICC
    dpi: Dpi | None = None
    notes: tuple[Note, ...] = ()
    depth: int | None = None  # where the samples use only 9 to 15 of their 16 bits

    @property
    def shape(self) -> tuple[int, int, int]:
        height, width, channels = self.samples.shape
        return height, width, channels

    @cached_property
    def holes(self) -> Mask | None:
        """Float samples that hold no value."""
        holes = np.isnan(self.samples) if self.samples.dtype.kind == "f" else None
        return holes if holes is not None and holes.any() else None

    @cached_property
    def solid(self) -> Pixels:
        """The samples, with each hole at its channel's mean."""
        if self.holes is None:
            return self.samples
        counts = np.maximum((~self.holes).sum(axis=(0, 1)), 1)
        means = np.nansum(self.samples, axis=(0, 1), dtype=float) / counts
        return np.where(self.holes, means.astype(self.samples.dtype), self.samples)

    @cached_property
    def peak(self) -> float:
        """255 for 8 bits. Deeper pictures seldom fill their type, so theirs is their own range."""
        return 255.0 if self.samples.itemsize == 1 else peak_of(self._values())

    @cached_property
    def extent(self) -> Extent:
        return extent_of(self._values())

    def _values(self) -> Pixels:
        if self.holes is None:
            return self.samples
        return np.zeros(1) if self.holes.all() else self.samples[~self.holes]

    def widened(self, notes: list[Note]) -> "Picture":
        """Onto all 16 bits. Left as they are, 10 bits would be nearly black in any file that is written."""
        if self.depth is None:
            return self
        notes.append(Note(f"its {self.depth}-bit samples are scaled to 16 bits"))
        white = 2**self.depth - 1
        alpha = None if self.alpha is None else in_16_bits(self.alpha, white)
        return replace(self, samples=in_16_bits(self.samples, white), alpha=alpha, depth=None)

    def with_depth(self, depth: int | None) -> "Picture":
        """Bands are measurements, not for the eye, so they are never widened."""
        is_partial = depth and 8 < depth < 16 and self.samples.dtype == np.uint16 and self.colour != "bands"
        return replace(self, depth=depth) if is_partial else self

    def psnr(self, other: Pixels) -> float:
        """Of other samples against these, in dB; infinite when they are the same."""
        squares = 0.0
        for span in spans(len(other), other[0].size):
            errors = np.subtract(self.samples[span], other[span], dtype=float).ravel() / self.peak
            errors = errors if self.holes is None else errors[~self.holes[span].ravel()]
            squares += float(np.einsum("i,i", errors, errors))
        count = other.size - (0 if self.holes is None else int(self.holes.sum()))
        return 10 * math.log10(count / squares) if squares else math.inf


def require_size(samples: int) -> None:
    if samples > MOST_SAMPLES:
        raise PcaError(
            f"the picture has {samples:,} samples, past the limit of {MOST_SAMPLES:,}", "cut it into parts"
        )
    require_memory(16 * samples, "a picture this large", "cut it into parts")


def rounded(values: NDArray[Any], dtype: np.dtype[Any]) -> Pixels:
    """Round, then clip: a cast alone would truncate and wrap."""
    if dtype.kind == "f":
        return values.clip(np.finfo(dtype).min, np.finfo(dtype).max).astype(dtype)
    whole = np.rint(values if dtype.itemsize < 4 else values.astype(float))
    if np.isnan(whole.min()):
        raise PcaError(
            "some pixels are missing, and this depth cannot say so", "fill them with --missing mean"
        )
    return whole.clip(np.iinfo(dtype).min, np.iinfo(dtype).max, out=whole).astype(dtype)


def in_16_bits(samples: Pixels, white: int) -> Pixels:
    levels = rounded(np.arange(white + 1) * (65535 / white), np.dtype(np.uint16))
    return levels[np.minimum(samples, white)]


def stretched(samples: Pixels, extent: Extent) -> Pixels:
    """Onto 0..255, for the eye."""
    levels = np.subtract(samples, extent.low, dtype=float) * (255 / (extent.size or 1))
    return rounded(np.nan_to_num(levels), np.dtype(np.uint8))


def assembled(
    samples: Pixels,
    turn: Any,
    colour: str,
    has_alpha: bool,
    profile: bytes | None,
    dpi: Dpi | None,
    notes: list[Note],
) -> Picture:
    """Turned upright by its EXIF orientation, with its alpha set apart."""
    if turn in _SIDEWAYS:
        samples = samples.swapaxes(0, 1)
    samples = samples[:: -1 if turn in (3, 4, 7, 8) else 1, :: -1 if turn in (2, 3, 6, 7) else 1]
    native = samples.dtype.newbyteorder("=")
    alpha = np.ascontiguousarray(samples[..., -1], native) if has_alpha else None
    samples = np.ascontiguousarray(samples[..., :-1] if has_alpha else samples, native)
    return Picture(samples, colour, alpha, profile, turned(dpi, turn), tuple(notes))


def turned(dpi: Dpi | None, turn: Any) -> Dpi | None:
    return (dpi[1], dpi[0]) if dpi and turn in _SIDEWAYS else dpi
