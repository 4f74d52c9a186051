"""The carried columns that have a part to play: weights, categories and supplementary ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pcacli.data.cells.notation import Notation
from pcacli.data.dataset import Dataset
from pcacli.data.labels import Label
from pcacli.data.names import names_picked, positions
from pcacli.data.source import Source
from pcacli.data.weights import Weigh
from pcacli.errors import UsageError, listing
from pcacli.run.job import Job


class Related(NamedTuple):
    """By their names in the table or the sample sheet."""

    weights: str | None
    categories: tuple[str, ...]
    supplementary: tuple[str, ...]

    @classmethod
    def of(cls, source: Source, job: Job, supplementary: Sequence[str]) -> Related:
        options = job.fit_options
        names = (*source.names, *(job.sheet.names if job.sheet else ()))

        def picked(specs: Sequence[str], option: str) -> tuple[str, ...]:
            chosen = names_picked(specs, names, option)
            return tuple(dict.fromkeys(name for name in names if name in chosen)) if chosen else ()

        weights = picked([options.weights] if options.weights else [], "--weights")
        categories = picked(options.categories, "--categories")
        related = cls(next(iter(weights), None), categories, picked(supplementary, "--supplementary"))
        if len(weights) > 1:
            raise UsageError(f"--weights takes one column, not {listing(weights)}")
        if both := [name for name in categories if name in (*weights, *related.supplementary)]:
            raise UsageError(
                f"--categories analyses {listing(both)}, which another option keeps out of the fit"
            )
        return related

    @property
    def names(self) -> set[str]:
        return {*self.categories, *self.supplementary, *filter(None, [self.weights])}


def annotated(rows: Dataset, job: Job, related: Related, weights: str | None) -> Dataset:
    """With the sample sheet's labels, and weighted if they have the label `weights`."""
    if job.sheet:
        from pcacli.data.sheet import joined_with

        source = rows.source
        passed_over = related.names | ({job.saved_model.weights or ""} if job.saved_model else set())
        of_numbers = [name for name in passed_over if name in source.names and _is_of_numbers(source, name)]
        rows = joined_with(rows, job.sheet, of_numbers)
    if dropped := sorted(related.names.difference(rows.roles.labels)):
        raise UsageError(f"{listing(dropped)} cannot be both dropped and used", "leave it out of --exclude")
    if weights and positions([weights], rows.roles.labels) != [None]:
        rows = rows.through(Weigh(label_of(rows, weights)))
    return rows


def label_of(rows: Dataset, name: str) -> Label:
    roles = rows.roles
    source = rows.source
    (place,) = positions([name], roles.labels)
    assert place is not None
    if place >= len(roles.own_labels):
        return Label(
            roles.labels[place], place, Notation(roles.joined_decimal, source.options.na), roles.joined_file
        )
    own = roles.selection.labels[place]
    columns = (
        np.append(roles.selection.numbers, own) if source.profile.numeric[own] else roles.selection.numbers
    )
    convention = source.convention(columns) or source.usual_convention
    decimal = (convention and convention.mark) or "."
    return Label(roles.labels[place], place, Notation(decimal, source.options.na))


def _is_of_numbers(source: Source, name: str) -> bool:
    return name not in source.marked_labels and not source.profile.textual[source.names.index(name)]
