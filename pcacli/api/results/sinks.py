"""Write a product of the rows to the file, or files, that the user named."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from pcacli.api.data.dataset import Dataset
from pcacli.api.data.paths import is_picture_name, output_paths
from pcacli.api.data.sources import Opened
from pcacli.api.fits.recipe import View
from pcacli.api.job import Item, Job
from pcacli.api.results.products import Product
from pcacli.api.tally import Tally
from pcacli.errors import Note, UsageError, listing
from pcacli.system.outputs import protect, writing
from pcacli.system.threads import threaded
from pcacli.tables.names import beside_labels
from pcacli.tables.source import Block
from pcacli.tables.writers import format_for
from pcacli.tables.writers.format import Format

if TYPE_CHECKING:
    from pcacli.images.picture import Picture


@dataclass(eq=False)
class Sink:
    """One output, opened before the long work so that a fault with it shows at once."""

    path: str | None
    stream: IO[bytes]
    decimals: int | None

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
        format.write(self.stream, beside_labels(labels, product.names, notes), encoded())
        if (lost := labels + product.texts) and not format.holds_labels:
            notes.append(Note(f"this format holds numbers only, so it lacks {listing(lost)}", warning=True))
        return total, notes

    def _format(
        self, product: Product, view: View | None, original: "Picture | None", notes: list[Note]
    ) -> Format:
        if self.path is None or not is_picture_name(self.path):
            return format_for(self.path)
        if view is None:
            raise UsageError(
                "these rows do not make a picture", "write a table, such as .csv", file=self.path
            )
        from pcacli.api.data.picture_tables import PictureFormat

        return PictureFormat(self.path, view, original, product.are_scores, notes)


@contextmanager
def opened_sink(path: str | None, decimals: int | None) -> Iterator[Sink]:
    if not (path and is_picture_name(path)):
        format_for(path)
    with writing(path) as stream:
        yield Sink(path, stream, decimals)


@contextmanager
def destination(items: Sequence[Item], job: Job, suffix: str) -> Iterator["Destination"]:
    """One output, or with --combine --out-dir one for each input. `suffix` is for those."""
    if job.writing.out_dir is None:
        with opened_sink(job.writing.output, job.writing.decimals) as sink:
            yield Destination(job, sink, ())
        return
    paths = output_paths(items, job.writing.out_dir, lambda _: job.writing.to or suffix)
    protect([*(item.path for item in items), job.models.model], [*paths, job.models.save_model])
    yield Destination(job, None, paths)


@dataclass(eq=False)
class Destination:
    job: Job
    sink: Sink | None
    paths: Sequence[str]

    def write(
        self, opened: Opened, data: Dataset, product: Product, view: View | None
    ) -> tuple[Tally, list[Note]]:
        pictures = opened.pictures if opened.view and view and opened.view.colour == view.colour else ()
        if self.sink:
            return self.sink.write(data, product, view, pictures[0] if pictures else None)
        if len(opened.each) != len(self.paths):
            raise UsageError("transposed files cannot be written one by one", "use -o instead of --out-dir")
        parts = [Dataset(source, data.roles, data.transform) for source in opened.each]
        tasks = zip_longest(self.paths, parts, pictures)
        spread = self.job.cluster.map if self.job.cluster else threaded
        total, notes = Tally(), list[Note]()
        for done, (tally, more) in enumerate(
            spread(partial(_write_one, product, view, self.job.writing.decimals), tasks)
        ):
            self.job.progress("writing", (done + 1) / len(parts))
            total.add(tally)
            notes += more
        return total, list(dict.fromkeys(notes))


def _write_one(
    product: Product, view: View | None, decimals: int | None, task: tuple[str, Dataset, "Picture | None"]
) -> tuple[Tally, list[Note]]:
    path, data, original = task
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with opened_sink(path, decimals) as sink:
        return sink.write(
            data, product, replace(view, shape=original.shape) if view and original else view, original
        )


def _encode(product: Product, format: Format, decimals: int | None, block: Block) -> tuple[Any, Tally]:
    output, tally = product.make(block)
    if decimals is not None:
        with np.errstate(all="ignore"):
            rounded = output.values.round(min(decimals, 300)) + 0.0  # no -0.0
        output = output._replace(values=np.where(np.isfinite(rounded), rounded, output.values))
    return format.encode(output), tally
