"""--categories"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from pcacli.data.block import Block
from pcacli.data.cells.notation import Notation
from pcacli.data.dataset import Dataset
from pcacli.data.labels import Label
from pcacli.data.names import positions, unique
from pcacli.errors import PcaError, listing
from pcacli.options import FitOptions
from pcacli.pca.arrays import Floats
from pcacli.pca.solution import Solution
from pcacli.steps.step import Step
from pcacli.system.validation import Validated, validate

_MOST_LEVELS = 1000


@dataclass
class _Saved(Validated):
    levels: dict[str, tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class Categories(Step):
    """Add a column of 0 and 1 for each level of some labels. The scaling then weighs those as FAMD does."""

    name = "categories"

    levels: dict[str, tuple[str, ...]]
    labels: tuple[Label, ...] = field(default=(), repr=False)  # where the rows at hand have them

    @classmethod
    def learn(cls, rows: Dataset, options: FitOptions) -> Step:
        labels = _labels(rows, options.categories)
        found = rows.gather(partial(_levels_in, labels), partial(_merge_levels, labels), "reading")
        if empty := [label.name for label, own in zip(labels, found, strict=True) if not own]:
            raise PcaError(f"--categories: there are no values in {listing(empty)}")
        return cls({label.name: tuple(sorted(own)) for label, own in zip(labels, found, strict=True)}, labels)

    def bound_to(self, rows: Dataset) -> Step:
        labels = _labels(rows, self.levels)
        return self if labels == self.labels else replace(self, labels=labels)

    def apply(self, block: Block) -> Block:
        values = np.zeros((len(block), len(block.columns) + sum(self.level_counts)))
        start = len(block.columns)
        values[:, :start] = block.values
        for label, levels in zip(self.labels, self.levels.values(), strict=False):
            _mark(values[:, start : start + len(levels)], block, label, levels)
            start += len(levels)
        return replace(block, stored=values, columns=self.columns_after(block.columns))

    def columns_after(self, columns: tuple[str, ...]) -> tuple[str, ...]:
        return unique([*columns, *self._names], [])

    @property
    def level_counts(self) -> tuple[int, ...]:
        return tuple(map(len, self.levels.values()))

    def save(self) -> dict[str, Any]:
        return {"levels": self.levels}

    @classmethod
    def restore(cls, saved: dict[str, Any], solution: Solution) -> Step:
        return cls(validate(_Saved, saved).levels)

    @cached_property
    def _names(self) -> list[str]:
        return [f"{name}={level}" for name, levels in self.levels.items() for level in levels]


def _labels(rows: Dataset, names: Iterable[str]) -> tuple[Label, ...]:
    names = list(names)
    notation = Notation(na=rows.source.options.na)
    labels = []
    for name, place in zip(names, positions(names, rows.roles.labels), strict=True):
        if place is None:
            hint = "if a sample sheet has it, give that with --metadata"
            raise PcaError(f"the model needs the category '{name}', which is not found here", hint)
        labels.append(Label(name, place, notation))
    return tuple(labels)


def _levels_in(labels: tuple[Label, ...], block: Block) -> list[set[str]]:
    return [set(label.groups(block).names) for label in labels]


def _merge_levels(labels: tuple[Label, ...], parts: Iterable[list[set[str]]]) -> list[set[str]]:
    found: list[set[str]] = [set() for _ in labels]
    for part in parts:
        for label, levels, more in zip(labels, found, part, strict=True):
            levels |= more
            if len(levels) > _MOST_LEVELS:
                message = f"--categories: '{label.name}' has over {_MOST_LEVELS:,} levels"
                raise PcaError(message, "if it is an id or a measurement, leave it out of --categories")
    return found


def _mark(indicators: Floats, block: Block, label: Label, levels: tuple[str, ...]) -> None:
    names, codes = label.groups(block)
    places = positions(names, levels)
    if None in places:
        hint = f"it knows {listing(levels)}. Leave the row out, or fit anew"
        raise label.error(block, codes == places.index(None), "the model has no level {}", hint)
    is_known = codes >= 0
    indicators[is_known, np.array(places, np.intp)[codes[is_known]]] = 1
    indicators[~is_known] = np.nan
