"""Write a product of the rows to the file, or files, that the user named."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

from pcacli.data.dataset import Dataset
from pcacli.data.names import beside_labels
from pcacli.data.source import Block
from pcacli.data.tally import Tally
from pcacli.errors import Note, UsageError, listing
from pcacli.formats.format import Format
from pcacli.formats.writers import format_for
from pcacli.model.model import View
from pcacli.run.job import Item, Job
from pcacli.run.opening import Opened
from pcacli.run.paths import is_picture_name, output_paths
from pcacli.run.products import Product
from pcacli.system.drafts import Draft
from pcacli.system.threads import threaded

if TYPE_CHECKING:
    from pcacli.data.pixels.picture import Picture


@dataclass(frozen=True)
class Sink:
    """One output, drafted before the long work so that a fault with it shows at once."""

    draft: Draft
    decimals: int | None
    stop_with_reader: bool

    def write(
        self, data: Dataset, product: Product, view: View | None, original: "Picture | None"
    ) -> tuple[Tally, list[Note]]:
        total, notes = Tally(), list[Note]()
        format = self._format(product, view, original, notes)

        def encoded() -> Iterator[Any]:
            for piece, tally in data.map(partial(_encode, product, format, self.decimals), "writing"):
                total.add(tally)
                yield piece

        labels = data.roles.labels
        data.expect_last_pass()
        with self.draft.open(self.stop_with_reader) as stream:
            format.write(stream, beside_labels(labels, product.names, notes), encoded())
        if (lost := labels + product.texts) and not format.holds_labels:
            notes.append(Note(f"this format holds numbers only, so it lacks {listing(lost)}", warning=True))
        return total, notes

    def _format(
        self, product: Product, view: View | None, original: "Picture | None", notes: list[Note]
    ) -> Format:
        path = self.draft.name
        if not is_picture_name(path):
            return format_for(path)
        if view is None:
            raise UsageError("these rows do not make a picture", "write a table, such as .csv", file=path)
        from pcacli.formats.picture.reader import PictureFormat

        return PictureFormat(path, view, original, product.are_scores, notes)


def require_rows_format(path: str) -> None:
    if not is_picture_name(path):
        format_for(path)
        return
    from pcacli.formats.picture.encode import format_of

    format_of(path)


@dataclass(eq=False)
class Destination:
    """One output, or with --combine --out-dir one for each input."""

    job: Job
    sinks: Sequence[Sink]

    @classmethod
    def of(cls, items: Sequence[Item], job: Job, suffix: str, stop_with_reader: bool = True) -> "Destination":
        """`suffix` is for the outputs under --out-dir."""
        writing = job.writing
        paths = [writing.output or "-"]
        if writing.out_dir is not None:
            paths = output_paths(items, writing.out_dir, lambda _: writing.to or suffix)
            for path in paths:
                job.outputs.make_folder(os.path.dirname(path))
        return cls(job, [Sink(job.outputs.draft(path), writing.decimals, stop_with_reader) for path in paths])

    def write(
        self, opened: Opened, data: Dataset, product: Product, view: View | None
    ) -> tuple[Tally, list[Note]]:
        pictures = opened.pictures if opened.view and view and opened.view.colour == view.colour else ()
        if self.job.writing.out_dir is None:
            return self.sinks[0].write(data, product, view, pictures[0] if pictures else None)
        if len(opened.each) != len(self.sinks):
            raise UsageError("transposed files cannot be written one by one", "use -o instead of --out-dir")
        parts = [Dataset(source, data.roles, data.transform) for source in opened.each]
        tasks = zip_longest(self.sinks, parts, pictures)
        spread = self.job.cluster.map if self.job.cluster else threaded
        total, notes = Tally(), list[Note]()
        for done, (tally, more) in enumerate(spread(partial(_write_one, product, view), tasks), 1):
            self.job.progress("writing", done / len(parts))
            total.add(tally)
            notes += more
        return total, list(dict.fromkeys(notes))


def _write_one(
    product: Product, view: View | None, task: tuple[Sink, Dataset, "Picture | None"]
) -> tuple[Tally, list[Note]]:
    sink, data, original = task
    if view and original:
        view = replace(view, shape=original.shape)
    return sink.write(data, product, view, original)


def _encode(product: Product, format: Format, decimals: int | None, block: Block) -> tuple[Any, Tally]:
    output, tally = product.make(block)
    if decimals is not None:
        with np.errstate(all="ignore"):
            rounded = output.values.round(min(decimals, 300)) + 0.0  # no -0.0
        output = output._replace(values=np.where(np.isfinite(rounded), rounded, output.values))
    return format.encode(output), tally
