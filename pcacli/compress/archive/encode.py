"""A picture to an archive of a given quality or size."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from pcacli.compress.archive import basis, entropy, extras, polish, tiles
from pcacli.compress.archive.channels import Channels
from pcacli.compress.archive.container import MOST_CHANNELS, Archive, Header, to_bytes
from pcacli.compress.archive.decode import rough_plane
from pcacli.compress.archive.quantise import Levels, quantised, surroundings
from pcacli.compress.archive.search import just_met
from pcacli.data.pixels.picture import Picture, require_size
from pcacli.errors import PcaError
from pcacli.system.threads import threaded

_COARSEST = 8.0
_OTHER_MACHINES = 1e-3  # dB; they may round a few samples the other way
_BITS_FOR_A_LEVEL = 6  # roughly, for one that is not 0


def encode(picture: Picture, psnr: float, size: int | None = None) -> tuple[bytes, float]:
    """The archive and its PSNR: at least `psnr` or, where given, the best that fits into `size` bytes."""
    if picture.shape[2] > MOST_CHANNELS:
        raise PcaError(f"an archive holds at most {MOST_CHANNELS:,} bands")
    encoder = _Encoder(picture)
    return encoder.finished(encoder.for_psnr(psnr) if size is None else encoder.for_size(size))


class _Plane(NamedTuple):
    original: tiles.Plane
    rotations: basis.Rotations
    coefficients: tiles.Coefficients
    energy: tiles.Coefficients

    def levels(self, coarseness: float) -> Levels:
        return quantised(self.coefficients, self.energy, _step(coarseness))


def _step(coarseness: float) -> float:
    """In units of the picture's peak, and just as the archive will store it."""
    return float(np.float32(2**coarseness))


class _Encoder:
    """Transforms once, then tries one coarseness after another."""

    def __init__(self, picture: Picture) -> None:
        self._picture, self._header = picture, Header(picture.shape, picture.samples.dtype, picture.colour)
        require_size(self._header.coefficients)
        self._channels, self._extras = Channels.of(picture.solid, picture.peak), extras.packed(picture)
        self._originals = self._channels.planes(picture.solid)
        self._cosines = list(threaded(tiles.analysed, self._originals))
        largest = max((max(plane.max(), -plane.min()) for plane in self._cosines), default=1.0)
        self._limits = math.log2(largest) - 21, _COARSEST  # levels must fit the entropy coder's tokens
        self._judged, self._packed = cache(self._judge), cache(self._pack)

    def for_psnr(self, wanted: float) -> float:
        wanted += _OTHER_MACHINES
        start = self._learn(2.4 - wanted / 6.02)  # each halving of the step gains at most 6 dB
        found = just_met(lambda x: self._judged(x)[0] - wanted, start, -4.5, self._limits, close_enough=0.03)
        if found is None:
            best = self._judged(self._limits[0])[0]
            raise PcaError(f"an archive of this picture reaches only {best:.1f} dB", "lower --psnr")
        return found

    def for_size(self, size: int) -> float:
        sample = np.abs(np.concatenate([[1e-9], *(plane.ravel()[::37] for plane in self._cosines)]))
        share = min(8 * size / _BITS_FOR_A_LEVEL / (37 * len(sample)), 0.9)
        start = self._learn(math.log2(1.6 * np.quantile(sample, 1 - share) + 1e-9))
        found = just_met(
            lambda x: math.log2(size / self._size(x)), start, 0.9, self._limits, close_enough=0.02
        )
        if found is None:
            raise PcaError(
                f"the smallest archive of this picture has {self._size(_COARSEST):,} bytes", "raise --size"
            )
        if self._judged(found)[0] < math.inf:
            return found
        # Bytes beyond those of an exact copy would be wasted.
        exact = just_met(
            lambda x: 1 if self._judged(x)[0] == math.inf else -1, found, -1, (found, _COARSEST), 0
        )
        return exact if exact is not None and self._size(exact) <= size else found

    def finished(self, coarseness: float) -> tuple[bytes, float]:
        (psnr, taps), (archive, kept) = self._judged(coarseness), self._packed(coarseness)
        return to_bytes(archive._replace(taps=[taps[index] for index in kept])), psnr

    def _learn(self, guess: float) -> float:
        """Turn each plane's tiles to the basis that suits about this coarseness."""
        coarseness = min(max(guess, self._limits[0]), _COARSEST)

        def learned(index: int) -> _Plane:
            coefficients = self._cosines[index]
            basis.rotate(coefficients, rotations := basis.learned(coefficients, _step(coarseness)))
            return _Plane(self._originals[index], rotations, coefficients, surroundings(coefficients))

        self._planes = list(threaded(learned, range(len(self._cosines))))
        return coarseness

    def _judge(self, coarseness: float) -> tuple[float, list[polish.Taps]]:
        """The PSNR of the decoded picture, and each plane's polish."""
        step, header = _step(coarseness), self._header

        def decoded(plane: _Plane) -> tuple[tiles.Plane, polish.Taps]:
            result = rough_plane(plane.levels(coarseness), step, plane.rotations, header)
            polish.apply(result, taps := polish.fitted(result, plane.original, step), step)
            return result, taps

        results = list(threaded(decoded, self._planes))
        samples = self._channels.samples([plane for plane, _ in results], header.shape, header.dtype)
        return self._picture.psnr(samples), [taps for _, taps in results]

    def _pack(self, coarseness: float) -> tuple[Archive, list[int]]:
        """The archive but for its polish, and the planes in it: those with anything left."""
        levels = [plane.levels(coarseness) for plane in self._planes]
        kept = [index for index, own in enumerate(levels) if own.any()]

        def strip(rows: slice) -> bytes:
            parts = np.array([levels[index][:, :, rows] for index in kept], np.int32)
            return entropy.pack(parts.reshape(self._header.strip_shape(len(kept), rows)))

        channels = self._channels._replace(axes=self._channels.axes[kept])
        rotations, taps = [self._planes[index].rotations for index in kept], [polish.NONE] * len(kept)
        strips = list(threaded(strip, self._header.strips()))
        return Archive(self._header, channels, _step(coarseness), rotations, taps, self._extras, strips), kept

    def _size(self, coarseness: float) -> int:
        return len(to_bytes(self._packed(coarseness)[0]))
