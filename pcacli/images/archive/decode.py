"""An archive back to a picture."""

from collections.abc import Iterable

import numpy as np

from pcacli.images.archive import basis, entropy, tiles
from pcacli.images.archive.container import Archive, from_bytes
from pcacli.images.archive.extras import with_extras
from pcacli.images.archive.quantise import Levels
from pcacli.images.picture import Picture, Samples
from pcacli.system.threads import threaded


def decode(data: bytes) -> Picture:
    archive = from_bytes(data)
    header, across = archive.header, tiles.count(archive.header.shape[1])

    def unpacked(strip: tuple[bytes, slice]) -> Levels:
        content, rows = strip
        return entropy.unpack(
            content, (len(archive.rotations), tiles.SIZE, tiles.SIZE, rows.stop - rows.start, across)
        )

    levels = np.concatenate(
        list(threaded(unpacked, zip(archive.strips, header.strips(), strict=True))), axis=3
    )
    with np.errstate(all="ignore"):
        return with_extras(rebuilt(archive, levels), header, archive.extras)


def rebuilt(archive: Archive, levels: Iterable[Levels]) -> Samples:
    """The samples that each plane's levels stand for. The encoder judges its work by this too."""
    height, width, _ = archive.header.shape
    planes = np.empty((len(archive.rotations), height, width), np.float32)
    for plane, own, rotations in zip(planes, levels, archive.rotations, strict=True):
        coefficients = np.multiply(own, np.float32(archive.step), dtype=np.float32)
        basis.rotate(coefficients, rotations, back=True)
        plane[...] = tiles.synthesised(coefficients, height, width)
    return archive.channels.samples(planes, archive.header.dtype)
