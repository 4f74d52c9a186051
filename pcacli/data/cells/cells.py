"""Cells as positions in a buffer of text. Nothing is copied, and no work is done column by column."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pcacli.data import arrow
from pcacli.pca.rows import Indices, Mask

Bytes = NDArray[np.uint8]
QUOTE, SPACE = b'" '
_USUAL_PADDING = 32  # past this many spaces, a search is quicker than stepping


def find_all(data: Bytes, byte: int) -> Indices:
    """Where a byte occurs, if it is rare: looking eight places at a time is four times as quick."""
    found = np.zeros((len(data) // 8 + 1, 8), bool)
    np.equal(data, byte, out=found.ravel()[: len(data)])
    words = np.flatnonzero(found.view(np.uint64).ravel() != 0)
    within = np.flatnonzero(found.take(words, axis=0))
    return words.take(within >> 3) << 3 | within & 7


def past_spaces(data: Bytes, positions: NDArray[Any], step: int) -> NDArray[Any]:
    """From each position, the first that holds no space, going forward (1) or back (-1, as far as -1)."""
    positions = positions.copy()
    padded = np.flatnonzero(data.take(positions, mode="clip") == SPACE)
    for _ in range(_USUAL_PADDING):
        if not len(padded := padded[positions[padded] >= 0]):
            return positions
        positions[padded] += step
        padded = padded[data.take(positions[padded], mode="clip") == SPACE]
    others = np.concatenate([[-1], np.flatnonzero(data != SPACE), [len(data)]])
    after = others.searchsorted(positions[padded], side="right")
    positions[padded] = others[np.minimum(after - (step < 0), len(others) - 1)]
    return positions


@dataclass(frozen=True, eq=False)
class Cells:
    data: Bytes  # UTF-8, with at least one byte after the last cell
    bounds: NDArray[np.int32]  # (..., 2): where each cell starts and ends, in the order of the text

    @classmethod
    def of(cls, texts: pa.Array) -> "Cells":
        """From strings with no nulls."""
        lined = pc.binary_join_element_wise(texts, arrow.EMPTY, arrow.strings(["\n"])[0])
        lengths = arrow.to_numpy(pc.binary_length(texts), np.int32)
        ends = np.cumsum(lengths + 1, dtype=np.int32) - 1
        return cls(np.frombuffer(arrow.content(lined), np.uint8), np.stack([ends - lengths, ends], axis=-1))

    def __getitem__(self, index: Any) -> "Cells":
        return Cells(self.data, self.bounds[index])

    @property
    def shape(self) -> tuple[int, ...]:
        return self.bounds.shape[:-1]

    @property
    def starts(self) -> NDArray[np.int32]:
        return self.bounds[..., 0]

    @property
    def ends(self) -> NDArray[np.int32]:
        return self.bounds[..., 1]

    @property
    def first_bytes(self) -> Bytes:
        return self.data.take(self.starts.astype(np.intp), mode="clip")

    @property
    def last_bytes(self) -> Bytes:
        return self.data.take(np.subtract(self.ends, 1, dtype=np.intp), mode="clip")

    @property
    def blank(self) -> Mask:
        cells = self.trimmed()
        return cells.starts == cells.ends

    def trimmed(self) -> "Cells":
        """Without the spaces around each."""
        bounds = self.bounds.reshape(-1, 2).copy()
        bounds[:, 0] = np.minimum(past_spaces(self.data, bounds[:, 0], 1), bounds[:, 1])
        bounds[:, 1] = np.maximum(past_spaces(self.data, bounds[:, 1] - 1, -1) + 1, bounds[:, 0])
        return Cells(self.data, bounds.reshape(self.bounds.shape))

    def interleaved(self, wanted: Mask | None = None) -> pa.Array:
        """Arrow strings over the same bytes: cell i is at 2i. Gaps and unwanted cells are null."""
        if not self.bounds.size:
            return arrow.strings([])
        valid = np.ones(self.shape, "<u2") if wanted is None else wanted.astype("<u2", order="C")
        offsets, data = pa.py_buffer(np.ascontiguousarray(self.bounds)), pa.py_buffer(self.data)
        return pa.StringArray.from_buffers(
            2 * valid.size - 1, offsets, data, arrow.bits(valid.view(np.uint8))
        )

    def strings(self) -> pa.Array:
        """The cells' text, with the doubled quotes inside quoted cells made single."""
        texts = self.interleaved().drop_null()
        if b'""' not in bytes(arrow.content(texts)):
            return texts
        quoted = arrow.from_numpy((self.data[self.starts - 1] == QUOTE).ravel())
        return pc.if_else(quoted, pc.replace_substring(texts, '""', '"'), texts)

    def texts(self) -> list[str]:
        return self.strings().to_pylist()
