"""A picture in memory, at its own depth."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pcacli.data.pixels.extent import Extent, extent_of, peak_of
from pcacli.data.pixels.place import Place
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
    place: Place | None = None

    @property
    def shape(self) -> Shape:
        height, width, channels = self.pixels.shape
        return height, width, channels

    @property
    def samples(self) -> Pixels:
        """The pixels with any alpha, as a file has them."""
        return (
            self.pixels
            if self.alpha is None
            else np.dstack([self.pixels, self.alpha.astype(self.pixels.dtype)])
        )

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
        return (
            255.0
            if np.dtype(self.place.dtype if self.place else self.pixels.dtype).itemsize == 1
            else peak_of(self._values())
        )

    @cached_property
    def extent(self) -> Extent:
        return extent_of(self._values())

    def widen(self, notes: list[Note]) -> Picture:
        """Onto all 16 bits. Left as they are, 10 bits would be nearly black in any file that is written."""
        if self.depth is None or self.place:
            return self
        notes.append(Note(f"its {self.depth}-bit samples are scaled to 16 bits"))
        white = 2**self.depth - 1
        alpha = None if self.alpha is None else to_16_bits(self.alpha, white)
        return replace(self, pixels=to_16_bits(self.pixels, white), alpha=alpha, depth=None)

    def as_stored(self, hides_holes: bool = False) -> Picture:
        """A raster in its file's own type again, with its no-data value for NaN. Alpha `hides_holes` too."""
        place = self.place
        if place is None or self.pixels.dtype.kind != "f":
            return self
        dtype = np.dtype(place.dtype)
        has_no_nan = dtype.kind != "f" and (hides_holes or place.mark is not None)
        pixels = round_to(
            np.where(np.isnan(self.pixels), 0, self.pixels) if has_no_nan else self.pixels, dtype
        )
        return replace(self, pixels=place.with_marks(self.pixels, pixels))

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
            written = Picture(other[span], self.colour, place=self.place).as_stored().pixels
            errors = np.subtract(self.pixels[span], written, dtype=float).ravel() / self.peak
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


def unused_pages(count: int) -> list[Note]:
    return [Note(f"only the first of its {count} pages is used", warning=True)] if count > 1 else []


def require_size(samples: int) -> None:
    hint = "cut it into parts"
    if samples > MOST_SAMPLES:
        raise PcaError(f"the picture has {samples:,} samples, past the limit of {MOST_SAMPLES:,}", hint)
    require_memory(16 * samples, "a picture this large", hint)


def in_runs(parts: Iterable[Pixels], size: int) -> Iterator[Pixels]:
    """The same rows, so many at a time. The last run may be shorter."""
    held: list[Pixels] = []
    count = 0
    for part in parts:
        while count + len(part) >= size:
            held.append(part[: size - count])
            part = part[size - count :]
            held = held if len(held) == 1 else [np.concatenate(held)]
            count = 0
            yield held.pop()
        if len(part):
            held.append(part)
            count += len(part)
    if held:
        yield np.concatenate(held)


def round_to(values: NDArray[Any], dtype: np.dtype[Any]) -> Pixels:
    """Round, then clip: a cast alone would truncate and wrap."""
    if dtype.kind == "f":
        return values.clip(np.finfo(dtype).min, np.finfo(dtype).max).astype(dtype)
    whole = np.rint(values if dtype.itemsize < 4 else values.astype(float))
    if np.isnan(whole.min()):
        message = "some pixels are missing, and this depth cannot say so"
        raise PcaError(message, "fill them with --missing mean, or write floats with --dtype float32")
    return whole.clip(np.iinfo(dtype).min, np.iinfo(dtype).max, out=whole).astype(dtype)


def to_16_bits(pixels: Pixels, white: int) -> Pixels:
    levels = round_to(np.arange(white + 1) * (65535 / white), np.dtype(np.uint16))
    return levels[np.minimum(pixels, white)]


def stretch(pixels: Pixels, extent: Extent) -> Pixels:
    """Onto 0..255, for the eye."""
    levels = np.subtract(pixels, extent.low, dtype=float) * (255 / (extent.size or 1))
    return round_to(np.nan_to_num(levels), np.dtype(np.uint8))
