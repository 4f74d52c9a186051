"""Pictures as a source of rows: one for each row of pixels, each pixel, or each picture."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from pcacli.data.array_source import ArraySource, array_source
from pcacli.data.cells.profile import Profile
from pcacli.data.pixels.picture import Picture
from pcacli.data.source import Rereading, Source
from pcacli.errors import Note, PcaError, UsageError, counted, listing
from pcacli.formats.format import Expectation
from pcacli.formats.picture.decode import decode_layer, decode_picture
from pcacli.formats.picture.layers import Layer
from pcacli.formats.picture.scenes import Scene, SceneSource, require_one_grid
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
    if options.stack and fitted and fitted.sample != "pixel":
        raise UsageError("the model is not one of bands, which --stack gives", "leave it out")
    if fitted.sample == "pixel" if fitted else options.bands or options.stack:
        return _read_pixels(inputs, options, fitted)
    if fitted:
        return _read_rows(inputs, options, fitted.sample, fitted)
    return _read_rows(inputs, options, "picture" if are_combined else "row")


def _read_pixels(inputs: Sequence[Input], options: ReadOptions, fitted: View | None) -> SceneSource:
    grey = options.grey or (fitted is not None and fitted.grey)
    layers = list(threaded(lambda input: decode_layer(input, grey), inputs))
    scenes: list[Scene] = [[layer] for layer in layers]
    notes = _notes([layer.look for layer in layers])
    if options.stack:
        require_one_grid(layers)
        scenes = [layers]
        notes.append(Note(f"the bands in order are {listing([input.short_name for input in inputs], 24)}"))
    geometries = [PictureGeometry.of_scene(scene, grey) for scene in scenes]
    for scene, geometry in zip(scenes, geometries, strict=True):
        _require_alike(geometry, fitted or geometries[0].view, scene[0].file)

    has_one_unit = _has_one_unit(scenes[0])
    if not (has_one_unit or fitted):
        notes.append(Note("its bands declare different scales, so by default they are standardised"))
    width = geometries[0].width
    rereading = Rereading.COSTLY if any(layer.is_compressed for layer in layers) else Rereading.CHEAP
    return SceneSource(
        name=_name(inputs),
        form=_FORMS["pixel"],
        options=options,
        rereading=Rereading.IN_MEMORY if all(layer.is_in_memory for layer in layers) else rereading,
        notes=notes,
        names=tuple(f"band{band}" for band in range(1, width + 1)),
        profile=Profile.of_numbers(width),
        default_scale="none" if has_one_unit else "std",
        geometry=geometries[0],
        scenes=scenes,
        geometries=geometries,
    )


def _has_one_unit(scene: Scene) -> bool:
    """Where they do not, the band that is stored most finely would outweigh the others."""
    scales = [layer.look.place.band_scales(layer.shape[2]) for layer in scene if layer.look.place]
    return len(set().union(*scales)) < 2


def _read_scores(inputs: Sequence[Input], options: ReadOptions, fitted: View | None) -> Source:
    """Each band is a component. Rows are rebuilt as the model's pictures, at the scores' size and place."""
    scores = _read_pixels(inputs, options, None)
    if scores.scenes[0][0].look.pixels.dtype.kind != "f":
        message = "this picture is for the eye, and holds no true scores"
        raise PcaError(message, "have reduce write them as .tif", file=scores.name)
    geometries = [
        PictureGeometry.at_place_of(layer, fitted) if fitted else None for (layer,) in scores.scenes
    ]
    return replace(scores, has_own_names=False, geometry=geometries[0], geometries=geometries)


def _read_rows(
    inputs: Sequence[Input], options: ReadOptions, sample: RowContent, fitted: View | None = None
) -> ArraySource:
    grey = options.grey or (fitted is not None and fitted.grey)
    pictures = list(threaded(lambda input: decode_picture(input, grey), inputs))
    layers = [Layer.of(picture, input.short_name) for input, picture in zip(inputs, pictures, strict=True)]
    geometries = [PictureGeometry.of(layer, sample, grey) for layer in layers]
    for input, geometry in zip(inputs, geometries, strict=True):
        _require_alike(geometry, fitted or geometries[0].view, input.name)

    source = _as_source(_name(inputs), layers, geometries[0], options)
    source.split_by_input = partial(_one_for_each, layers, geometries, options)
    source.notes = _notes(pictures)
    return source


def _one_for_each(
    layers: Sequence[Layer], geometries: Sequence[PictureGeometry], options: ReadOptions
) -> list[ArraySource]:
    pairs = zip(layers, geometries, strict=True)
    return [_as_source(layer.file, [layer], geometry, options) for layer, geometry in pairs]


def _as_source(
    name: str, layers: Sequence[Layer], geometry: PictureGeometry, options: ReadOptions
) -> ArraySource:
    view = geometry.view
    tables = [layer.look.pixels.reshape(-1, math.prod(view.row_shape)) for layer in layers]
    matrix = tables[0] if len(tables) == 1 else np.concatenate(tables)
    labels = {"file": [layer.file for layer in layers]} if view.sample == "picture" else {}
    source = array_source(name, _FORMS[view.sample], matrix, options, None, labels)
    source.default_scale = "none"
    source.geometry = geometry
    return source


def _name(inputs: Sequence[Input]) -> str:
    return inputs[0].name if len(inputs) == 1 else counted(len(inputs), "picture")


def _notes(pictures: Sequence[Picture]) -> list[Note]:
    notes = list(dict.fromkeys(note for picture in pictures for note in picture.notes))
    if any(picture.alpha is not None for picture in pictures):
        notes.append(Note("transparency is not analysed, and scores do not hold it"))
    return notes


def _require_alike(geometry: PictureGeometry, wanted: View, file: str) -> None:
    view = geometry.view
    has_same_type = view.dtype == wanted.dtype
    if has_same_type and wanted.depth not in (None, view.depth):
        raise PcaError(f"this picture has {view.depth} bits, not {wanted.depth}", "convert it", file=file)
    if geometry.place and not has_same_type:  # its samples are floats wherever some have no data
        has_same_type = np.result_type(view.dtype, np.float32) == wanted.dtype or view.dtype == "float32"
    if view.row_shape != wanted.row_shape or not has_same_type:
        message = f"this picture is {_size(view)}, not {_size(wanted)}"
        hint = "resize or convert it; see also --grey"
        if view.sample == "pixel":
            hint = "give the same bands, of the same type; for a file each, see --stack"
        raise PcaError(message, hint, file=file)


def _size(view: View) -> str:
    height, width, channels = view.shape
    return f"{width}×{height} with {channels} channels of {view.dtype}"
