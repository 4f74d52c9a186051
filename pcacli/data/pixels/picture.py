"""A picture in memory, at its own depth."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pcacli.data.pixels.extent import Extent, extent_of, peak_of
from pcacli.data.pixels.resolution import Dpi
from pcacli.errors import Note, PcaError
from pcacli.pca.arrays import Mask, spans
from pcacli.system.memory import require_memory

Pixels = NDArray[Any]
Shape = tuple[int, int, int]  # height, width, channels
Colour = Literal["grey", "rgb", "cmyk", "bands"]

MOST_SAMPLES = 1 << 30  # a sample is one channel of one pixel
ALWAYS_DECODED = 256 << 20  # bytes, however small the file: masks and drawings pack very well
CHANNELS = {"grey": 1, "rgb": 3, "cmyk": 4}  # "bands" has any number

ORIENTATION = 274  # the tag, in EXIF and TIFF alike
_SIDEWAYS = (5, 6, 7, 8)
_UPSIDE_DOWN = (3, 4, 7, 8)
_MIRRORED = (2, 3, 6, 7)


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright, with its transparency apart from its colours."""

    pixels: Pixels  # (height, width, channels)
    colour: Colour
    alpha: Pixels | None = None  # (height, width); never analysed
    profile: bytes | None = None  # ICC
    dpi: Dpi | None = None
    notes: tuple[Note, ...] = ()
    depth: int | None = None  # where the samples use only 9 to 15 of their 16 bits

    @property
    def shape(self) -> Shape:
        height, width, channels = self.pixels.shape
        return height, width, channels

    @property
    def bits(self) -> int:
        return self.depth or 8 * self.pixels.itemsize

    @cached_property
    def holes(self) -> Mask | None:
        """Float samples that hold no value."""
        if self.pixels.dtype.kind != "f":
            return None
        holes = np.isnan(self.pixels)
        return holes if holes.any() else None

    @cached_property
    def solid(self) -> Pixels:
        """The pixels, with each hole at its channel's mean."""
        if self.holes is None:
            return self.pixels
        counts = np.maximum((~self.holes).sum(axis=(0, 1)), 1)
        means = np.nansum(self.pixels, axis=(0, 1), dtype=float) / counts
        return np.where(self.holes, means.astype(self.pixels.dtype), self.pixels)

    @cached_property
    def peak(self) -> float:
        """255 for 8 bits. Deeper pictures seldom fill their type, so theirs is their own range."""
        return 255.0 if self.pixels.itemsize == 1 else peak_of(self._values())

    @cached_property
    def extent(self) -> Extent:
        return extent_of(self._values())

    def widen(self, notes: list[Note]) -> Picture:
        """Onto all 16 bits. Left as they are, 10 bits would be nearly black in any file that is written."""
        if self.depth is None:
            return self
        notes.append(Note(f"its {self.depth}-bit samples are scaled to 16 bits"))
        white = 2**self.depth - 1
        alpha = None if self.alpha is None else to_16_bits(self.alpha, white)
        return replace(self, pixels=to_16_bits(self.pixels, white), alpha=alpha, depth=None)

    def with_depth(self, depth: int | None) -> Picture:
        """Bands are measurements, not for the eye, so they are never widened."""
        is_partial = depth is not None and 8 < depth < 16 and self.pixels.dtype == np.uint16
        return replace(self, depth=depth) if is_partial and self.colour != "bands" else self

    def as_rgb(self) -> Pixels:
        """CMYK by the plain formula; anything else as it is."""
        if self.colour != "cmyk":
            return self.pixels
        dtype = self.pixels.dtype
        white = 1.0 if dtype.kind == "f" else float(np.iinfo(dtype).max)
        light = white - self.pixels
        return round_to(light[..., :3] * light[..., 3:] / white, dtype)

    def psnr(self, other: Pixels) -> float:
        """Of other pixels against these, in dB; infinite when they are the same."""
        squares = 0.0
        count = 0
        for span in spans(len(other), other[0].size):
            errors = np.subtract(self.pixels[span], other[span], dtype=float).ravel() / self.peak
            if self.holes is not None:
                errors = errors[~self.holes[span].ravel()]
            squares += float(np.einsum("i,i", errors, errors))
            count += len(errors)
        return 10 * math.log10(count / squares) if squares else math.inf

    def _values(self) -> Pixels:
        if self.holes is None:
            return self.pixels
        return np.zeros(1) if self.holes.all() else self.pixels[~self.holes]


def assemble(
    pixels: Pixels,
    turn: Any,
    colour: Colour,
    has_alpha: bool,
    profile: bytes | None,
    dpi: Dpi | None,
    notes: list[Note],
) -> Picture:
    """From pixels as they are stored. `turn` is the EXIF orientation."""
    if turn in _SIDEWAYS:
        pixels = pixels.swapaxes(0, 1)
    if turn in _UPSIDE_DOWN:
        pixels = pixels[::-1]
    if turn in _MIRRORED:
        pixels = pixels[:, ::-1]
    native = pixels.dtype.newbyteorder("=")
    alpha = None
    if has_alpha:
        alpha = np.ascontiguousarray(pixels[..., -1], native)
        pixels = pixels[..., :-1]
    pixels = np.ascontiguousarray(pixels, native)
    return Picture(pixels, colour, alpha, profile, turn_dpi(dpi, turn), tuple(notes))


def turn_dpi(dpi: Dpi | None, turn: Any) -> Dpi | None:
    return (dpi[1], dpi[0]) if dpi and turn in _SIDEWAYS else dpi


def require_size(samples: int) -> None:
    hint = "cut it into parts"
    if samples > MOST_SAMPLES:
        raise PcaError(f"the picture has {samples:,} samples, past the limit of {MOST_SAMPLES:,}", hint)
    require_memory(16 * samples, "a picture this large", hint)


def round_to(values: NDArray[Any], dtype: np.dtype[Any]) -> Pixels:
    """Round, then clip: a cast alone would truncate and wrap."""
    if dtype.kind == "f":
        return values.clip(np.finfo(dtype).min, np.finfo(dtype).max).astype(dtype)
    whole = np.rint(values if dtype.itemsize < 4 else values.astype(float))
    if np.isnan(whole.min()):
        message = "some pixels are missing, and this depth cannot say so"
        raise PcaError(message, "fill them with --missing mean")
    return whole.clip(np.iinfo(dtype).min, np.iinfo(dtype).max, out=whole).astype(dtype)


def to_16_bits(pixels: Pixels, white: int) -> Pixels:
    levels = round_to(np.arange(white + 1) * (65535 / white), np.dtype(np.uint16))
    return levels[np.minimum(pixels, white)]


def stretch(pixels: Pixels, extent: Extent) -> Pixels:
    """Onto 0..255, for the eye."""
    levels = np.subtract(pixels, extent.low, dtype=float) * (255 / (extent.size or 1))
    return round_to(np.nan_to_num(levels), np.dtype(np.uint8))
