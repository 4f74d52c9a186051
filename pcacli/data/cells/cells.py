"""Cells as positions in a buffer of text. Nothing is copied, and no work is done column by column."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pcacli.data import arrow
from pcacli.data.cells.tricks import QUOTE, Bounds, Bytes, past_spaces, strings_in_place
from pcacli.pca.arrays import Mask


@dataclass(frozen=True, eq=False)
class Cells:
    """A list or a grid of cells. It is indexed like an array."""

    data: Bytes  # UTF-8, with at least one byte after the last cell
    bounds: Bounds  # in the order of the text

    @classmethod
    def of(cls, texts: pa.Array) -> Cells:
        """From strings with no nulls."""
        lines = pc.binary_join_element_wise(texts, arrow.EMPTY, arrow.NEWLINE)
        lengths = arrow.to_numpy(pc.binary_length(texts), np.int32)
        ends = np.cumsum(lengths + 1, dtype=np.int32) - 1
        return cls(np.frombuffer(arrow.content(lines), np.uint8), np.stack([ends - lengths, ends], axis=-1))

    def __getitem__(self, index: Any) -> Cells:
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
    def lengths(self) -> NDArray[np.int32]:
        return self.ends - self.starts

    @property
    def first_bytes(self) -> Bytes:
        return self.data.take(self.starts.astype(np.intp), mode="clip")

    @property
    def last_bytes(self) -> Bytes:
        return self.data.take(np.subtract(self.ends, 1, dtype=np.intp), mode="clip")

    @property
    def blank(self) -> Mask:
        return self.trimmed().lengths == 0

    def trimmed(self) -> Cells:
        """Without the spaces around each."""
        bounds = self.bounds.reshape(-1, 2).copy()
        starts, ends = bounds.T
        np.minimum(past_spaces(self.data, starts, 1), ends, out=starts)
        np.maximum(past_spaces(self.data, ends - 1, -1) + 1, starts, out=ends)
        return Cells(self.data, bounds.reshape(self.bounds.shape))

    def interleaved(self, wanted: Mask | None = None) -> pa.Array:
        """For Arrow to work on, with no copy. `answers` takes its results back."""
        return strings_in_place(self.data, self.bounds, wanted)

    def answers(self, results: pa.Array, dtype: Any) -> NDArray[Any]:
        """What Arrow made of the `interleaved` strings, in the shape of the cells."""
        return arrow.to_numpy(results, dtype)[::2].reshape(self.shape)

    def raw_strings(self) -> pa.Array:
        """A copy of the cells' bytes, without what lies between them."""
        return self.interleaved().drop_null()

    def strings(self) -> pa.Array:
        """The cells' text, with the doubled quotes inside quoted cells made single."""
        texts = self.raw_strings()
        content = bytes(arrow.content(texts))
        if QUOTE not in content or b'""' not in content:  # one byte is found many times as fast as two
            return texts
        is_quoted = (self.data[self.starts - 1] == QUOTE).ravel()
        return pc.if_else(arrow.from_numpy(is_quoted), pc.replace_substring(texts, '""', '"'), texts)

    def texts(self) -> list[str]:
        return self.strings().to_pylist()
