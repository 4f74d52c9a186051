"""Pictures as a source whose rows are their pixels, and whose columns are their bands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from pcacli.data.block import Block
from pcacli.data.cells.notation import Notation
from pcacli.data.source import PendingBlock, Selection, Source
from pcacli.data.typed_rows import TypedRows, label_dtype
from pcacli.errors import PcaError
from pcacli.formats.picture.layers import Layer, Run
from pcacli.formats.picture.view import PictureGeometry
from pcacli.pca.arrays import BLOCK_CELLS, true_in_rows

type Scene = Sequence[Layer]  # the files that hold its bands


@dataclass(eq=False, kw_only=True)
class SceneSource(Source):
    """One scene after another."""

    scenes: Sequence[Scene]
    geometries: Sequence[PictureGeometry | None]  # of each by itself

    def blocks(self, selection: Selection) -> Iterator[PendingBlock]:
        notation = self.notation(selection)
        size = max(2 * BLOCK_CELLS // len(self.names), min(len(self.names), 1024))
        start = 0
        for scene in self.scenes:
            for runs in zip(*(self._runs(layer, size) for layer in scene), strict=True):
                yield partial(self._block, runs, start, selection, notation)
                start += len(runs[0].pixels)

    def each_input(self) -> Sequence[Source]:
        return [
            replace(self, name=scene[0].file, scenes=[scene], geometries=[geometry], geometry=geometry)
            for scene, geometry in zip(self.scenes, self.geometries, strict=True)
        ]

    def label_type(self, column: int) -> pa.DataType:
        return pa.from_numpy_dtype(label_dtype(self._type_of_labels))

    @property
    def _type_of_labels(self) -> np.dtype[np.generic]:
        """One for all blocks, whether or not they have pixels with no data."""
        looks = [layer.look for scene in self.scenes for layer in scene]
        return np.result_type(
            *(np.float32 for look in looks if look.place), *(look.pixels.dtype for look in looks)
        )

    def _runs(self, layer: Layer, size: int) -> Iterator[Run]:
        """On a map, what is wholly transparent has no data."""
        for run in layer.runs(size):
            is_masked_by_alpha = layer.look.place and run.mask is None
            yield run._replace(mask=run.alpha) if is_masked_by_alpha else run

    def _block(self, runs: Sequence[Run], start: int, selection: Selection, notation: Notation) -> Block:
        bands = [run.with_nan() for run in runs]
        matrix = bands[0] if len(bands) == 1 else np.vstack([own.T for own in bands]).T
        if not start:  # the first block is kept, and must not keep its whole window
            matrix = matrix.copy()
        if len(selection.labels):
            matrix = matrix.astype(self._type_of_labels)
        total = sum(scene[0].shape[0] * scene[0].shape[1] for scene in self.scenes)
        rows = TypedRows(self, slice(start, start + len(matrix)), matrix, {})
        block = rows.block(selection, notation, total)
        if self.has_no_data and block.stored.dtype.kind == "f" and (gaps := np.isnan(block.stored)).any():
            # They stay out of the fit, even if gaps are filled.
            return replace(block, weights=(true_in_rows(gaps) < len(block.columns)).astype(float))
        return block


def require_one_grid(layers: Scene) -> None:
    first, *others = layers
    hint = "bring them onto one grid first, as with gdalwarp"
    for layer in others:
        mine = first.look.place
        theirs = layer.look.place
        if layer.shape[:2] != first.shape[:2]:
            sizes = [f"{own.shape[1]}×{own.shape[0]}" for own in (layer, first)]
            raise PcaError(f"it is {sizes[0]}, and {first.file} is {sizes[1]}", hint, file=layer.file)
        if (mine is None) != (theirs is None):
            message = f"only one of it and {first.file} has a place on the map"
            raise PcaError(message, "name only the bands of the scene", file=layer.file)
        if mine and theirs and (difference := mine.difference(theirs, first.shape)):
            raise PcaError(f"beside {first.file}, it has {difference}", hint, file=layer.file)
