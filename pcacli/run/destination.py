"""Write a product of the rows to the file, or files, that the user named."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from pcacli.data.block import Block
from pcacli.data.cells.faults import catching, until_bad_cells
from pcacli.data.dataset import Dataset
from pcacli.data.partitions import keys_in
from pcacli.data.suspects.evidence import Evidence
from pcacli.data.tally import Tally
from pcacli.errors import Note, UsageError, listing
from pcacli.formats import format_for_rows
from pcacli.formats.format import RowWriter, Target
from pcacli.options import WriteOptions
from pcacli.run.form import Form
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
        inputs = [[item] for item in items] if options.out_dir is not None else [items]
        self._files = [
            _File(job.outputs.draft(path), options, stop_with_reader, _keys_implied(path, own))
            for path, own in zip(paths, inputs, strict=True)
        ]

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
            raise UsageError(
                "transposed or stacked files cannot be written one by one", "use -o instead of --out-dir"
            )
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
    options: WriteOptions
    stop_with_reader: bool
    implied: frozenset[str]  # labels that its path holds

    def write(self, rows: Dataset, product: Product) -> tuple[Tally, list[Note]]:
        """Blocks are made and encoded on all cores, and written in order."""
        notes: list[Note] = []
        source = rows.source
        geometry = source.geometry if product.fits_geometry else None
        target = Target(
            self.draft.name, geometry, product.are_scores, notes, self.options.dtype, source.is_live
        )
        writer = format_for_rows(target.path).writer(target)
        form = Form.of(product, rows, self.options, writer.holds_vectors, self.implied)
        if product.takes_sparse:
            rows = rows.as_sparse()
        total = Tally()
        encoded = rows.map_counting(partial(_encode, form, writer), total, "writing")
        names = form.names(notes)
        rows.cache.expect_last_pass()
        with self.draft.open(self.stop_with_reader) as stream:
            writer.write(stream, names, _flushing(encoded, stream) if source.is_live else encoded)
        texts = rows.roles.labels + product.text_names
        if texts and not writer.holds_labels:
            notes.append(Note(f"this format holds numbers only, so it lacks {listing(texts)}", warning=True))
        return total, notes


def _keys_implied(path: str, items: Sequence[Item]) -> frozenset[str]:
    """A partitioned folder whose files had its keys as columns too would be refused by Arrow."""
    return frozenset(key[0] for key in keys_in(path) if all(key in item.keys for item in items))


def _write_one(product: Product, task: tuple[_File, Dataset]) -> tuple[Tally, list[Note], Evidence]:
    file, rows = task
    tally, notes = file.write(rows, product)
    return tally, notes, rows.watch.evidence


def _encode(form: Form, writer: RowWriter, block: Block) -> tuple[Any, Tally]:
    result, tally = form.make(block)
    return writer.encode(result), tally


def _flushing(encoded: Iterable[Any], stream: IO[bytes]) -> Iterator[Any]:
    """What has been written goes out before the wait for more."""
    for part in encoded:
        yield part
        stream.flush()
