"""A product's numbers in the form that the user asked for: rounded, of some type, perhaps as vectors."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, replace

import numpy as np

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.data.names import output_names
from pcacli.data.result import Result
from pcacli.data.tally import Tally
from pcacli.data.vector import Vector
from pcacli.errors import Note
from pcacli.options import WriteOptions
from pcacli.pca.arrays import Floats
from pcacli.run.products import Product


@dataclass(frozen=True)
class Form:
    product: Product
    decimals: int | None
    dtype: str | None
    vector: Vector | None
    has_no_data: bool  # if so, empty rows stay empty even where gaps are filled
    labels: Mapping[int, str]  # those to write, by their places

    @classmethod
    def of(
        cls,
        product: Product,
        rows: Dataset,
        options: WriteOptions,
        holds_vectors: bool,
        without: Set[str] = frozenset(),
    ) -> Form:
        """Vectors go back in the type that these rows came in."""
        vector = product.vector if holds_vectors else None
        if vector and rows.source.vectors:
            vector = replace(rows.source.vectors[0], name=vector.name)
        dtype = options.dtype or (vector.dtype if vector else None)
        if dtype in ("float16", "float32"):
            product = product.for_float32()
        labels = {at: name for at, name in enumerate(rows.roles.labels) if name not in without}
        return cls(product, options.decimals, dtype, vector, rows.source.has_no_data, labels)

    def names(self, notes: list[Note]) -> tuple[str, ...]:
        """Of the output's columns."""
        results = (self.vector.name,) if self.vector else self.product.names
        return output_names(list(self.labels.values()), results, notes)

    def make(self, block: Block) -> tuple[Result, Tally]:
        result, tally = self.product.make(block)
        result = result._replace(labels=[result.labels[at] for at in self.labels])
        if self.has_no_data and tally.empty and block.weights is not None:
            result.values[np.flatnonzero(block.weights == 0)] = np.nan
        if self.decimals is not None:
            result = result._replace(values=_round(result.values, self.decimals))
        if self.dtype:
            result = result._replace(values=_as_type(result.values, self.dtype, block))
        return result.with_numbers_as(self.vector) if self.vector else result, tally


@np.errstate(all="ignore")
def _round(values: Floats, decimals: int) -> Floats:
    """Rounding multiplies first, so a value that overflows by that stays as it is."""
    rounded = values.astype(float, copy=False).round(min(decimals, 300)) + 0.0  # adding 0 turns -0.0 into 0.0
    return np.where(np.isfinite(rounded), rounded, values)


@np.errstate(over="ignore")
def _as_type(values: Floats, dtype: str, block: Block) -> Floats:
    narrowed = values.astype(dtype, copy=False)
    is_infinite = np.isinf(narrowed)
    if is_infinite.any():
        row = int(is_infinite.any(axis=1).argmax())
        raise block.error(f"the result is too large for {dtype}", "give --dtype float64", row)
    return narrowed
