"""A picture to an archive of a given quality or size."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import batched
from typing import NamedTuple

import numpy as np

from pcacli.compress.archive import basis, entropy, polish, tiles
from pcacli.compress.archive.channels import Channels
from pcacli.compress.archive.container import MOST_CHANNELS, Archive, Header, to_bytes
from pcacli.compress.archive.decode import rough_plane
from pcacli.compress.archive.extras import pack_extras
from pcacli.compress.archive.quantise import Levels, quantise, surroundings
from pcacli.compress.archive.search import just_met
from pcacli.data.pixels.picture import Picture, require_size
from pcacli.errors import PcaError
from pcacli.system.threads import threaded

_COARSEST = 8.0  # a coarseness is the logarithm of the quantiser's step, to the base 2
_OTHER_MACHINES = 1e-3  # dB; they may round a few samples the other way
_BITS_FOR_A_LEVEL = 6  # roughly, for one that is not 0
_GUESS_STRIDE = 37
_PLANES_AT_ONCE = 32


def encode(picture: Picture, psnr: float, size: int | None = None) -> tuple[bytes, float]:
    """The archive and its PSNR: at least `psnr` or, where given, the best that fits into `size` bytes."""
    if picture.shape[2] > MOST_CHANNELS:
        raise PcaError(f"an archive holds at most {MOST_CHANNELS:,} bands")
    encoder = _Encoder(picture)
    coarseness = encoder.coarseness_for_psnr(psnr) if size is None else encoder.coarseness_for_size(size)
    return encoder.finish(coarseness)


class _Plane(NamedTuple):
    original: tiles.Plane
    rotations: basis.Rotations
    coefficients: tiles.Coefficients
    energy: tiles.Coefficients

    def levels(self, coarseness: float) -> Levels:
        return quantise(self.coefficients, self.energy, _step(coarseness))


class _Judged(NamedTuple):
    psnr: float  # of the decoded picture
    taps: dict[int, polish.Taps]  # by plane


class _Packed(NamedTuple):
    archive: Archive  # but for its polish
    planes: list[int]  # those in it: the ones with anything left


def _step(coarseness: float) -> float:
    """In units of the picture's peak, and just as the archive will store it."""
    return float(np.float32(2**coarseness))


