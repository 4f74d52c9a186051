"""Read a TIFF with its bands and depth, which Pillow cannot hold."""

import logging
from typing import IO, Any

import numpy as np
import tifffile

from pcacli.errors import Note, PcaError
from pcacli.images.picture import ORIENTATION, Picture, Samples, assembled, require_size, rounded

_NO_DATA = 42113  # GDAL's tag
_PREMULTIPLIED = 1


def read_tiff(stream: IO[bytes]) -> Picture | None:
    """None for what Pillow reads better: single bits, small palettes and other colour spaces."""
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    with tifffile.TiffFile(stream, name="picture.tif") as file:
        page, notes = file.pages.first, list[Note]()
        photometric, depth = getattr(page.photometric, "name", ""), int(np.max(page.bitspersample))
        is_plain = photometric in ("MINISBLACK", "RGB") or (photometric, page.samplesperpixel) == (
            "SEPARATED",
            4,
        )
        if depth < 8 or (depth == 8 and not is_plain):
            return None
        samples = _without_no_data(_samples(list(file.pages), notes), page.tags.valueof(_NO_DATA), notes)
        if page.is_geotiff:
            notes.append(Note("its map coordinates are not copied"))
        if photometric == "PALETTE":
            samples, photometric = page.colormap.T[samples[..., 0]], "RGB"
        if photometric == "MINISWHITE" and samples.dtype.kind == "u":
            samples = (2**depth - 1) - samples
        has_alpha = len(page.extrasamples) == 1 and page.extrasamples[0] != 0
        if has_alpha and page.extrasamples[0] == _PREMULTIPLIED:
            opacity = samples[..., -1:] / (1 if samples.dtype.kind == "f" else 2**depth - 1)
            samples[..., :-1] = rounded(samples[..., :-1] / np.where(opacity > 0, opacity, 1), samples.dtype)
        channels = samples.shape[2] - has_alpha
        colour = {("RGB", 3): "rgb", ("SEPARATED", 4): "cmyk"}.get((photometric, channels), "bands")
        turn = page.tags.valueof(ORIENTATION)
        return assembled(
            samples, turn, "grey" if channels == 1 else colour, has_alpha, page.iccprofile, notes
        )


def _samples(pages: list[Any], notes: list[Note]) -> Samples:
    """The first page, or all of them where they are the bands of one picture."""
    first, full = pages[0], [page for page in pages if not page.is_reduced]
    if 0 < len(full) < len(pages):
        notes.append(Note(f"its {len(pages) - len(full)} reduced copies are not kept"))
    if len(full) > 1 and first.ndim == 2 and len({(page.shape, page.dtype) for page in full}) == 1:
        require_size(first.size * len(full))
        notes.append(Note(f"its {len(full)} pages are taken as bands"))
        return np.stack([page.asarray() for page in full], axis=-1)
    if len(full) > 1:
        notes.append(Note(f"only the first of its {len(full)} pages is used", warning=True))
    if first.imagedepth > 1:
        raise PcaError("this TIFF holds a volume, not a picture")
    require_size(first.size)
    return (
        np.moveaxis(first.asarray(), 0, -1) if first.axes.startswith("S") else np.atleast_3d(first.asarray())
    )


def _without_no_data(samples: Samples, mark: str | None, notes: list[Note]) -> Samples:
    """A mark such as -9999 would outweigh the whole picture, so it becomes NaN."""
    with np.errstate(over="ignore"):
        holes = samples == float(mark or "nan")
    if not holes.any():
        return samples
    notes.append(Note(f"its no-data value, {mark}, becomes NaN, so the samples are floats", warning=True))
    return np.where(holes, np.nan, samples.astype(np.result_type(samples.dtype, np.float32)))
