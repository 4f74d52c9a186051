"""PNG or TIFF? Where no kind of file is asked for, it is PNG if that can hold the picture."""

import os
from typing import Any

TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
TIFF_SUFFIXES = (".tif", ".tiff")


def suffix_for(dtype: Any, colour: str, is_on_map: bool = False) -> str:
    fits_png = dtype in ("uint8", "uint16") and colour in ("grey", "rgb") and not is_on_map
    return "png" if fits_png else "tif"


def is_geotiff(path: str) -> bool:
    """For a picture that has not been read yet."""
    if not (path.lower().endswith(TIFF_SUFFIXES) and os.path.isfile(path)):
        return False
    import tifffile

    try:
        with tifffile.TiffFile(path) as file:
            return bool(file.is_geotiff)
    except Exception:  # reported when the file's turn comes
        return False


def likely_suffix(path: str) -> str:
    """For a picture that has not been read yet."""
    from PIL import Image

    if path.lower().endswith((*TIFF_SUFFIXES, ".pfm")):
        return "tif"
    if not os.path.isfile(path):  # a look at a pipe would use it up
        return "png"
    try:
        with Image.open(path) as image:
            return "tif" if image.mode == "CMYK" else "png"
    except Exception:  # reported when the file's turn comes
        return "png"
