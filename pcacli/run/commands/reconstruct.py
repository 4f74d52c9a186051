"""The reconstruct command: scores back to rows or pictures, and archives back to pictures."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count, takewhile

import numpy as np

from pcacli.data import arrow
from pcacli.data.array_source import array_source
from pcacli.data.dataset import Dataset
from pcacli.data.roles import Roles, match_roles
from pcacli.data.source import Source
from pcacli.errors import PcaError, UsageError, counted, listing, naming_file
from pcacli.formats.csv.reader import Hints
from pcacli.model.model import Fit, View
from pcacli.options import ReadOptions
from pcacli.pca.solution import component_names
from pcacli.run import products
from pcacli.run.batch import Command
from pcacli.run.commands.reduce import units_notes
from pcacli.run.destination import Destination, require_rows_format
from pcacli.run.job import Item, Job, Summary
from pcacli.run.opening import Opened, open_items
from pcacli.run.paths import is_picture_name, stem
from pcacli.run.prepare import dataset

SCORES = Hints(component_names(1), keep_tail=True)


def reconstruct_command(job: Job) -> Command:
    if job.fitting.missing in ("mean", "impute"):
        raise UsageError("missing scores cannot be filled", "use --missing exclude or error")
    fit = job.saved
    if fit is None:
        from pcacli.run.commands.open_archive import open_archive_command

        return open_archive_command()
    view = fit.recipe.view if fit.recipe.rebuilds_pictures else None
    suffix, splits = _suffix(view), bool(view and view.sample == "picture")
    return Command(partial(reconstruct, fit, view), lambda _: suffix, require_rows_format, splits=splits)


def _suffix(view: View | None) -> str:
    if view is None:
        return "csv"
    from pcacli.formats.picture.encode import suffix_for

    return suffix_for(np.dtype(view.dtype), view.colour)


def reconstruct(fit: Fit, view: View | None, items: Sequence[Item], job: Job) -> Summary:
    reading = replace(job.reading, bands=is_picture_name(items[0].path))
    opened = open_items(items, replace(job, reading=reading), hints=SCORES)
    with naming_file(opened.source.name):
        data = dataset(opened, score_roles(opened.source, reading, fit), None, job, spooled=False)
        if opened.view and not opened.view.dtype.startswith("float"):
            raise PcaError(
                "this picture is for the eye, and holds no true scores", "have reduce write them as .tif"
            )
        if view and opened.view:
            view, opened = (
                replace(view, shape=(*opened.view.shape[:2], view.shape[2])),
                replace(opened, pictures=()),
            )
        if view and view.sample == "picture" and job.writing.out_dir:
            items, opened, data = _one_for_each_row(opened, data)
        output = Destination.of(items, job, _suffix(view))
        tally, notes = output.write(opened, data, products.originals(fit, data.roles.numbers), view)
    sizes = f"{counted(tally.rows, 'row')} of {counted(len(fit.recipe.columns), 'column')}"
    facts = [f"reconstructed: {sizes}, from {counted(len(data.roles.numbers), 'component')}"]
    warnings = [note for note in opened.source.notes if note.warning]
    return Summary(opened.source.name, facts, warnings + notes + units_notes(fit))


def score_roles(source: Source, reading: ReadOptions, fit: Fit) -> Roles:
    """PC1, PC2, ... as far as they go. An array or a picture has no names, so all its columns are scores."""
    names = {
        name.upper()
        for name, is_text in zip(source.names, source.profile.textual, strict=True)
        if not is_text
    }
    k = len(list(takewhile(names.__contains__, (f"PC{number}" for number in count(1)))))
    are_bands = source.names == tuple(f"band{n + 1}" for n in range(len(source.names)))
    unnamed = (source.in_memory or source.is_raw) and (are_bands or not source.has_own_names)
    wanted = source.names if unnamed else component_names(k)
    if not wanted:
        raise PcaError(
            f"there is no column PC1 among {listing(source.names)}", "give the scores that reduce wrote"
        )
    if len(wanted) > fit.full.k:
        raise PcaError(
            f"{len(wanted)} scores here, but the model has {counted(fit.full.k, 'component')}",
            "is it the right model?",
        )
    if stray := [name for name in component_names(fit.full.k)[len(wanted) :] if name in names]:
        raise PcaError(
            f"there is a {stray[0]} but no PC{len(wanted) + 1}", "keep the leading scores, with none left out"
        )
    return match_roles(source, reading, wanted[: fit.k], ignored=wanted[fit.k :])


def _one_for_each_row(opened: Opened, data: Dataset) -> tuple[list[Item], Opened, Dataset]:
    """Each row of scores is a picture, named by its label `file`."""
    blocks, roles = list(data.map(lambda block: block, "reading")), data.roles
    if not blocks:
        raise PcaError("there are no rows of scores")
    scores = np.concatenate([block.values for block in blocks])
    names = [str(number) for number in range(1, len(scores) + 1)]
    if "file" in roles.labels:
        names = [
            n for block in blocks for n in arrow.as_text(block.labels[roles.labels.index("file")]).to_pylist()
        ]
    for name in names:
        if (
            os.path.isabs(name)
            or ".." in name.replace("\\", "/").split("/")
            or "\0" in name
            or not stem(name)
        ):
            raise UsageError(f"'{name}' would be written outside --out-dir", "change it in the column `file`")
    each = [
        array_source(name, "", row[None], ReadOptions(), roles.numbers)
        for name, row in zip(names, scores, strict=True)
    ]
    alone = Dataset(each[0], match_roles(each[0], ReadOptions(), roles.numbers))
    return [Item(opened.source.name, name) for name in names], replace(opened, each=each), alone
