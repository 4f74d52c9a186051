"""Results laid out as a picture again, by the geometry that they were read with."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO

import numpy as np

from pcacli.data.pixels.picture import Picture, Pixels, in_runs, round_to
from pcacli.data.result import Result
from pcacli.errors import Note, PcaError, UsageError
from pcacli.formats.format import RowWriter, Target
from pcacli.formats.picture.encode import encode_picture
from pcacli.formats.picture.geo_tags import naming_bands
from pcacli.formats.picture.naming import TIFF_SUFFIXES
from pcacli.formats.picture.preview import preview
from pcacli.formats.picture.view import PictureGeometry

_WHOLE_PIXELS = 1 << 20  # a larger raster is written in tiles


class Writer(RowWriter):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        if not isinstance(target.geometry, PictureGeometry):
            hint = "write a table, such as .csv"
            raise UsageError("these rows do not make a picture", hint, file=target.path)
        self._geometry = target.geometry
        self._view = target.geometry.view
        if target.are_scores and self._view.sample != "pixel":
            raise UsageError("scores make a picture only with --bands", "add --reconstruct, or write a table")
        self._is_tiff = target.path.lower().endswith(TIFF_SUFFIXES)
        self._floats = target.dtype or ("float32" if target.are_scores else None)
        self._place = target.geometry.place
        if self._place and self._floats:
            self._place = self._place.for_floats(self._floats)

    def encode(self, result: Result) -> Pixels:
        if self._floats:
            return np.ascontiguousarray(result.values, self._floats)
        layer = self._geometry.original
        if self._place and self._view.sample == "pixel":
            has_alpha = layer is not None and layer.look.alpha is not None
            return Picture(result.values, "bands", place=self._place).as_stored(hides_holes=has_alpha).pixels
        return round_to(result.values, np.dtype(self._view.dtype))

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[Pixels]) -> None:
        height, width, _ = self._view.shape
        notes = self.target.notes
        if self._view.sample != "pixel":
            stream.write(
                encode_picture(self._of_rows(np.concatenate(list(encoded))), self.target.path, notes)
            )
            return
        pixels = _counted(encoded, height * width, f"{width}×{height}")
        if not self._is_tiff:
            picture = (
                self._preview(pixels)
                if self.target.are_scores
                else next(self._windows(pixels, height, names))
            )
            stream.write(encode_picture(picture, self.target.path, notes))
            return
        from pcacli.formats.picture.tiff_writer import TILE, write_tiff

        is_whole = height * width <= _WHOLE_PIXELS
        windows = self._windows(pixels, height if is_whole else TILE, names)
        # Floats hardly pack, and trying would take longer than all the rest.
        write_tiff(stream, windows, height, is_packed=is_whole or not self._floats)

    def _windows(self, pixels: Iterable[Pixels], rows: int, names: Sequence[str]) -> Iterator[Picture]:
        """Of so many rows each."""
        _, width, _ = self._view.shape
        layer = self._geometry.original
        look = self._geometry.look
        place = self._place
        runs = None
        if self.target.are_scores:
            scores = [name for name in names if name[:2] in ("PC", "RC")]
            look = Picture(look.pixels, "grey" if len(scores) == 1 else "bands", dpi=look.dpi)
            place = place and replace(place, about_bands=naming_bands(scores))
        elif layer and look.alpha is not None:
            runs = layer.runs(rows * width)
        notes = self.target.notes
        for run in in_runs(pixels, rows * width):
            alpha = next(runs).alpha if runs else None
            yield replace(
                look,
                pixels=run.reshape(-1, width, run.shape[1]),
                alpha=None if alpha is None else alpha.reshape(-1, width).astype(run.dtype),
                place=place,
                depth=None if self._floats else look.depth,
            ).widen(notes)
            notes = []
            del run

    def _preview(self, scores: Iterator[Pixels]) -> Picture:
        height, width, _ = self._view.shape
        levels = preview(map(_require_one_or_three, scores), height * width).reshape(height, width, -1)
        text = "each component is stretched between its 2nd and 98th percentiles; a .tif keeps the scores"
        self.target.notes.append(Note(text))
        place = self._place and replace(self._place, dtype="uint8", no_data=None)
        return Picture(
            levels, "grey" if levels.shape[2] == 1 else "rgb", dpi=self._geometry.look.dpi, place=place
        )

    def _of_rows(self, rows: Pixels) -> Picture:
        """Where each is a row of pixels, or the whole picture."""
        height, width, channels = self._view.shape
        if self._view.sample == "row":
            height = len(rows)
        if rows.size != height * width * channels:
            hint = "write a table instead, or one picture for each row with --out-dir"
            raise PcaError(f"{rows.size:,} values do not make one {width}×{height} picture", hint)
        pixels = rows.reshape(height, width, channels)
        look = self._geometry.look
        if look.holes is not None:
            if (np.isnan(pixels) & ~look.holes).any():
                hint = "add --missing mean or impute"
                raise PcaError("the picture's gaps would spread over whole rows", hint)
            pixels[look.holes] = np.nan
        return replace(look, pixels=pixels, place=self._place, depth=None if self._floats else look.depth)


def _counted(parts: Iterable[Pixels], wanted: int, size: str) -> Iterator[Pixels]:
    """The last comes only once it is known to be the last."""
    count = 0
    last = []
    for part in parts:
        count += len(part)
        if count < wanted:
            yield part
        elif count == wanted:
            last.append(part)
    if count != wanted:
        hint = "write a table instead, or one picture for each input with --out-dir"
        raise PcaError(f"{count:,} pixels do not make one {size} picture", hint)
    yield from last


def _require_one_or_three(scores: Pixels) -> Pixels:
    if scores.shape[1] not in (1, 3):
        raise PcaError(
            f"this format cannot hold {scores.shape[1]} components", "write a .tif, or use -k 1 or -k 3"
        )
    return scores
