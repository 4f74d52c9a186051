"""Pictures as tables, and tables back as pictures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from pcacli.data.array_source import array_source, with_label
from pcacli.data.pixels.picture import Picture, Pixels, rounded, stretched
from pcacli.data.source import Source
from pcacli.errors import Note, PcaError, UsageError, counted
from pcacli.formats.format import Output
from pcacli.formats.picture.decode import read_picture
from pcacli.formats.picture.encode import encode_picture
from pcacli.model.model import Recipe, View
from pcacli.options import ReadOptions
from pcacli.run.job import Item, Job
from pcacli.run.opening import Opened, oriented, reading_under
from pcacli.system.inputs import Input
from pcacli.system.threads import threaded


def open_pictures(inputs: Sequence[Input], items: Sequence[Item], job: Job, recipe: Recipe | None) -> Opened:
    reading, fitted = reading_under(job.reading, recipe), recipe.view if recipe else None
    grey = reading.grey or bool(fitted and fitted.grey)
    pictures = list(threaded(lambda input: read_picture(input, grey), inputs))
    first = pictures[0]
    sample: Any = (
        fitted.sample if fitted else "pixel" if reading.bands else "picture" if job.running.combine else "row"
    )
    view = View(sample, first.shape, first.samples.dtype.name, first.colour, grey, _bits(first))
    for input, picture in zip(inputs, pictures, strict=True):
        _require_alike(picture, fitted or view, input.name)

    tables = [picture.samples.reshape(-1, view.width) for picture in pictures]
    names = [item.name for item in items]
    name = inputs[0].name if len(inputs) == 1 else counted(len(inputs), "picture")
    source = _source(name, tables[0] if len(tables) == 1 else np.concatenate(tables), view, names, reading)
    source.notes = [*dict.fromkeys(note for picture in pictures for note in picture.notes)]
    if any(picture.alpha is not None for picture in pictures):
        source.notes.append(Note("transparency is not analysed, and scores do not hold it"))
    each: list[Source] = []
    if job.running.combine and job.writing.out_dir:
        each = [_source(own, table, view, [own], reading) for own, table in zip(names, tables, strict=True)]
    return replace(oriented(source, reading, recipe), each=each, view=view, pictures=pictures)


def _bits(picture: Picture) -> int:
    return picture.depth or 8 * picture.samples.itemsize


def _require_alike(picture: Picture, view: View, file: str) -> None:
    if picture.samples.dtype == view.dtype and view.depth not in (None, _bits(picture)):
        raise PcaError(f"this picture has {_bits(picture)} bits, not {view.depth}", "convert it", file=file)
    if picture.shape[-len(view.sample_shape) :] != view.sample_shape or picture.samples.dtype != view.dtype:
        sizes = "{1}×{0} with {2} channels of {3}"
        found, wanted = (
            sizes.format(*picture.shape, picture.samples.dtype),
            sizes.format(*view.shape, view.dtype),
        )
        raise PcaError(
            f"this picture is {found}, not {wanted}", "resize or convert it; see also --grey", file=file
        )


def _source(
    name: str, matrix: NDArray[Any], view: View, files: Sequence[str], reading: ReadOptions
) -> Source:
    bands = [f"band{band}" for band in range(1, view.shape[2] + 1)] if view.sample == "pixel" else None
    form = {"row": "pixel rows", "pixel": "pixels by bands", "picture": "one row for each"}[view.sample]
    source = array_source(name, form, matrix, reading, bands)
    return with_label(source, "file", files) if view.sample == "picture" else source


@dataclass(frozen=True)
class PictureFormat:
    """An output format that lays the rows out as a picture."""

    path: str
    view: View
    original: Picture | None  # gives its transparency and colour profile
    scores: bool
    notes: list[Note]
    holds_labels = True

    def __post_init__(self) -> None:
        if self.scores and self.view.sample != "pixel":
            raise UsageError("scores make a picture only with --bands", "add --reconstruct, or write a table")

    def encode(self, rows: Output) -> NDArray[Any]:
        return (
            rows.values.astype(np.float32) if self.scores else rounded(rows.values, np.dtype(self.view.dtype))
        )

    def write(self, stream: IO[bytes], names: Sequence[str], encoded: Iterable[NDArray[Any]]) -> None:
        values, (height, width, channels) = np.concatenate(list(encoded)), self.view.shape
        channels = values.shape[1] if self.scores else channels
        height = len(values) if self.view.sample == "row" else height
        if values.size != height * width * channels:
            hint = "write a table instead, or one picture for each row with --out-dir"
            raise PcaError(f"{values.size:,} values do not make one {width}×{height} picture", hint)
        samples = values.reshape(height, width, channels)
        if (
            not self.scores
            and self.view.sample != "pixel"
            and self.original
            and self.original.holes is not None
        ):
            if (np.isnan(samples) & ~self.original.holes).any():
                raise PcaError(
                    "the picture's gaps would spread over whole rows", "add --missing mean or impute"
                )
            samples[self.original.holes] = np.nan
        picture = self._of_scores(samples) if self.scores else self._like_original(samples)
        stream.write(encode_picture(picture, self.path, self.notes))

    def _like_original(self, samples: Pixels) -> Picture:
        if self.original:
            return replace(self.original, samples=samples)
        return Picture(samples, self.view.colour).with_depth(self.view.depth)

    def _of_scores(self, samples: Pixels) -> Picture:
        channels, dpi = samples.shape[2], self.original.dpi if self.original else None
        if self.path.lower().endswith((".tif", ".tiff")):
            return Picture(samples, "grey" if channels == 1 else "bands", dpi=dpi)
        if channels not in (1, 3):
            raise PcaError(
                f"this format cannot hold {channels} components", "write a .tif, or use -k 1 or -k 3"
            )
        self.notes.append(Note("each component is stretched to 0..255; a .tif keeps the scores themselves"))
        planes = [Picture(samples[..., [at]], "grey") for at in range(channels)]
        levels = np.dstack([stretched(plane.samples, plane.extent) for plane in planes])
        return Picture(levels, "grey" if channels == 1 else "rgb", dpi=dpi)
