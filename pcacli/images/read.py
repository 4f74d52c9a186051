"""Read any picture upright and at full depth. What cannot be kept is said."""

from dataclasses import replace
from typing import IO, Any

import numpy as np
from PIL import Image, UnidentifiedImageError

from pcacli.errors import Note, PcaError, blaming, decoding
from pcacli.images.detect import ARCHIVE, TIFF
from pcacli.images.picture import ORIENTATION, Picture, Samples, assembled, require_size, rounded
from pcacli.system.inputs import Input

Image.MAX_IMAGE_PIXELS = None  # `require_size` is the limit
_AS_THEY_ARE = ("L", "LA", "RGB", "RGBA", "CMYK", "I", "F", "I;16", "I;16B", "I;16L", "I;16N")
_LUMA = np.array([19595, 38470, 7471]) / 65536  # ITU-R 601, as Pillow weighs it


def read_picture(input: Input, grey: bool = False) -> Picture:
    with blaming(input.name), input.seekable() as stream:
        if input.start.startswith(ARCHIVE):
            from pcacli.images.archive.decode import decode

            picture = decode(stream.read())
        else:
            with decoding("the picture"):
                picture = (input.start.startswith(TIFF) and _from_tiff(stream)) or _from_pillow(stream)
        if picture.samples.dtype.kind not in "uif" or not picture.samples.size:
            raise PcaError(
                f"a picture of {picture.samples.size} {picture.samples.dtype} samples cannot be analysed"
            )
        if picture.samples.dtype.kind == "f" and (np.abs(picture.samples) > np.float64(1e150)).any():
            raise PcaError("the picture holds infinite or enormous values", "replace them with NaN")
        return _grey(picture) if grey else picture


def _from_tiff(stream: IO[bytes]) -> Picture | None:
    from pcacli.images.tiff import read_tiff

    return read_tiff(stream)


def _from_pillow(stream: IO[bytes]) -> Picture:
    try:
        image = Image.open(stream)
    except UnidentifiedImageError as error:
        raise PcaError("this is not a picture in a format that pcacli knows") from error
    require_size(image.width * image.height * len(image.getbands()))
    pages, profile = getattr(image, "n_frames", 1), image.info.get("icc_profile")
    notes = [Note(f"only the first of its {pages} pages is used", warning=True)] * (pages > 1)
    if "gamma" in image.info and abs(image.info["gamma"] - 0.45455) > 0.01 and not profile:
        notes.append(Note(f"its gamma of {image.info['gamma']:g} is not copied", warning=True))
    if image.mode == "LAB":
        notes, profile = [*notes, Note("its Lab colours are converted to RGB")], None
    samples = _deep_samples(image, stream)
    if samples is None:
        samples = _samples(image)
    channels = samples.shape[2]
    colour = "cmyk" if image.mode == "CMYK" else "rgb" if channels > 2 else "grey"
    has_alpha = colour != "cmyk" and channels % 2 == 0
    # Pillow turns a TIFF as it loads it, and takes the tag away.
    return assembled(samples, image.getexif().get(ORIENTATION), colour, has_alpha, profile, notes)


def _samples(image: Image.Image) -> Samples:
    if image.mode not in _AS_THEY_ARE or "transparency" in image.info:
        is_grey = image.mode in ("1", "L", "La")
        image = image.convert(("L" if is_grey else "RGB") + "A" * image.has_transparency_data)
    samples = np.atleast_3d(np.asarray(image))
    return samples.astype(np.uint16) if image.mode == "I" and image.format == "PPM" else samples


def _deep_samples(image: Any, stream: IO[bytes]) -> Samples | None:
    """Pillow would silently cut deep colour to 8 bits, and misplace a shallow PNG's transparent grey."""
    tile = image.tile[0] if image.tile else None
    if (
        image.format == "PPM"
        and image.mode == "RGB"
        and tile
        and tile[0].startswith("ppm")
        and tile[3][1] > 255
    ):
        stream.seek(tile[2])
        content = stream.read()
        flat = np.frombuffer(content, ">u2") if tile[0] == "ppm" else np.array(content.split(), np.uint16)
        flat = rounded(flat * (65535 / tile[3][1]), np.dtype(np.uint16))  # as Pillow does for grey
        return flat[: image.width * image.height * 3].reshape(image.height, image.width, 3)
    is_keyed = "transparency" in image.info and image.mode != "P"
    is_odd_png = (
        image.format == "PNG" and tile and (is_keyed or (";16" in tile[3] and not image.mode.startswith("I")))
    )
    if not is_odd_png and image.format not in ("JPEG2000", "AVIF"):
        return None
    import imagecodecs

    stream.seek(0)
    decode = {"PNG": "png_decode", "JPEG2000": "jpeg2k_decode", "AVIF": "avif_decode"}[image.format]
    samples = np.atleast_3d(getattr(imagecodecs, decode)(stream.read()))
    return (samples[0] if samples.ndim > 3 else samples) if is_odd_png or samples.itemsize > 1 else None


def as_rgb(picture: Picture) -> Samples:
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
