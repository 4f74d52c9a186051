"""Write a product of the rows to the file, or files, that the user named."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pcacli.data.block import Block
from pcacli.data.cells.faults import catching, until_bad_cells
from pcacli.data.dataset import Dataset
from pcacli.data.names import output_names
from pcacli.data.suspects.evidence import Evidence
from pcacli.data.tally import Tally
from pcacli.errors import Note, UsageError, listing
from pcacli.formats import format_for_rows
from pcacli.formats.format import RowWriter, Target
from pcacli.pca.arrays import Floats
from pcacli.run.job import Item, Job
from pcacli.run.paths import output_paths
from pcacli.run.products import Product
from pcacli.system.drafts import Draft


class Destination:
    """One output or, with --combine --out-dir, one for each input.

    They are drafted before the long work, so that a fault with them shows at once.
    """

    def __init__(self, items: Sequence[Item], job: Job, suffix: str, stop_with_reader: bool = True) -> None:
        """`suffix` is for the outputs under --out-dir."""
        options = job.write_options
        paths = [options.output or "-"]
        if options.out_dir is not None:
            paths = output_paths(items, options.out_dir, lambda _: options.to or suffix)
            for path in paths:
                job.outputs.make_folder(os.path.dirname(path))
        self._job = job
        self._files = [_File(job.outputs.draft(path), options.decimals, stop_with_reader) for path in paths]

    @property
    def reads_inputs_anew(self) -> bool:
        """One output for each input is made from that input, and so needs no spool of them all."""
        return self._job.write_options.out_dir is not None

    def write(self, rows: Dataset, product: Product) -> tuple[Tally, list[Note]]:
        if self.reads_inputs_anew:
            return self._write_each(rows, product)
        return self._files[0].write(rows, product)

    def _write_each(self, rows: Dataset, product: Product) -> tuple[Tally, list[Note]]:
        sources = rows.source.each_input()
        if len(sources) != len(self._files):
            raise UsageError("transposed files cannot be written one by one", "use -o instead of --out-dir")
        tasks = zip(self._files, map(rows.over, sources), strict=True)
        total = Tally()
        all_notes = []
        outcomes = self._job.spread(partial(catching, _write_one, product), tasks)
        for done, (tally, notes, evidence) in enumerate(until_bad_cells(outcomes), 1):
            self._job.progress("writing", done / len(sources))
            total.add(tally)
            all_notes += notes
            rows.watch.evidence.add(evidence)
        rows.end_watch()
        return total, list(dict.fromkeys(all_notes))


@dataclass(frozen=True)
class _File:
    draft: Draft
    decimals: int | None
    stop_with_reader: bool

    def write(self, rows: Dataset, product: Product) -> tuple[Tally, list[Note]]:
        """Blocks are made and encoded on all cores, and written in order."""
        notes: list[Note] = []
        geometry = rows.source.geometry if product.fits_geometry else None
        target = Target(self.draft.name, geometry, product.are_scores, notes)
        writer = format_for_rows(target.path).writer(target)
        total = Tally()
        encoded = rows.map_counting(partial(_encode, product, writer, self.decimals), total, "writing")
        names = output_names(rows.roles.labels, product.names, notes)
        rows.cache.expect_last_pass()
        with self.draft.open(self.stop_with_reader) as stream:
            writer.write(stream, names, encoded)
        texts = rows.roles.labels + product.text_names
        if texts and not writer.holds_labels:
            notes.append(Note(f"this format holds numbers only, so it lacks {listing(texts)}", warning=True))
        return total, notes


def _write_one(product: Product, task: tuple[_File, Dataset]) -> tuple[Tally, list[Note], Evidence]:
    file, rows = task
    tally, notes = file.write(rows, product)
    return tally, notes, rows.watch.evidence


def _encode(product: Product, writer: RowWriter, decimals: int | None, block: Block) -> tuple[Any, Tally]:
    result, tally = product.make(block)
    if decimals is not None:
        result = result._replace(values=_round(result.values, decimals))
    return writer.encode(result), tally


@np.errstate(all="ignore")
def _round(values: Floats, decimals: int) -> Floats:
    """Rounding multiplies first, so a value that overflows by that stays as it is."""
    rounded = values.round(min(decimals, 300)) + 0.0  # adding 0 turns -0.0 into 0.0
    return np.where(np.isfinite(rounded), rounded, values)
