"""Open what the user named, tables or pictures, as one source of rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from pcacli.data.names import picked
from pcacli.data.source import Source
from pcacli.errors import PcaError, UsageError, naming_file
from pcacli.formats.csv.reader import Hints
from pcacli.formats.opening import is_binary_table, open_table
from pcacli.formats.picture.format import is_picture
from pcacli.model.model import Recipe, View
from pcacli.options import ReadOptions
from pcacli.run.job import Item, Job
from pcacli.system.inputs import Input
from pcacli.system.threads import threaded

if TYPE_CHECKING:
    from pcacli.data.pixels.picture import Picture


@dataclass(eq=False)
class Opened:
    source: Source
    reading: ReadOptions  # with the options that are still to be applied
    each: Sequence[Source] = ()  # one for each input, where they were combined
    transpose: dict[str, tuple[str, ...]] | None = None
    view: View | None = None
    pictures: Sequence["Picture"] = field(default=())


def open_items(
    items: Sequence[Item], job: Job, recipe: Recipe | None = None, hints: Hints | None = None
) -> Opened:
    """`recipe` is that of the model that the rows are for."""
    reading = reading_under(job.reading, recipe)
    if hints is None:
        hints = Hints(() if recipe.transpose else recipe.inputs, recipe.convention) if recipe else Hints()
    first = job.input(items[0])
    if not is_binary_table(first) and is_picture(first):
        from pcacli.formats.picture.reader import open_pictures

        return open_pictures([first, *map(job.input, items[1:])], items, job, recipe)
    if reading.bands or reading.grey:
        raise UsageError("--bands and --grey are for images, and this is a table", file=first.name)
    source = open_table(first, reading, hints)
    if not job.running.combine:
        return oriented(source, reading, recipe)
    from pcacli.data.shards import Shards, combined

    open_rest = job.cluster.map if job.cluster else threaded
    rest = open_rest(partial(_open_shard, reading, hints, job.folder), [item.path for item in items[1:]])
    opened = oriented(combined([source, *rest], reading), reading, recipe)
    return replace(opened, each=opened.source.each()) if isinstance(opened.source, Shards) else opened


def open_data(data: Any, reading: ReadOptions, recipe: Recipe | None = None) -> Opened:
    """A table of pandas, Arrow or polars, or else an array. Only an array's columns go by position."""
    reading = reading_under(reading, recipe)
    if hasattr(data, "iloc"):
        from pcacli.library.frames import frame_source

        return oriented(frame_source(data.to_frame() if data.ndim == 1 else data, reading), reading, recipe)
    from pcacli.data.arrow_source import as_arrow, table_source

    if (table := as_arrow(data)) is not None:
        return oriented(table_source(table, reading), reading, recipe)
    import numpy as np

    from pcacli.data.array_source import array_source

    matrix = np.ma.filled(data.astype(float), np.nan) if np.ma.isMaskedArray(data) else np.asarray(data)
    names = (
        recipe.inputs
        if recipe and not reading.transpose and matrix.shape[-1:] == (len(recipe.inputs),)
        else None
    )
    matrix = np.atleast_2d(matrix) if names else matrix
    return oriented(array_source("array", "in memory", matrix, reading, names), reading, recipe)


def reading_under(reading: ReadOptions, recipe: Recipe | None) -> ReadOptions:
    if recipe is None:
        return reading
    transpose = reading.transpose or recipe.transpose is not None
    return replace(reading, na=tuple(dict.fromkeys(recipe.na + reading.na)), transpose=transpose)


def oriented(source: Source, reading: ReadOptions, recipe: Recipe | None) -> Opened:
    if not source.names:
        raise PcaError("there is no data", file=source.name)
    if recipe:
        source.usual = recipe.convention
    if not reading.transpose:
        return Opened(source, reading)
    from pcacli.data.transpose import transposed

    with naming_file(source.name):
        remembered = (recipe and recipe.transpose) or {"label": (), "exclude": ()}
        before = {}
        for key, names in remembered.items():
            chosen = picked(getattr(reading, key), source.names, f"--{key}").union(names)
            before[key] = tuple(name for name in source.names if name in chosen)
        turned = transposed(source, replace(reading, label=before["label"], exclude=before["exclude"]))
    return Opened(turned, replace(reading, label=(), exclude=(), columns=()), transpose=before)


def _open_shard(reading: ReadOptions, hints: Hints, folder: str, path: str) -> Source:
    return open_table(Input(path, folder=folder), reading, hints)
