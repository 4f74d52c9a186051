"""A picture to an archive of a given quality or size."""

import math
from functools import cache

import numpy as np

from pcacli.errors import PcaError
from pcacli.images.archive import basis, entropy, extras, tiles
from pcacli.images.archive.channels import Channels
from pcacli.images.archive.container import MOST_CHANNELS, Archive, Header, to_bytes
from pcacli.images.archive.decode import rebuilt
from pcacli.images.archive.quantise import quantised, surroundings
from pcacli.images.archive.search import just_met
from pcacli.images.picture import Picture, require_size
from pcacli.system.threads import threaded

_COARSEST = 8.0  # steps are powers of two, in units of the picture's peak


def encode(picture: Picture, psnr: float, size: int | None = None) -> tuple[bytes, float]:
    """The archive and its PSNR: at least `psnr` or, where given, the best that fits into `size` bytes."""
    if picture.shape[2] > MOST_CHANNELS:
        raise PcaError(f"an archive holds at most {MOST_CHANNELS:,} bands")
    encoder = _Encoder(picture)
    step = encoder.step_for_psnr(psnr) if size is None else encoder.step_for_size(size)
    return encoder.packed(step), encoder.psnr(step)


class _Encoder:
    """Transforms once, then tries steps, each given as its base-2 logarithm."""

    def __init__(self, picture: Picture) -> None:
        height, width, count = picture.shape
        require_size(tiles.count(height) * tiles.count(width) * tiles.SIZE**2 * count)
        self._picture = picture
        channels = Channels.of(picture.solid, picture.peak)
        self._planes = list(threaded(tiles.analysed, channels.planes(picture.solid)))
        header = Header(picture.shape, picture.samples.dtype, picture.colour)
        self._archive = Archive(header, channels, 1.0, [], extras.packed(picture), [])
        largest = max((max(plane.max(), -plane.min()) for plane in self._planes), default=1.0)
        self._limits = math.log2(largest) - 21, _COARSEST  # levels must fit the entropy coder's tokens
        self.psnr, self.packed = cache(self._psnr), cache(self._packed)

    def step_for_psnr(self, wanted: float) -> float:
        self._learn(start := min(max(2.4 - wanted / 6.02, self._limits[0]), _COARSEST))
        step = just_met(lambda step: self.psnr(step) - wanted, start, -4.5, self._limits, close_enough=0.02)
        if step is None:
            raise PcaError(
                f"an archive of this picture reaches only {self.psnr(self._limits[0]):.1f} dB", "lower --psnr"
            )
        return step

    def step_for_size(self, size: int) -> float:
        sample = np.abs(np.concatenate([np.zeros(1), *(plane.ravel()[::37] for plane in self._planes)]))
        share = min(size * 8 / 6 / (37 * len(sample)), 0.9)  # a level that is not 0 takes about 6 bits
        self._learn(
            start := min(
                max(math.log2(1.6 * np.quantile(sample, 1 - share) or 1e-9), self._limits[0]), _COARSEST
            )
        )
        step = just_met(
            lambda step: math.log2(size / len(self.packed(step))), start, 0.9, self._limits, close_enough=0.02
        )
        if step is None:
            raise PcaError(
                f"the smallest archive of this picture has {len(self.packed(_COARSEST)):,} bytes",
                "raise --size",
            )
        if self.psnr(step) < math.inf:
            return step
        # More bytes than an exact copy needs would be wasted.
        coarser = just_met(
            lambda step: min(self.psnr(step) - 1e3, 1), step + 1, -1, (step, _COARSEST), close_enough=0
        )
        return coarser if coarser is not None and len(self.packed(coarser)) <= size else step

    def _learn(self, step: float) -> None:
        """Turn each plane's tiles to the basis that suits a step near this one."""
        for plane in self._planes:
            self._archive.rotations.append(rotations := basis.learned(plane, 2**step))
            basis.rotate(plane, rotations)
        self._energies = list(threaded(surroundings, self._planes))

    def _quantised(self, step: float) -> tuple[Archive, list[np.ndarray]]:
        """Planes with nothing left in them are not stored."""
        size = float(np.float32(2**step))
        levels = [
            quantised(plane, energy, size) for plane, energy in zip(self._planes, self._energies, strict=True)
        ]
        kept = [index for index, own in enumerate(levels) if own.any()]
        channels = self._archive.channels._replace(axes=self._archive.channels.axes[kept])
        rotations = [self._archive.rotations[index] for index in kept]
        return self._archive._replace(channels=channels, step=size, rotations=rotations), [
            levels[index] for index in kept
        ]

    def _psnr(self, step: float) -> float:
        return self._picture.psnr(rebuilt(*self._quantised(step)))

    def _packed(self, step: float) -> bytes:
        archive, levels = self._quantised(step)

        def strip(rows: slice) -> bytes:
            shape = (
                len(levels),
                tiles.SIZE,
                tiles.SIZE,
                rows.stop - rows.start,
                tiles.count(self._picture.shape[1]),
            )
            return entropy.pack(np.array([own[:, :, rows] for own in levels], np.int32).reshape(shape))

        return to_bytes(archive._replace(strips=list(threaded(strip, archive.header.strips()))))
