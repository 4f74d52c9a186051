"""The reconstruct command: scores back to rows or pictures, and archives back to pictures."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from pcacli.data import arrow
from pcacli.data.array_source import ArraySource, array_source
from pcacli.data.dataset import Dataset
from pcacli.errors import PcaError, UsageError, counted, naming_file
from pcacli.formats import format_for_rows
from pcacli.formats.picture.naming import is_geotiff
from pcacli.model.model import Model
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Floats
from pcacli.run.command import Command
from pcacli.run.destination import Destination
from pcacli.run.facts import notes_about_units
from pcacli.run.job import Item, Job, Summary
from pcacli.run.paths import stem
from pcacli.run.products import Reconstructed
from pcacli.run.scores import open_scores, score_rows


def reconstruct_command(job: Job) -> Command:
    if job.fit_options.missing in ("mean", "impute"):
        raise UsageError("missing scores cannot be filled", "use --missing exclude or error")
    model = job.saved_model
    if model is None:
        from pcacli.run.commands.open_archive import open_archive_command

        return open_archive_command()
    return Command(
        run=partial(reconstruct, model),
        settings="reconstruct",
        suffix=lambda item: _suffix(model, item),
        require_format=format_for_rows,
        splits=_has_a_file_for_each_row(model),
    )


def reconstruct(model: Model, items: Sequence[Item], job: Job) -> Summary:
    source = open_scores(items, job, model)
    with naming_file(source.name):
        scores = score_rows(source, model, job)
        if _has_a_file_for_each_row(model) and job.write_options.out_dir:
            items, scores = _one_input_for_each_row(scores, model)
        k = len(scores.columns)
        tally, about_output = Destination(items, job, _suffix(model, items[0])).write(
            scores, Reconstructed(model, k)
        )

    sizes = f"{counted(tally.row_count, 'row')} of {counted(len(model.columns), 'column')}"
    facts = [f"reconstructed: {sizes}, from {counted(k, 'component')}"]
    warnings = [note for note in source.notes if note.warning]
    return Summary(source.name, facts, warnings + scores.notes + about_output + notes_about_units(model))


def _suffix(model: Model, item: Item) -> str:
    if model.rebuilt_geometry is None:
        return "csv"
    return "tif" if is_geotiff(item.path) else model.rebuilt_geometry.suffix


def _has_a_file_for_each_row(model: Model) -> bool:
    return model.rebuilt_geometry is not None and model.rebuilt_geometry.shape_of_each_row is not None


def _one_input_for_each_row(scores: Dataset, model: Model) -> tuple[list[Item], Dataset]:
    """As if each row had come from a file of its own, named by its label `file`."""
    blocks = list(scores.map(lambda block: block, "reading"))
    if not blocks:
        raise PcaError("there are no rows of scores")
    values = np.concatenate([block.values for block in blocks])
    names = [str(number) for number in range(1, len(values) + 1)]
    if "file" in scores.roles.labels:
        label = scores.roles.labels.index("file")
        names = [name for block in blocks for name in arrow.as_text(block.labels[label]).to_pylist()]
    for name in names:
        _require_within_folder(name)

    def as_source(name: str, rows: Floats) -> ArraySource:
        source = array_source(name, "", rows, ReadOptions(), scores.columns)
        return replace(source, geometry=scores.source.geometry, has_own_names=False)

    whole = as_source(scores.source.name, values)
    whole.split_by_input = lambda: [
        as_source(name, row[None]) for name, row in zip(names, values, strict=True)
    ]
    return [Item(whole.name, name) for name in names], score_rows(whole, model, Job())


def _require_within_folder(name: str) -> None:
    leads_out = os.path.isabs(name) or ".." in name.replace("\\", "/").split("/")
    if leads_out or "\0" in name or not stem(name):
        raise UsageError(f"'{name}' would be written outside --out-dir", "change it in the column `file`")
