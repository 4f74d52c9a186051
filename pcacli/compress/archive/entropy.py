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
from pcacli.compress.archive.container import ByteReader, damaged, require_intact
from pcacli.compress.archive.quantise import Levels
from pcacli.compress.archive.tiles import SIZE
from pcacli.pca.arrays import Indices

Tokens = NDArray[np.int32]
Counts = NDArray[np.int64]  # (contexts, tokens)
Transfer = Callable[[int, Indices, Any], Tokens]  # writes or reads a plane's tokens there, by a distribution

_LOW_BITS = np.array([0] * 8 + [bits for bits in range(2, 23) for _ in range(2)])  # for each token
_BASES = np.append(0, np.cumsum(1 << _LOW_BITS)[:-1]).astype(np.int32)  # its least size
_STRIP_HEADER = struct.Struct("<IB")  # checksum, and the number of different tokens
_ONE_SIGHTING = 256
_TOTAL = 1 << 24  # the coder's precision
_Categorical = constriction.stream.model.Categorical
_Uniform = constriction.stream.model.Uniform


def pack(levels: Levels) -> bytes:
    """One strip of tiles: (planes, SIZE, SIZE, down, across)."""
    levels = levels.copy()
    levels[:, 0, 0] = means.residuals(levels[:, 0, 0])
    not_zero = np.flatnonzero(levels)
    values = levels.take(not_zero)
    used = np.searchsorted(_BASES, np.abs(values), side="right") - 1
    tokens = np.zeros(levels.shape, np.int32)
    tokens.reshape(-1)[not_zero] = used
    diagonals = _diagonals_in_use(tokens)
    alphabet = int(used.max(initial=1)) + 1
    coder = constriction.stream.queue.RangeEncoder()

    def write_tokens(plane: int, positions: Indices, distribution: Any) -> Tokens:
        chosen = tokens[plane].take(positions)
        coder.encode(chosen, distribution)
        return chosen

    _walk(levels.shape, diagonals, alphabet, write_tokens)
    low_bits_and_sign = (np.abs(values) - _BASES[used]) << 1 | (values < 0)
    coder.encode(low_bits_and_sign.astype(np.int32), _Uniform(), _raw_ranges(used))
    words = coder.get_compressed().astype("<u4")
    return _STRIP_HEADER.pack(_checksum(levels), alphabet) + bytes(diagonals) + words.tobytes()


def unpack(data: bytes, shape: tuple[int, ...]) -> Levels:
    reader = ByteReader(data)
    checksum, alphabet = reader.unpack(_STRIP_HEADER)
    diagonals = list(reader.take(shape[0]))
    words = reader.rest()
    require_intact(2 <= alphabet <= len(_BASES))
    require_intact(max(diagonals, default=0) <= contexts.DIAGONALS and len(words) % 4 == 0)
    coder = constriction.stream.queue.RangeDecoder(np.frombuffer(words, "<u4").astype(np.uint32))

    def read_tokens(plane: int, positions: Indices, distribution: Any) -> Tokens:
        return coder.decode(distribution, len(positions))

    try:
        levels = _walk(shape, diagonals, alphabet, read_tokens)
        not_zero = np.flatnonzero(levels)
        used = levels.take(not_zero)
        low_bits_and_sign = coder.decode(_Uniform(), _raw_ranges(used))
    except AssertionError:  # how constriction says that no encoder could have written these bytes
        raise damaged() from None
    sizes = _BASES[used] + (low_bits_and_sign >> 1)
    levels.reshape(-1)[not_zero] = np.where(low_bits_and_sign & 1, -sizes, sizes)
    require_intact(_checksum(levels) == checksum)
    levels[:, 0, 0] = means.restore(levels[:, 0, 0])
    return levels


def _diagonals_in_use(tokens: Tokens) -> list[int]:
    """For each plane, how many it takes to reach the last that holds anything."""
    diagonal_numbers = np.add.outer(np.arange(SIZE), np.arange(SIZE)) + 1
    return np.where(tokens.any(axis=(3, 4)), diagonal_numbers, 0).max(axis=(1, 2)).tolist()


def _raw_ranges(tokens: NDArray[Any]) -> NDArray[np.int32]:
    """How many values the low bits and the sign can take after each token."""
    return (2 << _LOW_BITS[tokens]).astype(np.int32)


def _walk(shape: tuple[int, ...], diagonals: list[int], alphabet: int, transfer: Transfer) -> Tokens:
    """Visit all the tokens in the order, and with the frequencies, that both directions share."""
    tokens = np.zeros(shape, np.int32)
    counts = _first_counts(alphabet)
    capped_sizes = np.minimum(_BASES, contexts.LARGEST)
    earlier_sizes = None
    for plane, reach in enumerate(diagonals):
        sizes = np.zeros(shape[1:], np.int32)
        for positions, their_contexts in contexts.passes(sizes, earlier_sizes, reach):
            positions = positions.take(np.argsort(their_contexts, kind="stable"))
            members = np.bincount(their_contexts, minlength=len(counts))
            found = _transfer_by_context(transfer, plane, positions, members, counts)
            tokens[plane].reshape(-1)[positions] = found
            sizes.reshape(-1)[positions] = capped_sizes.take(found)
            _adapt(counts, members, found)
        earlier_sizes = sizes
    return tokens


def _transfer_by_context(
    transfer: Transfer, plane: int, positions: Indices, members: Indices, counts: Counts
) -> Tokens:
    """`positions` are sorted by context, and `members` says how many each context has."""
    found = np.empty(len(positions), np.int32)
    active = np.flatnonzero(members)
    start = 0
    for frequencies, count in zip(_frequencies(counts[active]), members[active].tolist(), strict=True):
        span = slice(start, start + count)
        found[span] = transfer(plane, positions[span], _Categorical(frequencies, perfect=False))
        start += count
    return found


def _adapt(counts: Counts, members: Indices, found: Tokens) -> None:
    """In place."""
    active = np.flatnonzero(members)
    slots = np.repeat(active * counts.shape[1], members[active]) + found
    seen = np.bincount(slots, minlength=counts.size).reshape(counts.shape)
    counts[active] -= counts[active] >> 2  # the past fades
    counts += _ONE_SIGHTING * seen


def _first_counts(alphabet: int) -> Counts:
    """A vague start: sizes fall off around what each context expects."""
    expected = contexts.EXPECTED[:, None]
    survival = (expected << 15) // (expected + 512 * _BASES[:alphabet].astype(np.int64))
    survival = survival**3 >> 30
    return (-np.diff(survival, append=0) * (2 * _ONE_SIGHTING) >> 15) + 1


def _frequencies(counts: Counts) -> NDArray[np.float64]:
    """Whole numbers with the very sum that the coder shares out, so that it has nothing to round."""
    free = _TOTAL - counts.shape[1]
    frequencies = counts * free // counts.sum(axis=1, keepdims=True)
    frequencies[:, 0] += free - frequencies.sum(axis=1)
    return frequencies.astype(float)


def _checksum(levels: Levels) -> int:
    return zlib.crc32(np.ascontiguousarray(levels, "<i4").data)
