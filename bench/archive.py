"""The archive's size beside Pillow's codecs, at equal PSNR."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import tifffile
from PIL import Image

from bench.timing import heading, row
from pcacli.compress.archive import basis
from pcacli.compress.archive.decode import decode
from pcacli.compress.archive.encode import encode
from pcacli.data.pixels.picture import Picture

LEVELS = (30, 34, 38)
_QUALITIES = (1, 3, 6, 10, 15, 22, 30, 40, 50, 60, 70, 78, 85, 90, 94, 97, 100)
_CODECS: dict[str, list[dict[str, Any]]] = {
    "JPEG": [{"quality": quality, "optimize": True} for quality in _QUALITIES],
    "WebP": [{"quality": quality, "method": 6} for quality in _QUALITIES],
    "AVIF": [{"quality": quality} for quality in _QUALITIES[2:-2]],
    "JPEG2000": [
        {"quality_mode": "dB", "quality_layers": [db], "irreversible": True} for db in range(26, 44, 2)
    ],
}


def sizes(photos: list[Path], bands: Path | None) -> None:
    columns = [f"{kind} {level} dB" for kind in ("Grey", "Colour") for level in LEVELS]
    heading(f"Size over optimised JPEG's, geometric mean of {len(photos)} photos", "Format", *columns)
    sets = [[Image.open(photo).convert(mode) for photo in photos] for mode in ("L", "RGB")]

    def log_sizes(measure: Any) -> np.ndarray:
        return np.concatenate([np.log([measure(image) for image in images]).mean(axis=0) for images in sets])

    jpeg = log_sizes(lambda image: _by_pillow([image], "JPEG"))
    row(".pcai", *_ratios(log_sizes(_by_pcacli) - jpeg))
    with _fixed_basis():
        row(".pcai, cosine basis only", *_ratios(log_sizes(_by_pcacli) - jpeg))
    for codec in ("WebP", "AVIF"):
        row(codec, *_ratios(log_sizes(lambda image, codec=codec: _by_pillow([image], codec)) - jpeg))

    heading("Where PCA earns its place (bytes)", "Picture", "Format", *(f"{level} dB" for level in LEVELS))
    row("a made weave", ".pcai", *_bytes(_by_pcacli(_weave())))
    with _fixed_basis():
        row("a made weave", ".pcai, cosine basis only", *_bytes(_by_pcacli(_weave())))
    if bands:
        samples = tifffile.imread(bands)
        planes = [Image.fromarray(band) for band in samples.transpose(2, 0, 1)]
        row(bands.name, ".pcai", *_bytes(_by_pcacli(samples)))
        for codec in _CODECS:
            row(bands.name, f"{codec}, band by band", *_bytes(_by_pillow(planes, codec)))


def _by_pcacli(image: Any) -> list[int]:
    picture = Picture(np.atleast_3d(np.asarray(image)), "bands")
    archives = [encode(picture, level)[0] for level in LEVELS]
    assert all(
        picture.psnr(decode(archive).pixels) >= level for archive, level in zip(archives, LEVELS, strict=True)
    )
    return [len(archive) for archive in archives]


def _by_pillow(images: Sequence[Image.Image], codec: str) -> np.ndarray:
    """Interpolated between quality settings. Past the best one, its size stands, in the codec's favour."""
    curve = []
    for options in _CODECS[codec]:
        size, error = 0, 0.0
        for image in images:
            image.save(content := io.BytesIO(), codec, **options)
            size += len(content.getvalue())
            error += np.mean(
                (np.asarray(Image.open(content).convert(image.mode), float) - np.asarray(image)) ** 2
            )
        curve.append((10 * np.log10(255**2 * len(images) / max(error, 1e-9)), np.log(size)))
    return np.exp(np.interp(LEVELS, *np.transpose(sorted(curve))))


def _fixed_basis() -> Any:
    return patch.object(basis, "MOST_ROTATIONS", 0)


def _weave() -> np.ndarray:
    down, across = np.indices((512, 512))
    threads = 50 * np.sin(0.9 * across + 0.55 * down) + 30 * np.sin(0.4 * across - 1.3 * down)
    return (128 + threads + np.random.default_rng(0).normal(size=down.shape)).astype(np.uint8)


def _ratios(logs: np.ndarray) -> list[str]:
    return [f"{ratio:.3f}" for ratio in np.exp(logs)]


def _bytes(counts: Any) -> list[str]:
    return [f"{count:,.0f}" for count in counts]
