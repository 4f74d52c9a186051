"""Which of a TIFF's pages are the picture."""

import math
from typing import Any

import numpy as np

from pcacli.data.pixels.picture import ALWAYS_DECODED, Pixels, require_size, unused_pages
from pcacli.errors import Note, PcaError
from pcacli.system.memory import require_proportion


def full_pages(file: Any, notes: list[Note]) -> list[Any]:
    """Without thumbnails and the other reduced copies, which may well come first."""
    pages = list(file.pages)
    pages += [below for page in pages if page.is_reduced for below in page.pages or ()]
    pages = [page for page in pages if page.size]
    if not pages:
        raise PcaError("this TIFF holds no picture")
    largest = max(pages, key=lambda page: page.imagewidth * page.imagelength)
    full = [page for page in pages if not page.is_reduced] or [largest]
    if len(full) < len(pages):
        notes.append(Note(f"its {len(pages) - len(full)} reduced copies are not kept"))
    return sorted(full, key=lambda page: page.is_mask or _is_thumbnail(page, largest))


def pixels_of(file: Any, pages: list[Any], notes: list[Note]) -> Pixels:
    """The first page, or all of them where they are the bands of one picture."""
    first = pages[0]
    count = page_count(file, pages)
    if first.imagedepth > 1:
        raise PcaError("this TIFF holds a volume, not a picture")
    are_bands = count > 1 and first.ndim == 2 and len({(page.shape, page.dtype) for page in pages}) == 1
    size = first.size * count if are_bands else first.size
    require_size(size)
    unpacked = max(size, math.prod(first.chunks)) * first.dtype.itemsize
    require_proportion(unpacked, file.filehandle.size, ALWAYS_DECODED)
    if not are_bands:
        notes += unused_pages(count)
        pixels = first.asarray()
        return np.moveaxis(pixels, 0, -1) if first.axes.startswith("S") else np.atleast_3d(pixels)
    notes.append(Note(f"its {count} pages are taken as bands"))
    if count == len(pages):
        return np.stack([page.asarray() for page in pages], axis=-1)
    return np.moveaxis(file.series[0].asarray().reshape(count, *first.shape), 0, -1)


def page_count(file: Any, pages: list[Any]) -> int:
    """ImageJ and others may describe only the first page of a stack, with the rest straight after it."""
    first = pages[0]
    if len(pages) > 1 or not (first.is_imagej or first.is_shaped or first.is_stk):
        return len(pages)
    count = max(file.series[0].size // first.size, 1)
    promised = (file.imagej_metadata or {}).get("images", 1)
    if count * first.samplesperpixel < promised:
        raise PcaError(
            f"this stack should have {promised} pages, but is cut short", "copy it again from its source"
        )
    return count


def _is_thumbnail(page: Any, largest: Any) -> bool:
    """Not every program marks them."""
    return 4 * page.imagewidth <= largest.imagewidth and 4 * page.imagelength <= largest.imagelength
