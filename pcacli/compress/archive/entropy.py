"""Whole-number coefficients to bytes and back, by a range coder whose frequencies adapt as it goes.

A size is coded as a token. Its sign, and the low bits of a large size, follow as they are.
"""

import struct
import zlib
from collections.abc import Callable
from typing import Any

import constriction
import numpy as np
from numpy.typing import NDArray

from pcacli.compress.archive import contexts, means
from pcacli.compress.archive.container import Reader
from pcacli.compress.archive.quantise import Levels
from pcacli.compress.archive.tiles import SIZE

Tokens = NDArray[np.int32]

_LOW_BITS = np.array([0] * 8 + [bits for bits in range(2, 23) for _ in range(2)])
_BASES = np.append(0, np.cumsum(1 << _LOW_BITS)[:-1]).astype(np.int32)
_ONE_SIGHTING = 256
_TOTAL = 1 << 24  # the coder's precision
_Categorical, _Uniform = constriction.stream.model.Categorical, constriction.stream.model.Uniform


def pack(levels: Levels) -> bytes:
    """One strip of tiles: (planes, SIZE, SIZE, down, across)."""
    levels = levels.copy()
    levels[:, 0, 0] = means.residuals(levels[:, 0, 0])
    at = np.flatnonzero(levels)
    sizes, tokens = np.abs(levels.take(at)), np.zeros(levels.shape, np.int32)
    tokens.reshape(-1)[at] = used = np.searchsorted(_BASES, sizes, side="right") - 1
    frequencies = np.add.outer(np.arange(SIZE), np.arange(SIZE)) + 1
    diagonals = (tokens.any(axis=(3, 4)) * frequencies).max(axis=(1, 2)).tolist()
    alphabet = int(used.max(initial=1)) + 1
    coder = constriction.stream.queue.RangeEncoder()

    def put(plane: int, positions: NDArray[np.intp], model: Any) -> Tokens:
        coder.encode(chosen := tokens[plane].take(positions), model)
        return chosen

    _code(levels.shape, diagonals, alphabet, put)
    raw = (sizes - _BASES[used]) << 1 | (levels.take(at) < 0)
    coder.encode(raw.astype(np.int32), _Uniform(), (2 << _LOW_BITS[used]).astype(np.int32))
    return (
        struct.pack("<IB", _checksum(levels), alphabet)
        + bytes(diagonals)
        + coder.get_compressed().astype("<u4").tobytes()
    )


def unpack(data: bytes, shape: tuple[int, ...]) -> Levels:
    reader = Reader(data)
    checksum, alphabet = reader.unpack("<IB")
    diagonals, words = list(reader.take(shape[0])), reader.rest()
    reader.require(
        2 <= alphabet <= len(_BASES)
        and max(diagonals, default=0) <= contexts.DIAGONALS
        and len(words) % 4 == 0
    )
    coder = constriction.stream.queue.RangeDecoder(np.frombuffer(words, "<u4").astype(np.uint32))
    try:
        levels = _code(
            shape, diagonals, alphabet, lambda _, positions, model: coder.decode(model, len(positions))
        )
        used = levels.take(at := np.flatnonzero(levels))
        raw = coder.decode(_Uniform(), (2 << _LOW_BITS[used]).astype(np.int32))
    except AssertionError:  # how constriction says that no encoder could have written these bytes
        raise reader.damaged() from None
    levels.reshape(-1)[at] = (_BASES[used] + (raw >> 1)) * (1 - 2 * (raw & 1))
    reader.require(_checksum(levels) == checksum)
    levels[:, 0, 0] = means.restored(levels[:, 0, 0])
    return levels


def _code(
    shape: tuple[int, ...], diagonals: list[int], alphabet: int, transfer: Callable[..., Tokens]
) -> Tokens:
    """The walk that both directions share. `transfer` writes or reads the tokens of one context."""
    tokens, counts, earlier = np.zeros(shape, np.int32), _first_counts(alphabet), None
    capped = np.minimum(_BASES, contexts.LARGEST)
    for plane, reach in enumerate(diagonals):
        sizes = np.zeros(shape[1:], np.int32)
        for positions, context in contexts.passes(sizes, earlier, reach):
            positions = positions.take(np.argsort(context, kind="stable"))
            members = np.bincount(context, minlength=len(counts))
            found, start, active = np.empty(len(positions), np.int32), 0, np.flatnonzero(members)
            for weights, count in zip(_weights(counts[active]), members[active].tolist(), strict=True):
                span = slice(start, start := start + count)
                found[span] = transfer(plane, positions[span], _Categorical(weights, perfect=False))
            tokens[plane].reshape(-1)[positions], sizes.reshape(-1)[positions] = found, capped.take(found)
            seen = np.bincount(np.repeat(active * alphabet, members[active]) + found, minlength=counts.size)
            counts[active] -= counts[active] >> 2  # the past fades
            counts += _ONE_SIGHTING * seen.reshape(counts.shape)
        earlier = sizes
    return tokens


def _first_counts(alphabet: int) -> NDArray[np.int64]:
    """A vague start: sizes fall off around what each context expects."""
    expected = contexts.EXPECTED[:, None]
    survival = (expected << 15) // (expected + 512 * _BASES[:alphabet].astype(np.int64))
    survival = survival**3 >> 30
    return (-np.diff(survival, append=0) * (2 * _ONE_SIGHTING) >> 15) + 1


def _weights(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Whole numbers with the very sum that the coder shares out, so that it has nothing to round."""
    free = _TOTAL - counts.shape[1]
    weights = counts * free // counts.sum(axis=1, keepdims=True)
    weights[:, 0] += free - weights.sum(axis=1)
    return weights.astype(float)


def _checksum(levels: Levels) -> int:
    return zlib.crc32(np.ascontiguousarray(levels, "<i4").data)
