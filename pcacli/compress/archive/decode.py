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
    header, count = archive.header, len(archive.taps)

    def unpacked(strip: tuple[bytes, slice]) -> Levels:
        return entropy.unpack(strip[0], header.strip_shape(count, strip[1]))

    def plane(index: int) -> tiles.Plane:
        levels = np.concatenate([strip[index] for strip in strips], axis=2)
        result = rough_plane(levels, archive.step, archive.rotations[index], header)
        polish.apply(result, archive.taps[index], archive.step)
        return result

    strips = list(threaded(unpacked, zip(archive.strips, header.strips(), strict=True)))
    samples = archive.channels.samples(list(threaded(plane, range(count))), header.shape, header.dtype)
    return with_extras(samples, header, archive.extras)


def rough_plane(levels: Levels, step: float, rotations: basis.Rotations, header: Header) -> tiles.Plane:
    """A plane before its polish. The encoder judges its own work through this too."""
    coefficients = np.multiply(levels, np.float32(step), dtype=np.float32)
    basis.rotate(coefficients, rotations, back=True)
    return tiles.synthesised(coefficients, header.shape[0], header.shape[1])
