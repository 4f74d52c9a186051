"""Results laid out as a picture again, by the geometry that they were read with."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import IO

import numpy as np

from pcacli.data.pixels.picture import Picture, Pixels, round_to, stretch
from pcacli.data.result import Result
from pcacli.errors import Note, PcaError, UsageError
from pcacli.formats.format import RowWriter, Target
from pcacli.formats.picture.encode import encode_picture
from pcacli.formats.picture.naming import TIFF_SUFFIXES
from pcacli.formats.picture.view import PictureGeometry


class Writer(RowWriter):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        if not isinstance(target.geometry, PictureGeometry):
            hint = "write a table, such as .csv"
            raise UsageError("these rows do not make a picture", hint, file=target.path)
        self._view = target.geometry.view
        self._original = target.geometry.original
        if target.are_scores and self._view.sample != "pixel":
            raise UsageError("scores make a picture only with --bands", "add --reconstruct, or write a table")

    def encode(self, result: Result) -> Pixels:
        if self.target.are_scores:
            return result.values.astype(np.float32)
        return round_to(result.values, np.dtype(self._view.dtype))

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[Pixels]) -> None:
        pixels = self._lay_out(np.concatenate(list(encoded)))
        picture = self._of_scores(pixels) if self.target.are_scores else self._like_original(pixels)
        stream.write(encode_picture(picture, self.target.path, self.target.notes))

    def _lay_out(self, rows: Pixels) -> Pixels:
        height, width, channels = self._view.shape
        if self.target.are_scores:
            channels = rows.shape[1]
        if self._view.sample == "row":
            height = len(rows)
        if rows.size != height * width * channels:
            hint = "write a table instead, or one picture for each row with --out-dir"
            raise PcaError(f"{rows.size:,} values do not make one {width}×{height} picture", hint)
        return rows.reshape(height, width, channels)

    def _like_original(self, pixels: Pixels) -> Picture:
        original = self._original
        if original is None:
            return Picture(pixels, self._view.colour).with_depth(self._view.depth)
        if original.holes is not None and self._view.sample != "pixel":
            if (np.isnan(pixels) & ~original.holes).any():
                hint = "add --missing mean or impute"
                raise PcaError("the picture's gaps would spread over whole rows", hint)
            pixels[original.holes] = np.nan
        return replace(original, pixels=pixels)

    def _of_scores(self, pixels: Pixels) -> Picture:
        channels = pixels.shape[2]
        dpi = self._original.dpi if self._original else None
        if self.target.path.lower().endswith(TIFF_SUFFIXES):
            return Picture(pixels, "grey" if channels == 1 else "bands", dpi=dpi)
        if channels not in (1, 3):
            hint = "write a .tif, or use -k 1 or -k 3"
            raise PcaError(f"this format cannot hold {channels} components", hint)
        text = "each component is stretched to 0..255; a .tif keeps the scores themselves"
        self.target.notes.append(Note(text))
        planes = [Picture(pixels[..., [at]], "grey") for at in range(channels)]
        levels = np.dstack([stretch(plane.pixels, plane.extent) for plane in planes])
        return Picture(levels, "grey" if channels == 1 else "rgb", dpi=dpi)
