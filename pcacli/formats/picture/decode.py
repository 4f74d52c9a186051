"""Any picture's file to its pixels, upright and at full depth. What cannot be kept is said."""

from dataclasses import replace
from typing import IO

import numpy as np

from pcacli.compress.archive import MAGIC as ARCHIVE_MAGIC
from pcacli.data.pixels.picture import Picture, round_to
from pcacli.errors import Note, PcaError, decoding, naming_file
from pcacli.formats.picture.naming import TIFF_MAGIC
from pcacli.formats.picture.pillow import read_with_pillow
from pcacli.system.inputs import Input

_LUMA = np.array([19595, 38470, 7471]) / 65536  # ITU-R 601, as Pillow weighs it


def decode_picture(input: Input, grey: bool = False) -> Picture:
    with naming_file(input.name), input.seekable() as stream:
        picture = _by_its_decoder(input.start, stream)
        pixels = picture.pixels
        if pixels.dtype.kind not in "uif" or not pixels.size:
            raise PcaError(f"a picture of {pixels.size} {pixels.dtype} samples cannot be analysed")
        if pixels.dtype.kind == "f" and (np.abs(pixels) > np.float64(1e150)).any():
            raise PcaError("the picture holds infinite or enormous values", "replace them with NaN")
        return _to_grey(picture) if grey else picture


def _by_its_decoder(start: bytes, stream: IO[bytes]) -> Picture:
    if start.startswith(ARCHIVE_MAGIC):
        from pcacli.compress.archive.decode import decode

        return decode(stream.read())
    with decoding("the picture"):
        if start.startswith(TIFF_MAGIC):
            from pcacli.formats.picture.tiff import read_tiff

            return read_tiff(stream)
        return read_with_pillow(stream, [])


def _to_grey(picture: Picture) -> Picture:
    if picture.colour == "grey":
        return picture
    dtype = picture.pixels.dtype
    channels = picture.shape[2]
    shares = np.full(channels, 1 / channels) if picture.colour == "bands" else _LUMA
    luma = np.einsum("ijk,k", picture.as_rgb(), shares)[..., None]
    if dtype.kind != "f":
        luma += 1e-6  # so that halves round up
    notes = picture.notes
    if picture.profile:
        notes += (Note("its colour profile does not apply to grey"),)
    return replace(picture, pixels=round_to(luma, dtype), colour="grey", profile=None, notes=notes)
