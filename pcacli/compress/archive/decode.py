"""An archive back to a picture."""

import numpy as np

from pcacli.compress.archive import basis, entropy, polish, tiles
from pcacli.compress.archive.container import Header, from_bytes
from pcacli.compress.archive.extras import with_extras
from pcacli.compress.archive.quantise import Levels
from pcacli.data.pixels.picture import Picture
from pcacli.system.threads import threaded


def decode(data: bytes) -> Picture:
    archive = from_bytes(data)
    header = archive.header
    plane_count = len(archive.taps)

    def unpack_strip(strip: tuple[bytes, slice]) -> Levels:
        content, rows = strip
        return entropy.unpack(content, header.strip_shape(plane_count, rows))

    strips = list(threaded(unpack_strip, zip(archive.strips, header.strips(), strict=True)))

    def decode_plane(number: int) -> tiles.Plane:
        levels = np.concatenate([strip[number] for strip in strips], axis=2)
        plane = rough_plane(levels, archive.step, archive.rotations[number], header)
        polish.apply(plane, archive.taps[number], archive.step)
        return plane

    planes = list(threaded(decode_plane, range(plane_count)))
    pixels = archive.channels.to_pixels(planes, header.shape, header.dtype)
    return with_extras(pixels, header, archive.extras)


def rough_plane(levels: Levels, step: float, rotations: basis.Rotations, header: Header) -> tiles.Plane:
    """A plane before its polish. The encoder judges its own work through this too."""
    coefficients = np.multiply(levels, np.float32(step), dtype=np.float32)
    basis.rotate_back(coefficients, rotations)
    return tiles.to_plane(coefficients, header.shape[0], header.shape[1])
