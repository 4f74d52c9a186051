"""Read any picture upright and at full depth. What cannot be kept is said."""

from dataclasses import replace
from typing import IO

import numpy as np

from pcacli.data.pixels.picture import Picture, Pixels, rounded
from pcacli.errors import Note, PcaError, decoding, naming_file
from pcacli.formats.picture.format import ARCHIVE, TIFF
from pcacli.formats.picture.pillow import read_with_pillow
from pcacli.system.inputs import Input

_LUMA = np.array([19595, 38470, 7471]) / 65536  # ITU-R 601, as Pillow weighs it


def read_picture(input: Input, grey: bool = False) -> Picture:
    with naming_file(input.name), input.seekable() as stream:
        picture = _decoded(input, stream)
        if picture.samples.dtype.kind not in "uif" or not picture.samples.size:
            raise PcaError(
                f"a picture of {picture.samples.size} {picture.samples.dtype} samples cannot be analysed"
            )
        if picture.samples.dtype.kind == "f" and (np.abs(picture.samples) > np.float64(1e150)).any():
            raise PcaError("the picture holds infinite or enormous values", "replace them with NaN")
        return _grey(picture) if grey else picture


def _decoded(input: Input, stream: IO[bytes]) -> Picture:
    if input.start.startswith(ARCHIVE):
        from pcacli.compress.archive.decode import decode

        return decode(stream.read())
    with decoding("the picture"):
        if input.start.startswith(TIFF):
            from pcacli.formats.picture.tiff import read_tiff

            return read_tiff(stream)
        return read_with_pillow(stream, [])


def as_rgb(picture: Picture) -> Pixels:
    """CMYK by the plain formula; anything else as it is."""
    if picture.colour != "cmyk":
        return picture.samples
    white = 1.0 if picture.samples.dtype.kind == "f" else float(np.iinfo(picture.samples.dtype).max)
    light = white - picture.samples
    return rounded(light[..., :3] * light[..., 3:] / white, picture.samples.dtype)


def _grey(picture: Picture) -> Picture:
    if picture.colour == "grey":
        return picture
    samples, dtype = as_rgb(picture), picture.samples.dtype
    weights = np.full(samples.shape[2], 1 / samples.shape[2]) if picture.colour == "bands" else _LUMA
    luma = np.einsum("ijk,k", samples, weights)[..., None]
    luma += 1e-6 * (dtype.kind != "f")  # halves round up
    notes = picture.notes + (Note("its colour profile does not apply to grey"),) * bool(picture.profile)
    return replace(picture, samples=rounded(luma, dtype), colour="grey", profile=None, notes=notes)