class _Encoder:
    """Transforms once, then tries one coarseness after another."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._header = Header(picture.shape, picture.pixels.dtype, picture.colour, picture.place is not None)
        require_size(self._header.coefficients)
        self._channels = Channels.of(picture.solid, picture.peak)
        self._extras = pack_extras(picture)
        self._cosines: list[tiles.Coefficients] = []
        for numbers in self._in_batches(range(len(self._channels.axes))):
            self._cosines += threaded(tiles.to_coefficients, self._channels.to_planes(picture.solid, numbers))
        self._largest = [float(max(plane.max(), -plane.min())) for plane in self._cosines]
        self._finest = (
            math.log2(max(self._largest, default=1)) - 21
        )  # levels must fit the entropy coder's tokens
        self._planes: dict[int, _Plane] = {}  # by number, once they are needed
        self._basis_step = 0.0
        self._judged = cache(self._judge)
        self._packed = cache(self._pack)

    def coarseness_for_psnr(self, wanted: float) -> float:
        wanted += _OTHER_MACHINES

        def spare_decibels(coarseness: float) -> float:
            return self._judged(coarseness).psnr - wanted

        start = self._learn_basis(2.4 - wanted / 6.02)  # each halving of the step gains at most 6 dB
        found = just_met(spare_decibels, start, -4.5, (self._finest, _COARSEST), close_enough=0.03)
        if found is None:
            best = self._judged(self._finest).psnr
            raise PcaError(f"an archive of this picture reaches only {best:.1f} dB", "lower --psnr")
        return found

    def coarseness_for_size(self, size: int) -> float:
        def spare_room(coarseness: float) -> float:
            return math.log2(size / self._size(coarseness))

        def exactness(coarseness: float) -> float:
            return 1 if self._judged(coarseness).psnr == math.inf else -1

        start = self._learn_basis(self._guess_for_size(size))
        found = just_met(spare_room, start, 0.9, (self._finest, _COARSEST), close_enough=0.02)
        if found is None:
            message = f"the smallest archive of this picture has {self._size(_COARSEST):,} bytes"
            raise PcaError(message, "raise --size")
        if self._judged(found).psnr < math.inf:
            return found
        # Bytes beyond those of an exact copy would be wasted.
        exact = just_met(exactness, found, -1, (found, _COARSEST), close_enough=0)
        return exact if exact is not None and self._size(exact) <= size else found

    def finish(self, coarseness: float) -> tuple[bytes, float]:
        psnr, taps = self._judged(coarseness)
        archive, planes = self._packed(coarseness)
        return to_bytes(archive._replace(taps=[taps[number] for number in planes])), psnr

    def _guess_for_size(self, size: int) -> float:
        """The coarseness that leaves about as many levels as there is room for."""
        some = np.abs(np.concatenate([[1e-9], *(plane.ravel()[::_GUESS_STRIDE] for plane in self._cosines)]))
        share = min(8 * size / _BITS_FOR_A_LEVEL / (_GUESS_STRIDE * len(some)), 0.9)
        return math.log2(1.6 * np.quantile(some, 1 - share) + 1e-9)

    def _learn_basis(self, guess: float) -> float:
        """Each plane's tiles are to be turned to the basis that suits about this coarseness."""
        coarseness = min(max(guess, self._finest), _COARSEST)
        self._basis_step = _step(coarseness)
        return coarseness

    def _planes_at(self, coarseness: float) -> dict[int, _Plane]:
        """Those that may have a level other than 0. Of many bands, most planes are faint noise."""

        def learn_plane(task: tuple[int, tiles.Plane]) -> _Plane:
            number, original = task
            coefficients = self._cosines[number]
            rotations = basis.learn(coefficients, self._basis_step)
            basis.rotate(coefficients, rotations)
            return _Plane(original, rotations, coefficients, surroundings(coefficients))

        wanted = [number for number, size in enumerate(self._largest) if size >= _step(coarseness) / 2]
        for numbers in self._in_batches([number for number in wanted if number not in self._planes]):
            originals = self._channels.to_planes(self._picture.solid, numbers)
            learned = threaded(learn_plane, zip(numbers, originals, strict=True))
            self._planes.update(zip(numbers, learned, strict=True))
        return {number: self._planes[number] for number in wanted}

    def _in_batches(self, numbers: Sequence[int]) -> Iterator[list[int]]:
        return map(list, batched(numbers, _PLANES_AT_ONCE, strict=False))

    def _judge(self, coarseness: float) -> _Judged:
        step = _step(coarseness)
        header = self._header

        def decode_plane(plane: _Plane) -> tuple[tiles.Plane, polish.Taps]:
            decoded = rough_plane(plane.levels(coarseness), step, plane.rotations, header)
            taps = polish.fit_taps(decoded, plane.original, step)
            polish.apply(decoded, taps, step)
            return decoded, taps

        planes = self._planes_at(coarseness)
        results = list(threaded(decode_plane, planes.values()))
        channels = self._channels._replace(axes=self._channels.axes[list(planes)])
        pixels = channels.to_pixels([decoded for decoded, _ in results], header.shape, header.dtype)
        return _Judged(
            self._picture.psnr(pixels), dict(zip(planes, (taps for _, taps in results), strict=True))
        )

    def _pack(self, coarseness: float) -> _Packed:
        levels = {number: plane.levels(coarseness) for number, plane in self._planes_at(coarseness).items()}
        kept = [number for number, own in levels.items() if own.any()]

        def pack_strip(rows: slice) -> bytes:
            parts = np.array([levels[number][:, :, rows] for number in kept], np.int32)
            return entropy.pack(parts.reshape(self._header.strip_shape(len(kept), rows)))

        archive = Archive(
            header=self._header,
            channels=self._channels._replace(axes=self._channels.axes[kept]),
            step=_step(coarseness),
            rotations=[self._planes[number].rotations for number in kept],
            taps=[polish.NONE] * len(kept),
            extras=self._extras,
            strips=list(threaded(pack_strip, self._header.strips())),
        )
        return _Packed(archive, kept)

    def _size(self, coarseness: float) -> int:
        return len(to_bytes(self._packed(coarseness).archive))
