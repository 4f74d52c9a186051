"""A picture to a TIFF: whole, or a row of tiles at a time."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, Any

import numpy as np
import tifffile

from pcacli.data.pixels.picture import Picture, Pixels
from pcacli.formats.picture.geo_tags import tags_of
from pcacli.system.spool import using_temporary_space

TILE = 256
_LARGEST_PLAIN_FILE = 3_900_000_000  # its offsets have 32 bits


def write_tiff(stream: IO[bytes], windows: Iterable[Picture], height: int, is_packed: bool = True) -> None:
    """One window has all the rows; or else each has TILE of them."""
    if not stream.seekable():  # a TIFF's start points to what follows
        with tempfile.TemporaryFile() as file:
            with using_temporary_space():
                write_tiff(file, windows, height, is_packed)
            file.seek(0)
            shutil.copyfileobj(file, stream)
        return
    windows = iter(windows)
    first = next(windows)
    samples = first.samples
    _, width, count = samples.shape
    shape = (height, width, count) if count > 1 else (height, width)
    is_whole = len(samples) == height
    content = samples.reshape(shape) if is_whole else _tiles(first, windows, is_packed)
    samples = samples[:0].copy()  # so that the first window goes once it is written
    first = replace(first, pixels=first.pixels[:0].copy())
    tifffile.imwrite(
        tifffile.FileHandle(stream, name="picture.tif"),
        content,
        shape=shape,
        dtype=samples.dtype,
        tile=None if is_whole else (TILE, TILE),
        bigtiff=(height + TILE) * (width + TILE) * count * samples.itemsize > _LARGEST_PLAIN_FILE,
        photometric={"rgb": "rgb", "cmyk": "separated"}.get(first.colour, "minisblack"),
        planarconfig="contig" if count > 1 else None,
        extrasamples=_extra_samples(first),
        iccprofile=first.profile,
        resolution=first.dpi,
        compression="zlib" if is_packed else None,
        compressionargs=None if is_whole or not is_packed else {"level": 1},
        predictor=is_packed and samples.dtype.kind != "f" and samples.itemsize < 8,
        buffersize=16 << 20,
        extratags=tags_of(first.place) if first.place else (),
        metadata=None,
    )
    for _ in windows:  # whoever makes them may have something to do at the end
        pass


def _tiles(window: Picture | None, later: Iterator[Picture], is_packed: bool) -> Iterator[Pixels | bytes]:
    """Those that need no packing go as bytes: tifffile would write an array past the stream's own methods."""
    while window:
        samples = window.samples
        height, width, _ = samples.shape
        for left in range(0, width, TILE):
            tile = samples[:, left : left + TILE]
            if tile.shape[:2] != (TILE, TILE):
                tile = np.pad(tile, ((0, TILE - height), (0, TILE - tile.shape[1]), (0, 0)))
            yield np.ascontiguousarray(tile) if is_packed else tile.tobytes()
        del window, samples, tile
        window = next(later, None)


def _extra_samples(picture: Picture) -> list[Any] | None:
    if picture.alpha is None:
        return None
    further_bands = picture.shape[2] - 1 if picture.colour == "bands" else 0
    return [tifffile.EXTRASAMPLE.UNSPECIFIED] * further_bands + [tifffile.EXTRASAMPLE.UNASSALPHA]
