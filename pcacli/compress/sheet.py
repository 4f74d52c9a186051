"""Several versions of a picture side by side, each with its caption."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pcacli.data.pixels.picture import Picture, rounded, stretched
from pcacli.formats.picture.decode import as_rgb

_LEAST_SIDE, _MOST_SIDE = 256, 1024


def sheet(panels: Sequence[tuple[Picture, str]]) -> Picture:
    """For the eye: 8-bit colour, on the first picture's scale of brightness."""
    original = panels[0][0]
    height, width, _ = original.shape
    longest = max(height, width)
    zoom = min(math.ceil(_LEAST_SIDE / longest), _MOST_SIDE / longest)
    size = max(round(width * zoom), 1), max(round(height * zoom), 1)
    em = max(size[0] // 28, 15)
    cell = max(size[0], 16 * em) + em, size[1] + 4 * em
    across = len(panels) if len(panels) <= 3 else math.ceil(math.sqrt(len(panels)))
    page = Image.new("RGB", (across * cell[0] + em, math.ceil(len(panels) / across) * cell[1] + em), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(em)
    for index, (picture, caption) in enumerate(panels):
        left, top = em + index % across * cell[0], em + index // across * cell[1]
        resample = Image.Resampling.NEAREST if zoom >= 1 else Image.Resampling.LANCZOS
        page.paste(_shown(picture, original).resize(size, resample), (left, top))
        pen.multiline_text((left, top + size[1] + em // 3), caption, "black", font)
    return Picture(np.asarray(page), "rgb")


def _shown(picture: Picture, original: Picture) -> Image.Image:
    samples = as_rgb(picture)
    samples = samples[..., :3] if samples.shape[2] >= 3 else samples[..., [0, 0, 0]]
    if samples.dtype != np.uint8:
        samples = stretched(samples, original.extent)
    if picture.alpha is not None and picture.alpha.dtype.kind == "u":
        samples = 255 - (255.0 - samples) * (picture.alpha[..., None] / np.iinfo(picture.alpha.dtype).max)
    return Image.fromarray(rounded(samples.astype(np.float32), np.dtype(np.uint8)))
