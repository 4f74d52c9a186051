"""Any picture's file to its pixels, upright and at full depth. What cannot be kept is said."""

import math
from dataclasses import replace

import numpy as np

from pcacli.compress.archive import MAGIC as ARCHIVE_MAGIC
from pcacli.data.pixels.picture import ALWAYS_DECODED, Picture, require_size, round_to
from pcacli.errors import Note, PcaError, decoding, naming_file
from pcacli.formats.picture.layers import Layer, geotiff_layer
from pcacli.formats.picture.naming import TIFF_MAGIC
from pcacli.formats.picture.pillow import read_with_pillow
from pcacli.formats.picture.sidecars import about_place_beside, no_data_beside
from pcacli.system.inputs import Input
from pcacli.system.memory import require_proportion

_LUMA = np.array([19595, 38470, 7471]) / 65536  # ITU-R 601, as Pillow weighs it


def decode_layer(input: Input, grey: bool) -> Layer:
    """Left in its file, where it can be read by windows."""
    layer = geotiff_layer(input) if input.start.startswith(TIFF_MAGIC) and not grey else None
    return layer or Layer.of(decode_picture(input, grey), input.name)


def decode_picture(input: Input, grey: bool = False) -> Picture:
    with naming_file(input.name):
        picture = _by_its_decoder(input)
        pixels = picture.pixels
        if pixels.dtype.kind not in "uif" or not pixels.size:
            raise PcaError(f"a picture of {pixels.size} {pixels.dtype} samples cannot be analysed")
        if pixels.dtype.kind == "f" and (np.abs(pixels) > np.float64(1e150)).any():
            raise PcaError("the picture holds infinite or enormous values", "replace them with NaN")
        return _to_grey(picture) if grey else picture


def _by_its_decoder(input: Input) -> Picture:
    is_tiff = input.start.startswith(TIFF_MAGIC)
    if is_tiff and (layer := geotiff_layer(input)):
        require_size(math.prod(layer.shape))
        require_proportion(math.prod(layer.shape) * layer.look.pixels.itemsize, input.size, ALWAYS_DECODED)
        return layer.whole()
    with input.seekable() as stream:
        if input.start.startswith(ARCHIVE_MAGIC):
            from pcacli.compress.archive.decode import decode

            return decode(stream.read())
        with decoding("the picture"):
            if is_tiff:
                from pcacli.formats.picture.tiff import read_tiff

                picture = read_tiff(stream, no_data_beside(input.path))
            else:
                picture = read_with_pillow(stream, [])
    return (
        picture
        if picture.place
        else replace(picture, notes=(*picture.notes, *about_place_beside(input.path)))
    )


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
    place = picture.place and replace(picture.place, about_bands="")
    return replace(
        picture, pixels=round_to(luma, dtype), colour="grey", profile=None, notes=notes, place=place
    )
