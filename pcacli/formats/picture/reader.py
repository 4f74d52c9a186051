"""Pictures as a source of rows: one for each row of pixels, each pixel, or each picture."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from pcacli.data.array_source import ArraySource, array_source
from pcacli.data.pixels.picture import Picture
from pcacli.data.source import Source
from pcacli.errors import Note, PcaError, counted
from pcacli.formats.format import Expectation
from pcacli.formats.picture.decode import decode_picture
from pcacli.formats.picture.view import PictureGeometry, RowContent, View
from pcacli.options import ReadOptions
from pcacli.system.inputs import Input
from pcacli.system.threads import threaded

_FORMS = {"row": "pixel rows", "pixel": "pixels by bands", "picture": "one row for each"}


def read_pictures(
    inputs: Sequence[Input], options: ReadOptions, expected: Expectation, are_combined: bool
) -> Source:
    fitted = expected.geometry.view if isinstance(expected.geometry, PictureGeometry) else None
    if expected.are_scores:
        return _read_scores(inputs, options, fitted)
    if fitted:
        return _read_rows(inputs, options, fitted.sample, fitted)
    if options.bands:
        return _read_rows(inputs, options, "pixel")
    return _read_rows(inputs, options, "picture" if are_combined else "row")


def _read_rows(
    inputs: Sequence[Input], options: ReadOptions, sample: RowContent, fitted: View | None = None
) -> ArraySource:
    grey = options.grey or (fitted is not None and fitted.grey)
    pictures = list(threaded(lambda input: decode_picture(input, grey), inputs))
    first = pictures[0]
    view = View(sample, first.shape, first.pixels.dtype.name, first.colour, grey, first.bits)
    for input, picture in zip(inputs, pictures, strict=True):
        _require_alike(picture, fitted or view, input.name)

    name = inputs[0].name if len(inputs) == 1 else counted(len(inputs), "picture")
    files = [input.short_name for input in inputs]
    source = _as_source(name, pictures, files, view, options)
    source.split_by_input = partial(_one_for_each, pictures, files, view, options)
    source.notes = list(dict.fromkeys(note for picture in pictures for note in picture.notes))
    if any(picture.alpha is not None for picture in pictures):
        source.notes.append(Note("transparency is not analysed, and scores do not hold it"))
    return source


def _read_scores(inputs: Sequence[Input], options: ReadOptions, fitted: View | None) -> Source:
    """Each band is a component. Rows are rebuilt as the model's pictures, at the size of the scores."""
    scores = _read_rows(inputs, options, "pixel")
    if scores.matrix.dtype.kind != "f":
        message = "this picture is for the eye, and holds no true scores"
        raise PcaError(message, "have reduce write them as .tif", file=scores.name)
    return _as_scores(scores, fitted)


def _as_scores(source: ArraySource, fitted: View | None) -> ArraySource:
    geometry = None
    if fitted and isinstance(source.geometry, PictureGeometry):
        height, width, _ = source.geometry.view.shape
        geometry = PictureGeometry(replace(fitted, shape=(height, width, fitted.shape[2])))
    scores = replace(source, has_own_names=False, geometry=geometry)
    if split := source.split_by_input:
        scores.split_by_input = lambda: [_as_scores(one, fitted) for one in split()]
    return scores


def _one_for_each(
    pictures: Sequence[Picture], files: Sequence[str], view: View, options: ReadOptions
) -> list[ArraySource]:
    return [
        _as_source(file, [picture], [file], replace(view, shape=picture.shape), options)
        for file, picture in zip(files, pictures, strict=True)
    ]


def _as_source(
    name: str, pictures: Sequence[Picture], files: Sequence[str], view: View, options: ReadOptions
) -> ArraySource:
    width = math.prod(view.row_shape)
    tables = [picture.pixels.reshape(-1, width) for picture in pictures]
    matrix = tables[0] if len(tables) == 1 else np.concatenate(tables)
    bands = [f"band{band}" for band in range(1, width + 1)] if view.sample == "pixel" else None
    labels = {"file": files} if view.sample == "picture" else {}
    source = array_source(name, _FORMS[view.sample], matrix, options, bands, labels)
    source.default_scale = "none"  # all its values have one unit
    source.geometry = PictureGeometry(view, pictures[0])
    return source


def _require_alike(picture: Picture, view: View, file: str) -> None:
    dtype = picture.pixels.dtype
    if dtype == view.dtype and view.depth not in (None, picture.bits):
        raise PcaError(f"this picture has {picture.bits} bits, not {view.depth}", "convert it", file=file)
    if picture.shape[-len(view.row_shape) :] != view.row_shape or dtype != view.dtype:
        message = f"this picture is {_size(picture.shape, dtype.name)}, not {_size(view.shape, view.dtype)}"
        raise PcaError(message, "resize or convert it; see also --grey", file=file)


def _size(shape: tuple[int, int, int], dtype: str) -> str:
    height, width, channels = shape
    return f"{width}×{height} with {channels} channels of {dtype}"
