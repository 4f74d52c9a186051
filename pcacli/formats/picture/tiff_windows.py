"""A TIFF's page, read a few rows of pixels at a time."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from pcacli.data.pixels.picture import ALWAYS_DECODED, Pixels
from pcacli.pca.arrays import cut
from pcacli.system.memory import require_memory, require_proportion
from pcacli.system.threads import threaded

_WINDOW_BYTES = 4 << 20  # or one row of tiles, where that is more
_LERC = 34887
_TASK_BYTES = 1 << 20


def windows_of(page: Any, fill: float) -> Iterator[Pixels]:
    """Each has a row for each pixel. A tile that the file leaves out has the value `fill`."""
    planes, _, height, width, samples = page.shaped
    row_bytes = planes * width * samples * page.dtype.itemsize
    if page.is_final and not page.is_tiled and all(page.databytecounts):
        step = 1  # it may be one strip, but any of its rows can be read
        read = _read_rows
    else:
        step = min(page.tilelength or page.rowsperstrip, height)
        read = partial(_decode_rows, fill=fill)
    unpacked = step * max(row_bytes, row_bytes // width * page.tilewidth)
    require_proportion(unpacked, page.parent.filehandle.size, ALWAYS_DECODED)
    require_memory(3 * unpacked, "one strip of this raster", "save it in tiles")
    for rows in cut(height, step * max(_WINDOW_BYTES // (step * row_bytes), 1)):
        window = np.empty((rows.stop - rows.start, width, planes, samples), page.dtype)
        read(page, rows, window)
        yield window.reshape(-1, planes * samples)


def _read_rows(page: Any, rows: slice, window: Pixels) -> None:
    planes, _, height, width, samples = page.shaped
    file = page.parent.filehandle
    stored = np.dtype(page.parent.byteorder + page.dtype.char)
    for plane in range(planes):
        file.seek(page.dataoffsets[0] + (plane * height + rows.start) * width * samples * stored.itemsize)
        window[:, :, plane] = file.read_array(stored, len(window) * width * samples).reshape(
            -1, width, samples
        )


def _decode_rows(page: Any, rows: slice, window: Pixels, fill: float) -> None:
    planes, _, height, width, _ = page.shaped
    step = page.tilelength or page.rowsperstrip
    across = -(-width // (page.tilewidth or width))
    in_plane = -(-height // step) * across
    within = range(rows.start // step * across, -(-rows.stop // step) * across)
    numbers = [plane * in_plane + number for plane in range(planes) for number in within]
    decode = page.decode

    def put(segments: list[tuple[bytes | None, int]]) -> None:
        for content, number in segments:
            pixels, (plane, _, top, left, _), (_, down, wide, _) = decode(
                content, number, jpegtables=page.jpegtables
            )
            part = window[top - rows.start : top - rows.start + down, left : left + wide, plane]
            part[...] = fill if pixels is None else pixels[0, : part.shape[0], : part.shape[1]]
            if content and page.compression == _LERC and window.dtype.kind == "f":
                _blank_invalid(part, content)

    at_once = max(len(numbers) * _TASK_BYTES // window.nbytes, 1)
    groups = ([_segment(page, number) for number in numbers[span]] for span in cut(len(numbers), at_once))
    for _ in map(put, groups) if page.compression == 1 else threaded(put, groups):
        pass


def _blank_invalid(pixels: Pixels, content: bytes) -> None:
    """LERC keeps NaN as a mask of its own, which tifffile passes over."""
    from imagecodecs import lerc_decode

    _, is_valid = lerc_decode(content, masks=True)
    if is_valid is not None and is_valid.ndim == 3:  # one for each band
        pixels[~np.moveaxis(is_valid, 0, -1)[: len(pixels), : pixels.shape[1]]] = np.nan
    elif is_valid is not None:
        pixels[~is_valid[: len(pixels), : pixels.shape[1]]] = np.nan


def _segment(page: Any, number: int) -> tuple[bytes | None, int]:
    size = page.databytecounts[number]
    file = page.parent.filehandle
    if page.dataoffsets[number] + size > file.size:
        raise EOFError("it is cut short")
    file.seek(page.dataoffsets[number])
    return file.read(size) if size else None, number
