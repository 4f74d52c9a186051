"""Several versions of a picture side by side, each with its caption."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pcacli.data.pixels.picture import Picture, round_to, stretch

_LEAST_SIDE = 256
_MOST_SIDE = 1024


def draw_sheet(panels: Sequence[tuple[Picture, str]]) -> Picture:
    """For the eye: 8-bit colour, on the first picture's scale of brightness."""
    original, _ = panels[0]
    longest = max(original.shape[:2])
    zoom = min(math.ceil(_LEAST_SIDE / longest), _MOST_SIDE / longest)
    height, width = (max(round(side * zoom), 1) for side in original.shape[:2])
    resample = Image.Resampling.NEAREST if zoom >= 1 else Image.Resampling.LANCZOS

    em = max(width // 28, 15)
    cell_width = max(width, 16 * em) + em
    cell_height = height + 4 * em
    across = len(panels) if len(panels) <= 3 else math.ceil(math.sqrt(len(panels)))
    down = math.ceil(len(panels) / across)
    page = Image.new("RGB", (across * cell_width + em, down * cell_height + em), "white")
    pen = ImageDraw.Draw(page)
    font = ImageFont.load_default(em)
    for number, (picture, caption) in enumerate(panels):
        row, column = divmod(number, across)
        left = em + column * cell_width
        top = em + row * cell_height
        page.paste(_for_the_eye(picture, original).resize((width, height), resample), (left, top))
        pen.multiline_text((left, top + height + em // 3), caption, "black", font)
    return Picture(np.asarray(page), "rgb")


def _for_the_eye(picture: Picture, original: Picture) -> Image.Image:
    pixels = picture.as_rgb()
    pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., [0, 0, 0]]
    if pixels.dtype != np.uint8:
        pixels = stretch(pixels, original.extent)
    if picture.alpha is not None and picture.alpha.dtype.kind == "u":
        opacity = picture.alpha[..., None] / np.iinfo(picture.alpha.dtype).max
        pixels = 255 - (255.0 - pixels) * opacity  # on white paper
    return Image.fromarray(round_to(pixels.astype(np.float32), np.dtype(np.uint8)))
